"""What models and controls predict for a stimulus set, and how that compares with people."""

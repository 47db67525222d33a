"""What the buttons do. These take the context, raise `MsdaError`, and draw nothing."""

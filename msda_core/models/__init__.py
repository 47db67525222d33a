"""The models that estimate depth."""

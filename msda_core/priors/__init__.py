"""The regularities that a shape is expected to have."""

"""Drawings sorted, scaled and padded into batches, which is how the built-in models work inside."""

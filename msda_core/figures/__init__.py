"""Drawings made ready for a model: ordered, scaled, padded and batched."""

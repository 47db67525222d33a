"""Batched least squares over the depths of many drawings at once."""

"""Depth from line drawings."""

__version__ = "0.1.0"

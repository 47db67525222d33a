"""Recovered shapes as meshes and pictures."""

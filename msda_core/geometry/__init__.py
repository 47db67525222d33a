"""Vectors, graphs, cameras, solids and their pictures, on NumPy. Nothing here needs Blender."""

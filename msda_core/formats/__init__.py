"""The files that the product reads and writes. Needs NumPy alone, so a bare Blender can import it."""

"""Every reader and writer. What the export uses needs NumPy alone, so a bare Blender can import it."""

"""Everything 3D: mesh operations, views and visibility, images and export."""

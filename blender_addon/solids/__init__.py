"""A mesh as arrays, and what can be measured on it."""

import bpy  # noqa: F401  (outside Blender, bmesh and mathutils exist only once bpy is loaded)

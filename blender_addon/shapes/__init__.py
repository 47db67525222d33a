"""The operations that a recipe lists: base shapes, and edits of a mesh."""

import bpy  # noqa: F401  (outside Blender, bmesh and mathutils exist only once bpy is loaded)

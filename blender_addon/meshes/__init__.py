"""Solids as Blender's meshes, and the measures of them that need its search trees."""

import bpy  # noqa: F401  (outside Blender, bmesh and mathutils exist only once bpy is loaded)

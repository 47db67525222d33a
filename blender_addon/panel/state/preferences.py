# mypy: disable-error-code="valid-type"
"""The add-on's preferences."""

from typing import Any

from bpy.props import EnumProperty
from bpy.types import AddonPreferences

from ..actions.recovering import ADDON, has_torch


class MSDA_preferences(AddonPreferences):
    bl_idname = ADDON

    backend: EnumProperty(
        name="Run Models On",
        items=[
            ("AUTO", "torch, If Present", "torch where Blender's Python has it, and NumPy otherwise"),
            ("NUMPY", "NumPy", "The same results, without the wait while torch loads"),
        ],
    )

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "backend")
        if not has_torch():
            self.layout.label(text="This Blender has no torch, and needs none: models run on its NumPy.")
        self.layout.label(text="The panel is in the 3D Viewport: press N, and choose the MSDA tab.")


CLASSES = (MSDA_preferences,)

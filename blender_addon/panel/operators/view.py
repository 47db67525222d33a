# mypy: disable-error-code="valid-type"
"""Turning a stimulus to its views, and moving the viewport round it."""

from typing import Any

from bpy.props import EnumProperty, IntProperty

from ..actions.generating import show_view
from ..actions.showing import look_from
from ..actions.stage import subject
from .base import StimulusAction, SubjectAction

SIDES = {
    "CAMERA": "Look from the camera, where an overlaid comparison covers its stimulus",
    "SIDE": "Look from the side, where errors of depth show",
    "ABOVE": "Look from above, where errors of depth show in a whole row of comparisons",
}


class MSDA_OT_show_view(StimulusAction):
    """Turn the object to one of its preset's views"""

    bl_idname = "msda.show_view"
    bl_label = "Show View"
    changes_subject = True

    number: IntProperty(name="View", description="From 0")

    def act(self, context: Any) -> None:
        show_view(context, subject(context), self.number)


class MSDA_OT_look(SubjectAction):
    """Move your point of view. The cameras stay where they are"""

    bl_idname = "msda.look"
    bl_label = "Look From"
    bl_options = set()  # noqa: RUF012

    side: EnumProperty(items=[(side, side.title(), text) for side, text in SIDES.items()])

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return SIDES[properties.side]

    def act(self, context: Any) -> None:
        look_from(context, subject(context), self.side)


CLASSES = (MSDA_OT_show_view, MSDA_OT_look)

"""What the sub-panels share."""

from collections.abc import Callable
from typing import Any

from bpy.types import Panel

QUICK_VERTICES = 600  # above this, measuring at each redraw would make the whole window lag


class Tab(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "MSDA"

    def form(self) -> Any:
        """A column with labels on the left, as in Blender's own panels."""
        layout: Any = self.layout
        column = layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        return column


class Folded(Tab):
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012


def large(layout: Any) -> Any:
    row = layout.row(align=True)
    row.scale_y = 1.4
    return row


def stepper(
    layout: Any, button: Callable[[Any, str, int], None], number: int, ends: tuple[float, float]
) -> Any:
    """Arrows to the numbers before and after, by `button(layout, icon, number)`. Returns the room between."""
    row = layout.row(align=True)
    before, middle, after = (row.row(align=True) for _ in range(3))
    before.enabled, after.enabled = number > ends[0], number < ends[1]
    button(before, "TRIA_LEFT", number - 1)
    button(after, "TRIA_RIGHT", number + 1)
    return middle


def swatch(layout: Any, colour: tuple[float, float, float], text: str) -> None:
    row = layout.row(align=True)
    dot = row.row()
    dot.ui_units_x = 0.8
    dot.template_node_socket(color=(*colour, 1))
    row.label(text=text, translate=False)

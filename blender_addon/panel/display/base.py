"""What the sub-panels share."""

from collections.abc import Callable
from typing import Any

import blf
from bpy.types import Panel

from ..wording import sentence, wrapped

QUICK_VERTICES = 600  # above this, measuring at each redraw would make the whole window lag
# Pixels of the sidebar's width that text cannot use, even in a box. Blender cuts a label that is any wider.
MARGIN, ICON = 72, 22
LARGE_ROW, TEXT_ROW = 1.4, 0.8  # in rows: a main button stands out, and lines of text belong together
DOT_WIDTH = 0.8  # in icons, which keeps a colour close to its words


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
    row.scale_y = LARGE_ROW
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
    dot.ui_units_x = DOT_WIDTH
    dot.template_node_socket(color=(*colour, 1))
    row.label(text=text, translate=False)


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """Wraps by itself, as Blender's labels do not. Never translated, since it may hold the user's names."""
    scale = context.preferences.system.ui_scale
    to_view = context.region.view2d.region_to_view  # the sidebar can be zoomed
    room = to_view(context.region.width, 0)[0] - to_view(0, 0)[0] - (MARGIN + ICON * (icon != "NONE")) * scale
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    lines = wrapped(text, lambda line: blf.dimensions(0, line)[0] <= room)
    column = layout.column(align=True)
    column.scale_y = TEXT_ROW
    for number, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)


def warning(layout: Any, context: Any, text: str) -> None:
    paragraph(layout, context, sentence(text), "ERROR")

"""What the sub-panels share."""

from collections.abc import Callable
from typing import Any

import blf
from bpy.types import Panel

from ..wording import sentence

QUICK_VERTICES = 600  # above this, measuring at each redraw would make the whole window lag
MARGIN, ICON = 56, 22  # pixels of the sidebar's width that a line of text cannot use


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


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """Wraps by itself, as Blender's labels do not. Never translated, since it may hold the user's names."""
    scale = context.preferences.system.ui_scale
    room = context.region.width - (MARGIN + ICON * (icon != "NONE")) * scale
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    lines: list[str] = []
    for word in text.split():
        if lines and blf.dimensions(0, f"{lines[-1]} {word}")[0] <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)


def warning(layout: Any, context: Any, text: str) -> None:
    paragraph(layout, context, sentence(text), "ERROR")

"""Fits users' names, of any length and script, into figures. Widths are in Latin letters."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_lowercase

from matplotlib.axes import Axes

PANEL_WIDTH = 33  # what fits under the narrowest panel
LONGEST_TICK = 18  # a longer name would squeeze its panel, even when slanted
MOST_LINES = 4  # of one name
INDENT = "\N{NO-BREAK SPACE}" * 5  # as wide as "(a) ". SVG would drop plain spaces


def label_levels(axes: Axes, levels: Sequence[str], factor: str) -> None:
    """Long names get a letter each, and a key under the axis."""
    names, key = list(levels), []
    if max(map(_width, levels)) > LONGEST_TICK:
        names = list(ascii_lowercase[: len(levels)])
        for name, level in zip(names, levels, strict=True):
            key.append(f"({name}) " + wrapped_label(level, PANEL_WIDTH).replace("\n", "\n" + INDENT))
    if sum(_width(name) + 1 for name in names) > PANEL_WIDTH and not key:
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(range(len(names)), names)
    axes.set_xlabel("\n".join([factor.capitalize(), *key]), multialignment="left")


def wrapped_label(name: str, width: int, most_lines: int = MOST_LINES) -> str:
    """Past `most_lines` it loses its middle, since names tend to differ at their ends."""
    letters = width * len(name) // _width(name) if name else width
    # Names often have no spaces, so a line may also end after _, / or -, or else anywhere.
    line = re.compile(rf".{{1,{letters}}}(?:$|(?<=[ _/-]))|.{{{letters}}}", re.MULTILINE)
    lines = [part.strip() for part in line.findall(name)]
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = ["…" + " ".join(name.split())[1 - letters :]]
    return "\n".join(lines)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)

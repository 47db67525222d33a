"""Results in plain words, and text that fits the sidebar, whose labels do not wrap."""

from typing import Any

import blf

from msda_core.options import MODELS

from ...comparison.grades import GRADES, grade_numbers
from ...sets.stimulus import Stimulus
from ..actions.recovering import Result

MARGIN, ICON = 56, 22  # pixels of the sidebar's width that a line of text cannot use


def sentence(text: str) -> str:
    """Messages may open with a name, whose letter case must stay."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].isalpha() else text


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def headline(result: Result) -> str:
    if result.depth_error is None:
        return "No depth error to measure"
    return f"Depth error {_graded(result.depth_error)}"


def details(result: Result) -> list[str]:
    lines = [f"{sentence(result.unscored)}."] if result.unscored else []
    if result.model not in MODELS:
        lines.append(result.model.replace(":", ": ").replace(",", ", "))
    if result.uncertainty is not None:
        lines.append(f"It expected an error of {result.uncertainty:.3f}")
    true_sda = "" if result.true_sda is None else f" (true: {result.true_sda:.3f})"
    lines.append(f"SDA {result.sda:.3f} rad{true_sda}")
    if result.priors:
        lines.append(f"Priors that held: {', '.join(result.priors)}")
    found = [
        counted(number, *words)
        for number, words in (
            (result.mirror_planes, ["mirror plane"]),
            (result.hidden_vertices, ["hidden vertex", "hidden vertices"]),
        )
        if number
    ]
    if found:
        lines.append(f"It infers {' and '.join(found)}")
    return lines


def training(result: Result) -> str:
    return "Trained on true depth" if result.supervised else "Never saw true depth"


def measures(stimulus: Stimulus) -> dict[str, str]:
    planes = len(stimulus.mirrors)
    return {
        "Vertices": f"{len(stimulus.solid.vertices):,}",
        "SDA": "No corners" if stimulus.sda is None else f"{stimulus.sda:.3f} rad",
        "Symmetry": counted(planes, "mirror plane") if planes else "None",
    }


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """Never translated, since it may hold the user's names."""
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


def _graded(error: float) -> str:
    return f"{error:.3f}: {GRADES[int(grade_numbers(error))].words}"

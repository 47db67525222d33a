"""The look that all figures share."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..array_types import Floats
from ..document import BarChart, RegressionChart

# Okabe and Ito's colours, which readers with any colour vision can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
OURS, THEIRS, PEOPLE, GREY = COLOURS[0], COLOURS[1], "#000000", "#777777"
CONTROL_MARKERS = "x+v^sD*"
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a user's "$" is no formula
    "svg.hashsalt": "msda",
    "pdf.fonttype": 42,  # journals refuse Type 3
}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def figure_files(
    chart: BarChart | RegressionChart | Callable[[Figure], None],
    size: tuple[float, float],
    stamp: str,
    formats: Sequence[str],
) -> dict[str, bytes]:
    pictures = {}
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=size, layout="constrained")
        if isinstance(chart, BarChart):
            _draw_bar_chart(figure, chart)
        elif isinstance(chart, RegressionChart):
            _draw_regression_chart(figure, chart)
        else:
            chart(figure)
        if stamp:
            figure.suptitle(stamp, x=0.01, ha="left", size=8, color=GREY)
        for ending in formats:
            file = io.BytesIO()
            figure.savefig(file, format=ending, metadata=UNDATED[ending])
            figure.set_layout_engine("none")  # it is laid out now
            pictures[ending] = file.getvalue()
    return pictures


def panels(figure: Figure, count: int, **options: Any) -> list[Axes]:
    return list(figure.subplots(1, count, squeeze=False, **options)[0])


def label_levels(axes: Axes, levels: Sequence[str], factor: str) -> None:
    crowded = sum(len(level) + 1 for level in levels) > 33
    names = [level if len(level) < 20 else level[:18] + "…" for level in levels]
    axes.set_xticks(range(len(levels)), names, rotation=45 * crowded, ha="right" if crowded else "center")
    axes.set_xlabel(factor.capitalize())


def bars(
    axes: Axes,
    levels: Sequence[str],
    values: Floats,
    errors: Floats,
    colour: str = OURS,
    factor: str = "block",
) -> None:
    axes.bar(range(len(levels)), values, 0.7, yerr=np.nan_to_num(errors), color=colour, error_kw={"lw": 1})
    label_levels(axes, levels, factor)


def line_styles(are_controls: Iterable[bool]) -> Iterator[dict[str, Any]]:
    """Models in colour, and controls in grey."""
    colours, markers = cycle(COLOURS), cycle(CONTROL_MARKERS)
    for is_control in are_controls:
        if is_control:
            yield {"color": GREY, "marker": next(markers), "ls": ":", "lw": 0.8, "ms": 5, "mfc": "none"}
        else:
            yield {"color": next(colours), "marker": "o", "lw": 1.6, "ms": 4, "zorder": 3}


def legend_beside(figure: Figure, all_axes: Sequence[Axes]) -> None:
    entries = {
        label: line
        for axes in all_axes
        for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside right upper")


def _draw_bar_chart(figure: Figure, chart: BarChart) -> None:
    (axes,) = panels(figure, 1)
    bars(axes, chart.levels, chart.values, chart.errors, factor=chart.factor)
    axes.axhline(0, color=GREY, lw=0.6)
    axes.set_ylabel(chart.label)


def _draw_regression_chart(figure: Figure, chart: RegressionChart) -> None:
    all_axes = panels(figure, len(chart.panels), sharey=True)
    for axes, panel in zip(all_axes, chart.panels, strict=True):
        ends = np.array([panel.x.min(), panel.x.max()])
        axes.errorbar(panel.x, panel.y, np.nan_to_num(panel.errors), fmt="o", color=OURS, ms=4, lw=1)
        axes.plot(ends, panel.intercept + panel.slope * ends, color=COLOURS[1])
        axes.set(title=panel.title, xlabel=chart.x_label)
    all_axes[0].set_ylabel(chart.y_label)

"""A picture of recoveries: each drawing, and its shape turned to show the depth."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ..array_types import Floats
from ..drawing import Drawing
from ..errors import DrawingError
from ..recovery import Recovery
from ..scoring.depth import aligned
from .colours import BLACK, PALE_RECOVERED, RECOVERED, TRUE
from .labels import wrapped_label
from .plots import drawn_figure

TURN, TILT = np.radians(55), np.radians(20)  # far enough to show the depth, and still like the drawing
PER_ROW = 3
ITEM_INCHES, LEGEND_INCHES = (3.6, 2.1), 0.4
CAPTION_WIDTH = 48  # letters, which fit above one item
DPI = 110  # a row of items is then about as wide as a laptop's window
LEGEND = (
    "Black: the drawing.  Blue: the recovery, turned 55°.  Dashed: its inferred back.  Orange: the truth."
)


def save_picture(items: Sequence[tuple[str, Drawing, Recovery]], path: Path) -> None:
    """`items` are a caption, a drawing and its recovery. The format follows `path`'s ending."""
    rows, columns = -(-len(items) // PER_ROW), min(PER_ROW, len(items))

    def draw(figure: Figure) -> None:
        figure.supxlabel(LEGEND, fontsize=9)
        for place, (caption, drawing, recovery) in enumerate(items):
            flat, turned = (figure.add_subplot(rows, 2 * columns, 2 * place + side) for side in (1, 2))
            flat.set_title(wrapped_label(caption, CAPTION_WIDTH), fontsize=8, loc="left")
            _lines(flat, drawing.vertices, drawing.edges, color=BLACK)
            _shapes(turned, drawing, recovery)

    with drawn_figure(draw, (ITEM_INCHES[0] * PER_ROW, ITEM_INCHES[1] * rows + LEGEND_INCHES)) as figure:
        figure.savefig(path, dpi=DPI)


def _shapes(axes: Any, drawing: Drawing, recovery: Recovery) -> None:
    try:
        true_z = aligned(drawing.true_z(), recovery.z, drawing.distance)
    except DrawingError:
        pass
    else:
        _lines(axes, _turned(drawing.points(true_z)), drawing.edges, color=TRUE, linewidth=2.2)
    if (structure := recovery.structure) and structure.hidden_edges:
        whole = np.concatenate([recovery.points, np.reshape(structure.hidden_vertices, (-1, 3))])
        _lines(
            axes,
            _turned(whole),
            structure.hidden_edges,
            color=PALE_RECOVERED,
            linestyle="dashed",
            linewidth=0.8,
            zorder=0,
        )
    _lines(axes, _turned(recovery.points), drawing.edges, color=RECOVERED)


def _turned(points: Floats) -> Floats:
    x, y, z = points.T
    nearness = z * np.cos(TURN) - x * np.sin(TURN)
    return np.stack([x * np.cos(TURN) + z * np.sin(TURN), y * np.cos(TILT) - nearness * np.sin(TILT)], axis=1)


def _lines(axes: Any, points: Floats, edges: Any, **style: Any) -> None:
    axes.add_collection(LineCollection(list(points[np.asarray(edges)]), **{"linewidth": 1.0} | style))
    axes.autoscale()
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()

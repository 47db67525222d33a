"""The drawings that no model takes."""

import numpy as np

from ..drawing import MAX_EDGES, Drawing
from ..errors import DrawingError
from ..parsing import LARGEST_NUMBER
from .batch import graph_counts

MAX_CORNERS = 30_000  # pairs of edges that meet: the solvers hold a row for each
WIDEST_VIEW = 100  # a coordinate over the eye's distance: 89.4° off the axis
ROUNDING = 1e-12  # of the largest coordinate: a figure this small has lost its shape to floating point


def check_recoverable(drawing: Drawing, max_vertices: int) -> None:
    _at_most(len(drawing.vertices), max_vertices, "vertices")
    counts = graph_counts(drawing)
    _at_most(counts[1], MAX_EDGES, "edges")
    _at_most(counts[2], MAX_CORNERS, "corners")
    if not counts[2]:
        raise DrawingError("no two of its edges meet, so nothing in it bears on depth")
    reach = np.abs(drawing.vertices).max()
    if np.abs(drawing.vertices - drawing.vertices[0]).max() <= ROUNDING * reach + 1 / LARGEST_NUMBER:
        raise DrawingError("all its vertices are at one place")
    if drawing.distance is not None and reach > WIDEST_VIEW * drawing.distance:
        raise DrawingError(
            f"a coordinate of {reach:g} is out of sight of an eye at distance {drawing.distance:g}: "
            "give both in the same units"
        )


def _at_most(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise DrawingError(f"it has {count:,} {things}, and this model takes at most {limit:,}")

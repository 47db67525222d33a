"""Stubs: the stretch of a partly hidden edge from a visible vertex to where it goes out of sight."""

from typing import NamedTuple

import numpy as np

from ..array_types import Floats, Indices
from ..drawing import Drawing
from .vectors import lengths

SHORTEST_STUB = 0.01  # of the drawing's spread: a shorter one shows no direction


class Stubs(NamedTuple):
    roots: Indices  # (k,): the drawing's vertices
    ends: Floats  # (k, 2)
    owners: Indices  # (k,): places in the drawing's partial edges


def stubs_of(drawing: Drawing) -> Stubs:
    """Stretches that touch no visible vertex are left out."""
    roots, ends, owners = [], [], []
    shortest = SHORTEST_STUB * np.sqrt(drawing.vertices.var(0).mean()) if drawing.partial_edges else 0
    for owner, edge in enumerate(drawing.partial_edges or ()):
        for root in edge.ends:
            if root is not None and 0 <= root < len(drawing.vertices) and len(edge.segments):
                gaps = lengths(edge.segments - drawing.vertices[root])
                segment, side = divmod(int(gaps.argmin()), 2)
                if gaps[segment, side] < shortest < gaps[segment, 1 - side]:
                    roots.append(root)
                    ends.append(edge.segments[segment, 1 - side])
                    owners.append(owner)
    return Stubs(np.array(roots, np.int64), np.reshape(ends, (-1, 2)), np.array(owners, np.int64))


def with_stubs(drawing: Drawing) -> Drawing:
    """The same lines, with each stub as an edge to a further vertex."""
    stubs = stubs_of(drawing)
    if not len(stubs.roots):
        return drawing
    edges = np.column_stack([stubs.roots, len(drawing.vertices) + np.arange(len(stubs.roots))])
    return Drawing(
        np.concatenate([drawing.vertices, stubs.ends]),
        np.concatenate([drawing.edges, edges]),
        camera=drawing.camera,
        dashed_edges=drawing.dashed_edges,
    )

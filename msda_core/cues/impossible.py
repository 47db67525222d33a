"""Impossible figures, such as the Penrose triangle: each corner looks solid, but the whole cannot close."""

import numpy as np

from ..array_types import Mask
from ..batching.batch import Batch
from ..geometry.graphs import part_labels
from ..geometry.vectors import cross_2d, lengths, unit
from .anchors import Anchors
from .half_edges import HalfEdges

PARALLEL = 0.001  # radians in the image: the rounding of a ruled drawing, and too little for chance
FEWEST_DIRECTIONS, FEWEST_PARALLEL = 3, 3  # a solid has three directions, and two lines may agree by chance
PLANE_FREEDOMS = 3  # a flat shape can tilt in two ways, and shift
FREE = 0.01  # a change of depths that strains the edges by less than this share is free


def cannot_close(batch: Batch, half: HalfEdges, anchors: Anchors) -> Mask:
    """(B,): some lines hide others, yet if those drawn parallel are so, all must lie in one plane."""
    found = np.zeros(len(batch), dtype=bool)
    for row in np.flatnonzero(anchors.is_occluded.any(1)):
        edges, count = batch.edges[row, batch.edge_mask[row]], batch.vertex_mask[row].sum()
        steps = half.step[row, : len(edges)]
        alike = np.abs(cross_2d(unit(steps)[:, None], unit(steps))) < PARALLEL
        leaders = alike.argmax(1)
        if alike.sum(1).min() < FEWEST_PARALLEL or len(set(leaders)) < FEWEST_DIRECTIONS:
            continue
        # Parallel edges rise alike for their length. Each row asks that of one edge and its leader.
        rises = np.eye(count)[edges[:, 1]] - np.eye(count)[edges[:, 0]]
        shares = (steps * steps[leaders]).sum(1) / lengths(steps[leaders]) ** 2
        rank = np.linalg.matrix_rank(rises - shares[:, None] * rises[leaders], tol=FREE)
        found[row] = count - rank <= PLANE_FREEDOMS and not part_labels(count, edges).any()
    return found

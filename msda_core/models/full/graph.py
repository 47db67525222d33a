"""A batch as the graph network takes it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from ...array_types import Floats
from ...arrays import (
    Array,
    Backend,
    array_like,
    diagonal_matrices,
    namespace,
    row_numbers,
    scatter_sum,
    zeros,
)
from ...batching.batch import Batch
from ...cues.anchors import Anchors, find_anchors
from ...cues.half_edges import HalfEdges
from ...cues.vanishing import VanishingCues, rise
from ...geometry.vectors import lengths
from ...priors.angles import RightAngles
from ...priors.base import Prior, Terms
from ...priors.edges import EqualEdges, ParallelEdges
from ...priors.planarity import Planarity
from ...solving.problem import Problem
from .half_edge_features import half_edge_features

NOMINAL_PERSPECTIVE = 0.1  # where an unknown camera starts. At 0, converging edges would give no slant
LEAST_PERSPECTIVE = 0.01  # below it, the rises that vanishing points give would grow without bound
SHORTEST_EDGE = 1e-12  # padding and coinciding vertices give edges of length 0, and lengths are divided by
SHORT_EDGE_SQUARED = 0.1  # in spreads²: a local prior counts half at an edge this short
STEEPEST_RISE = 6  # in spreads: a chance vanishing point can ask for any rise
DIRECTION_SHARPNESS = 40  # in pooling, a half-edge that points 13° away counts a quarter


class LocalPrior(NamedTuple):
    """A regularity that the network weighs at each half-edge."""

    prior: Prior
    places: list[int]  # of its vertices, on the path of four through the half-edge
    is_crossed: bool = False  # which path: see `HalfEdges`


LOCAL_PRIORS = {
    "perpendicular": LocalPrior(RightAngles(), [2, 1, 3]),
    "planarity": LocalPrior(Planarity(), [0, 1, 2, 3]),
    "parallel": LocalPrior(ParallelEdges(), [1, 0, 2, 3]),
    "equal": LocalPrior(EqualEdges(), [1, 2]),
    "crossed_planarity": LocalPrior(Planarity(), [0, 1, 2, 3], is_crossed=True),
    "crossed_parallel": LocalPrior(ParallelEdges(), [1, 0, 2, 3], is_crossed=True),
}


@dataclass(frozen=True, eq=False)
class GraphSource:
    """All of a graph that is found on NumPy. Training prepares these in other processes."""

    batch: Batch
    half: HalfEdges
    anchors: Anchors
    features: Floats
    vanishing_rise: Floats

    @classmethod
    def of(cls, batch: Batch, half: HalfEdges, cues: VanishingCues) -> "GraphSource":
        anchors = find_anchors(batch, half)
        edge_lengths = np.maximum(lengths(half.step), SHORTEST_EDGE)
        features = half_edge_features(batch, half, cues, anchors, edge_lengths).astype(np.float32)
        return cls(batch, half, anchors, features, rise(batch, half, cues, cues.slant))


@dataclass(frozen=True, eq=False)
class Graph:
    """H half-edges and N vertices, on the backend. Padding points at vertex 0 and is masked."""

    features: Array  # (B, H, features)
    links: Array  # (B, 3, H): twin, next and previous
    pools: Array  # (B, 3H, H): means over a half-edge's tail, its region, and those that point its way
    tail: Array  # (B, H)
    head: Array
    mask: Array
    length: Array
    direction: Array  # (B, H, 2), in the image
    first_rise: Array  # (B, H): by which it points at its vanishing point, for the first camera
    vertex_mask: Array  # (B, N)
    anchor_gaps: Array  # (B, N, N): takes depths to how far each vertex is before its anchor, or to 0
    origins: Array  # (B, N, 3)
    perspective: Array  # (B,)
    lean: Array  # (B, 2)
    camera_known: Array  # (B,)
    problem: Problem

    def take(self, rows: Array) -> "Graph":
        if len(rows) == len(self.mask) == 1:  # a large drawing comes alone, and is costly to copy
            return self
        *arrays, problem = (getattr(self, column.name) for column in fields(self))
        return Graph(*(array[rows] for array in arrays), problem=problem.take(rows))  # type: ignore[misc]

    def with_camera(self, perspective: Array, lean: Array) -> "Graph":
        """Changes only the cameras that are unknown."""
        xp = namespace(lean)
        perspective = xp.where(self.camera_known, self.perspective, perspective)
        lean = xp.where(self.camera_known[:, None], self.lean, lean)
        return replace(
            self, perspective=perspective, lean=lean, problem=self.problem.with_camera(perspective, lean)
        )

    @property
    def rays(self) -> Array:
        across = self.lean[:, None] - self.perspective[:, None, None] * self.origins[..., :2]
        return namespace(across).concat([across, self.origins[..., 2:] + 1], axis=2)

    @property
    def vanishing_rise(self) -> Array:
        return rescaled_rises(self.first_rise, self.perspective, self.camera_known)

    def at_ends(self, values: Array) -> tuple[Array, Array]:
        """From vertices (B, N, ...) to each half-edge's tail and head."""
        rows = row_numbers(values)
        return values[rows, self.tail], values[rows, self.head]

    def rise_to_vanishing(self, z: Array) -> Array:
        """(B, H): what each half-edge's rise must gain, at depths `z`, to point at its vanishing point."""
        tail, head = self.at_ends(z)
        return self.vanishing_rise * (1 - self.perspective[:, None] * (tail + head) / 2) - (head - tail)

    def sum_at_tails(self, values: Array) -> Array:
        """From half-edges (B, H) to vertices (B, N)."""
        count, size = self.vertex_mask.shape
        cells = (self.tail + row_numbers(values) * size).reshape(-1)
        return scatter_sum(cells, (values * self.mask).reshape(-1), count * size).reshape(count, size)

    def mean_at_tails(self, values: Array) -> Array:
        """From (B, H, K) to (B, N, K)."""
        sums = namespace(values).stack(
            [self.sum_at_tails(values[..., k]) for k in range(values.shape[2])], axis=2
        )
        return sums / (self.sum_at_tails(self.mask)[..., None] + 1e-9)


def rescaled_rises(first_rises: Array, perspective: Array, camera_known: Array) -> Array:
    """(B, H). The same convergence in the image means a rise in inverse proportion to the perspective."""
    xp = namespace(perspective)
    scale = NOMINAL_PERSPECTIVE * perspective / (perspective * perspective + LEAST_PERSPECTIVE**2)
    rises = first_rises * xp.where(camera_known, xp.ones_like(scale), scale)[:, None]
    return rises.clip(-STEEPEST_RISE, STEEPEST_RISE)


def with_nominal_cameras(batch: Batch) -> Batch:
    """Unknown cameras start in mild perspective about the drawing's centre."""
    known = batch.camera_known
    if known.all():
        return batch
    return batch.with_camera(
        np.where(known, batch.perspective, NOMINAL_PERSPECTIVE), batch.lean * known[:, None]
    )


def make_graph(source: GraphSource, backend: Backend) -> Graph:
    batch, half, put = source.batch, source.half, backend.put
    edge_lengths = np.maximum(lengths(half.step), SHORTEST_EDGE)
    direction = half.step / edge_lengths[..., None]

    def double(array: Array) -> Array:
        return put(array.astype(np.float64, copy=False))

    tail, mask = put(half.tail), double(half.mask)
    return Graph(
        features=put(source.features),
        links=put(np.stack([half.twin, half.next, half.previous], axis=1)),
        pools=_pools(tail, put(half.region), put(direction.astype(np.float32)), mask),
        tail=tail,
        head=put(half.head),
        mask=mask,
        length=double(edge_lengths),
        direction=double(direction),
        first_rise=double(source.vanishing_rise),
        vertex_mask=double(batch.vertex_mask),
        anchor_gaps=_anchor_gaps(put(source.anchors.vertices), double(source.anchors.weights)),
        origins=double(batch.origins),
        perspective=double(batch.perspective),
        lean=double(batch.lean),
        camera_known=put(batch.camera_known),
        problem=Problem.build(batch, local_terms(half, _levers(half, edge_lengths)), backend, np.float64),
    )


def local_terms(half: HalfEdges, weights: Mapping[str, Array]) -> list[Terms]:
    """The named `LOCAL_PRIORS` at every half-edge, with these weights (B, H)."""
    paths = half.paths, half.crossed_paths
    named = ((LOCAL_PRIORS[name], own) for name, own in weights.items())
    return [Terms(local.prior, paths[local.is_crossed][..., local.places], own) for local, own in named]


def mean_weights(mask: Array) -> Array:
    """Weights (B, K) that average over the real items of each drawing."""
    return mask / mask.sum(1)[:, None]


def _levers(half: HalfEdges, own: Floats) -> dict[str, Floats]:
    """Weights for the local priors. An angle at a short edge says little about where its vertices are."""
    after, across = half.at(own, half.next), half.at(half.next, half.twin)
    sides = np.minimum(half.at(own, half.previous), after)
    # With under three edges at its tail, the crossed path is the plain one.
    crossed = np.minimum(half.at(own, across), after) * (across != half.at(half.twin, half.previous))
    shortest = {
        "perpendicular": np.minimum(own, after),
        "planarity": np.minimum(own, sides),
        "parallel": sides,
        "equal": own,
        "crossed_planarity": np.minimum(own, crossed),
        "crossed_parallel": crossed,
    }
    return {
        name: half.mask * shortest[name] ** 2 / (shortest[name] ** 2 + SHORT_EDGE_SQUARED)
        for name in LOCAL_PRIORS
    }


def _anchor_gaps(vertices: Array, weights: Array) -> Array:
    count, size, _ = vertices.shape
    cells = (array_like(vertices, np.arange(count * size).reshape(count, size, 1) * size) + vertices).reshape(
        -1
    )
    anchors = scatter_sum(cells, weights.reshape(-1), count * size**2).reshape(count, size, size)
    return diagonal_matrices(weights.sum(2)) - anchors


def _pools(tail: Array, region: Array, direction: Array, mask: Array) -> Array:
    """Matrices that average over a half-edge's tail, its region, and the half-edges that point its way.

    It works in place, since for a large drawing this is the largest array.
    """
    xp, (count, size) = namespace(mask), mask.shape
    pools = zeros(direction, (count, 3, size, size))
    pools[:, 0] = tail[:, :, None] == tail[:, None]
    pools[:, 1] = region[:, :, None] == region[:, None]
    unlike = (-DIRECTION_SHARPNESS * direction) @ direction.swapaxes(1, 2)
    unlike += DIRECTION_SHARPNESS + 1
    unlike *= unlike
    pools[:, 2] = 1 / unlike
    pools *= xp.astype(mask, pools.dtype)[:, None, None]
    pools /= pools @ (zeros(pools, (size, 1)) + 1) + 1e-6
    return pools.reshape(count, 3 * size, size)

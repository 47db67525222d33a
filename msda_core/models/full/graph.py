"""A batch as the graph network takes it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ...array_types import Floats
from ...arrays import Array, Backend, namespace, row_numbers, scatter_sum
from ...batching.batch import Batch
from ...cues.half_edges import HalfEdges
from ...cues.vanishing import VanishingCues, rise
from ...geometry.vectors import lengths
from ...priors.angles import RightAngles
from ...priors.base import Terms
from ...priors.edges import EqualEdges, ParallelEdges
from ...priors.planarity import Planarity
from ...solving.problem import Problem
from .half_edge_features import half_edge_features

# Padding and coinciding vertices give edges of length 0, and lengths are divided by.
SHORTEST_EDGE = 1e-12
SHORT_EDGE_SQUARED = 0.1  # in spreads²: a local prior counts half at an edge this short
STEEPEST_RISE = 6  # in spreads: a chance vanishing point can ask for any rise
DIRECTION_SHARPNESS = 40  # in pooling, a half-edge that points 13° away counts a quarter
# What the network weighs at each half-edge, as places on the path from the previous one to the next.
LOCAL_PRIORS = (
    (RightAngles(), [2, 1, 3]),
    (Planarity(), [0, 1, 2, 3]),
    (ParallelEdges(), [1, 0, 2, 3]),
    (EqualEdges(), [1, 2]),
)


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
    vanishing_rise: Array
    vertex_mask: Array  # (B, N)
    origins: Array  # (B, N, 3)
    rays: Array
    perspective: Array  # (B, 1)
    problem: Problem

    def take(self, rows: Array) -> "Graph":
        if len(rows) == len(self.mask) == 1:  # a large drawing comes alone, and is costly to copy
            return self
        *arrays, problem = (getattr(self, column.name) for column in fields(self))
        return Graph(*(array[rows] for array in arrays), problem=problem.take(rows))  # type: ignore[misc]

    def at_ends(self, values: Array) -> tuple[Array, Array]:
        """From vertices (B, N, ...) to each half-edge's tail and head."""
        rows = row_numbers(values)
        return values[rows, self.tail], values[rows, self.head]

    def rise_to_vanishing(self, z: Array) -> Array:
        """(B, H): what each half-edge's rise must gain, at depths `z`, to point at its vanishing point."""
        tail, head = self.at_ends(z)
        return self.vanishing_rise * (1 - self.perspective * (tail + head) / 2) - (head - tail)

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


def make_graph(batch: Batch, half: HalfEdges, cues: VanishingCues, backend: Backend) -> Graph:
    edge_lengths = np.maximum(lengths(half.step), SHORTEST_EDGE)
    direction = half.step / edge_lengths[..., None]
    # An angle at a short edge says little about where its vertices are.
    before, after = half.at(edge_lengths, half.previous), half.at(edge_lengths, half.next)
    sides = np.minimum(before, after)
    levers = np.minimum(edge_lengths, after), np.minimum(edge_lengths, sides), sides, edge_lengths
    terms = local_terms(half, [half.mask * lever**2 / (lever**2 + SHORT_EDGE_SQUARED) for lever in levers])

    def double(array: Array) -> Array:
        return backend.put(array.astype(np.float64))

    return Graph(
        features=backend.put(
            half_edge_features(batch, half, cues, edge_lengths, direction).astype(np.float32)
        ),
        links=backend.put(np.stack([half.twin, half.next, half.previous], axis=1)),
        pools=backend.put(_pools(half, direction.astype(np.float32))),
        tail=backend.put(half.tail),
        head=backend.put(half.head),
        mask=double(half.mask),
        length=double(edge_lengths),
        vanishing_rise=double(rise(batch, half, cues, cues.slant).clip(-STEEPEST_RISE, STEEPEST_RISE)),
        vertex_mask=double(batch.vertex_mask),
        origins=double(batch.origins),
        rays=double(batch.rays),
        perspective=double(batch.perspective[:, None]),
        problem=Problem.build(batch, terms, backend, np.float64),
    )


def local_terms(half: HalfEdges, weights: Sequence[Array]) -> list[Terms]:
    """The first of `LOCAL_PRIORS` at every half-edge, one for each array of weights (B, H)."""
    paths = half.paths
    return [
        Terms(prior, paths[..., places], own)
        for (prior, places), own in zip(LOCAL_PRIORS, weights, strict=False)
    ]


def _pools(half: HalfEdges, direction: Floats) -> Floats:
    """Matrices that average over a half-edge's tail, its region, and the half-edges that point its way.

    It works in place throughout, since for a large drawing this is the largest array.
    """
    count, size = half.mask.shape
    pools = np.empty((count, 3, size, size), dtype=np.float32)
    np.equal(half.tail[:, :, None], half.tail[:, None], out=pools[:, 0], casting="unsafe")
    np.equal(half.region[:, :, None], half.region[:, None], out=pools[:, 1], casting="unsafe")
    alike = np.matmul(-DIRECTION_SHARPNESS * direction, direction.swapaxes(1, 2), out=pools[:, 2])
    alike += DIRECTION_SHARPNESS + 1
    np.reciprocal(np.square(alike, out=alike), out=alike)
    pools *= half.mask[:, None, None].astype(np.float32)
    pools /= pools @ np.ones((size, 1), dtype=np.float32) + np.float32(1e-6)
    return pools.reshape(count, 3 * size, size)


def mean_weights(mask: Array) -> Array:
    """Weights (B, K) that average over the real items of each drawing."""
    return mask / mask.sum(1)[:, None]

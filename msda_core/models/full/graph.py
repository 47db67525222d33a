"""A batch as the graph network takes it. No feature changes when the drawing is turned, moved or scaled."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ...array_types import Floats
from ...arrays import Array, Backend, namespace, row_numbers, scatter_sum
from ...batching.batch import Batch
from ...cues.half_edges import HalfEdges
from ...cues.vanishing import Vanishing, rise
from ...geometry.vectors import cross_2d, dot, lengths
from ...priors.angles import RightAngles
from ...priors.base import Terms
from ...priors.edges import EqualEdges, ParallelEdges
from ...priors.planarity import Planarity
from ...solving.problem import Problem

FEATURE_COUNT = 44
SHORTEST_EDGE = (
    1e-12  # padding and coinciding vertices give edges of length 0, and edge_lengths are divided by
)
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

    features: Array  # (B, H, FEATURE_COUNT)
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


def make_graph(batch: Batch, half: HalfEdges, cues: Vanishing, backend: Backend) -> Graph:
    edge_lengths = np.maximum(lengths(half.step), SHORTEST_EDGE)
    direction = half.step / edge_lengths[..., None]
    # An angle at a short edge says little about where its vertices are.
    before, after = half.at(edge_lengths, half.previous), half.at(edge_lengths, half.next)
    sides = np.minimum(before, after)
    levers = np.minimum(edge_lengths, after), np.minimum(edge_lengths, sides), sides, edge_lengths
    terms = local_terms(half, [half.mask * lever**2 / (lever**2 + 0.1) for lever in levers])

    def double(array: Array) -> Array:
        return backend.put(array.astype(np.float64))

    return Graph(
        features=backend.put(_features(batch, half, cues, edge_lengths, direction).astype(np.float32)),
        links=backend.put(np.stack([half.twin, half.next, half.previous], axis=1)),
        pools=backend.put(_pools(half, direction.astype(np.float32))),
        tail=backend.put(half.tail),
        head=backend.put(half.head),
        mask=double(half.mask),
        length=double(edge_lengths),
        vanishing_rise=double(rise(batch, half, cues, cues.slant).clip(-6, 6)),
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
    """In place throughout, since for a large drawing this is the largest array."""
    count, size = half.mask.shape
    pools = np.empty((count, 3, size, size), dtype=np.float32)
    np.equal(half.tail[:, :, None], half.tail[:, None], out=pools[:, 0], casting="unsafe")
    np.equal(half.region[:, :, None], half.region[:, None], out=pools[:, 1], casting="unsafe")
    alike = np.matmul(-40 * direction, direction.swapaxes(1, 2), out=pools[:, 2])
    alike += 41
    np.reciprocal(np.square(alike, out=alike), out=alike)
    pools *= half.mask[:, None, None].astype(np.float32)
    pools /= pools @ np.ones((size, 1), dtype=np.float32) + np.float32(1e-6)
    return pools.reshape(count, 3 * size, size)


def _features(
    batch: Batch, half: HalfEdges, cues: Vanishing, edge_lengths: Floats, direction: Floats
) -> Floats:
    start, lean = half.at(batch.xy, half.tail), half.at(batch.rays[..., :2], half.tail).clip(-1, 1)
    following = half.at(direction, half.next)
    cosine, sine = dot(direction, following), cross_2d(direction, following)
    # Turning back along the same edge is a full turn to the right, whichever way rounding tips it.
    turn = np.where(half.next == half.twin, -np.pi, np.arctan2(sine, cosine))
    degree = half.at(batch.adjacency().sum(2), half.tail)
    edge_count = half.mask.sum(1, keepdims=True)
    best, opposite = cues.direction(cues.slant), cues.direction(cues.opposite_slant)
    sure = cues.gap < 0.01
    columns = [
        np.log(edge_lengths + 0.02) / 2, edge_lengths.clip(0, 5) - 1,
        dot(start, direction).clip(-4, 4), cross_2d(direction, start).clip(-4, 4),
        lengths(start).clip(0, 4) - 1.3,
        5 * dot(lean, direction), 5 * cross_2d(direction, lean),
        cosine, sine, turn / 2, _smallness(sine),
        *(half.at(values, half.previous) for values in (cosine, sine, turn / 2)),
        *(degree == count for count in (1, 2, 3, 4)), degree > 4,
        *(half.region_size == count for count in (3, 4, 5, 6)), np.log1p(half.region_size.clip(0, 30)) - 2,
        half.region_area < 1e-9, np.log(np.abs(half.region_area) + 0.01) / 3,
        half.region == half.at(half.region, half.twin),
        np.minimum(half.crossings, 2),
        ((half.crossings > 0).sum(1, keepdims=True) / edge_count * 4).clip(0, 1),
        np.log(edge_count.clip(0, 200) / 48), 5 * batch.perspective[:, None].clip(0, 0.5),
        batch.perspective[:, None] == 0,
        cues.slant * sure, cues.slant, _smallness(cues.gap), cues.support / 2,
        cues.opposite_slant, cues.opposite_slant != 0, 2 * cues.loose_slant,
        _smallness(cues.image_gap), np.minimum(cues.image_support, 3) / 2,
        _smallness(dot(best, half.at(best, half.next))) * sure,
        _smallness(dot(opposite, half.at(opposite, half.next))),
        _smallness(dot(opposite, half.at(best, half.next))),
    ]  # fmt: skip
    features = np.empty((FEATURE_COUNT, *edge_lengths.shape))
    for row, column in zip(features, columns, strict=True):
        row[...] = column
    return np.ascontiguousarray(features.transpose(1, 2, 0) * half.mask[..., None])


def _smallness(values: Floats) -> Floats:
    """0 for 1, and about 2 for anything that is only rounding."""
    return np.log(np.abs(values) + 1e-4) / -4.6

"""A batch as the graph network takes it. No feature changes when the drawing is turned, moved or scaled."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ...arrays import Array, Backend
from ...cues.half_edges import HalfEdges, cross_2d, half_edges
from ...cues.vanishing import Vanishing, rise, vanishing
from ...cues.vectors import dot, length
from ...figures.batch import Batch
from ...formats.drawing import Floats, Indices
from ...priors.angles import RightAngles
from ...priors.base import Terms
from ...priors.edges import EqualEdges, ParallelEdges
from ...priors.planarity import Planarity
from ...solving.problem import Problem

FEATURE_COUNT = 44
# What the network weighs at each half-edge, as places on the path from the previous one to the next.
LOCAL_PRIORS = (
    (RightAngles(), [2, 1, 3]),
    (Planarity(), [0, 1, 2, 3]),
    (ParallelEdges(), [1, 0, 2, 3]),
    (EqualEdges(), [1, 2]),
)


@dataclass(frozen=True, eq=False)
class Graph:
    """H half-edges and N vertices. The first three stay on the CPU."""

    batch: Batch
    half: HalfEdges
    cues: Vanishing
    features: Array  # (B, H, FEATURE_COUNT)
    links: Array  # (3, B, H): twin, next and previous, as flat positions
    pools: Array  # (B, 3H, H): means over a half-edge's tail, its region, and those that point its way
    mean: Array  # (B, 1, H)
    tails: Array  # (B, H, N), one-hot
    heads: Array
    mask: Array  # (B, H)
    length: Array  # (B, H)
    vanishing_rise: Array  # (B, H)
    vertex_mask: Array  # (B, N)
    origins: Array  # (B, N, 3)
    rays: Array
    perspective: Array  # (B, 1)
    problem: Problem

    def take(self, rows: Indices, backend: Backend) -> "Graph":
        """The arrays that the network reads, for some of the drawings."""
        chosen, size = backend.put(rows), self.links.shape[2]
        arrays = {name: value[chosen] for name, value in vars(self).items() if name in _BY_DRAWING}
        links = self.links[:, chosen] + backend.put((np.arange(len(rows)) - rows)[:, None] * size)
        return replace(self, links=links, problem=self.problem.take(chosen), **arrays)


_BY_DRAWING = {column.name for column in fields(Graph)} - {"batch", "half", "cues", "links", "problem"}


def make_graph(batch: Batch, backend: Backend) -> Graph:
    half = half_edges(batch)
    cues = vanishing(batch, half)
    lengths = length(half.step)
    direction = half.step / lengths[..., None]
    count, size = half.mask.shape
    slots, mask = np.arange(batch.vertex_mask.shape[1]), half.mask.astype(np.float32)

    pools = np.empty((count, 3, size, size), dtype=np.float32)
    np.equal(half.tail[:, :, None], half.tail[:, None], out=pools[:, 0], casting="unsafe")
    np.equal(half.region[:, :, None], half.region[:, None], out=pools[:, 1], casting="unsafe")
    heading = direction.astype(np.float32)
    pools[:, 2] = 1 / (41 - 40 * (heading @ heading.swapaxes(1, 2))) ** 2
    pools *= mask[:, None, None]
    pools /= pools @ np.ones((size, 1), dtype=np.float32) + np.float32(1e-6)

    # An angle at a short edge says little about where its vertices are.
    paths = half.paths
    before, after = half.at(lengths, half.previous), half.at(lengths, half.next)
    shortest = np.minimum(lengths, after), np.minimum(lengths, np.minimum(before, after))
    reach = shortest[0], shortest[1], np.minimum(before, after), lengths
    terms = [
        Terms(prior, paths[..., places], half.mask * lever**2 / (lever**2 + 0.1))
        for (prior, places), lever in zip(LOCAL_PRIORS, reach, strict=True)
    ]
    links = np.stack([half.twin, half.next, half.previous]) + np.arange(count)[:, None] * size
    single = [
        _features(batch, half, cues, lengths, direction).astype(np.float32),
        links,
        pools.reshape(count, 3 * size, size),
        (mask / mask.sum(1, keepdims=True))[:, None],
    ]
    double = [
        (half.tail[..., None] == slots) & half.mask[..., None],
        (half.head[..., None] == slots) & half.mask[..., None],
        half.mask,
        lengths,
        rise(batch, half, cues, cues.slant).clip(-6, 6),
        batch.vertex_mask,
        batch.origins,
        batch.rays,
        batch.perspective[:, None],
    ]
    arrays = [*map(backend.put, single), *(backend.put(array.astype(np.float64)) for array in double)]
    return Graph(batch, half, cues, *arrays, Problem.build(batch, terms, backend, np.float64))  # type: ignore[call-arg]


def _features(batch: Batch, half: HalfEdges, cues: Vanishing, lengths: Floats, direction: Floats) -> Floats:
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
        np.log(lengths + 0.02) / 2, lengths.clip(0, 5) - 1,
        dot(start, direction).clip(-4, 4), cross_2d(direction, start).clip(-4, 4),
        length(start).clip(0, 4) - 1.3,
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
    features = np.empty((FEATURE_COUNT, *lengths.shape))
    for row, column in zip(features, columns, strict=True):
        row[...] = column
    return np.ascontiguousarray(features.transpose(1, 2, 0) * half.mask[..., None])


def _smallness(values: Floats) -> Floats:
    """0 for 1, and about 2 for anything that is only rounding."""
    return np.log(np.abs(values) + 1e-4) / -4.6

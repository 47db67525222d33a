"""How unlike two wireframes are, with no knowledge of which vertex is which."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from ..array_types import Floats, Indices, Mask
from ..drawing import Drawing
from ..geometry.corners import corners
from ..geometry.vectors import lengths, unit

PARTNER_RANGE = 0.3  # in RMS radii: a vertex with none this near has no partner
OVERHANG_WEIGHT = 4  # in choosing a pose: a vertex with no partner may be hidden, but not where it would show
HIDING_DEPTH = 4  # in sizes of the shape: how far behind it hidden parts may lie
SIZE_WEIGHT = 0.1  # of a corner's log size against its proportions, in finding like corners
# These bound the work for one pair of shapes: its corners, its first poses, and poses × vertices × vertices.
MOST_CORNERS = 96
MOST_STARTS, FEWEST_STARTS, START_CELLS = 192, 8, 1 << 18
REFINED, REFINEMENTS = 6, 3  # the best poses, and the rounds of iterative closest point for each
LINE_SAMPLES = (np.arange(6) + 0.5) / 6


@dataclass(frozen=True, eq=False)
class Wireframe:
    """Points (n, 3) about their mean with RMS radius 1, and the largest corners, each both ways round."""

    points: Floats
    room: Floats  # (P, 4): planes around the space in which more of the object could hide
    centres: Floats  # (C, 3)
    frames: Floats  # (C, 3, 3), with axes as rows
    sizes: Floats  # (C,)
    proportions: Floats  # (C, 4)

    @classmethod
    def seen(cls, drawing: Drawing, z: Floats) -> "Wireframe | None":
        """More of it may lie anywhere behind what the drawing shows."""
        if not len(drawing.edges):
            return None
        points = drawing.points(z)
        return cls.of(points, drawing.edges, drawing.points(z - HIDING_DEPTH * np.ptp(points, axis=0).max()))

    @classmethod
    def of(cls, points: Floats, edges: Indices, beyond: Floats) -> "Wireframe | None":
        """None if it has no corner that could fix a rotation."""
        if not len(rows := corners(edges)):
            return None
        points, beyond = _standardised(points, points), _standardised(beyond, points)
        triangles = points[rows]
        areas = lengths(np.cross(*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1)))
        largest = np.argsort(-areas, kind="stable")[:MOST_CORNERS]
        triangles = triangles[largest[areas[largest] > 1e-6]]
        if not len(triangles):
            return None
        triangles = np.concatenate([triangles, triangles[:, [0, 2, 1]]])
        sides = lengths(triangles - np.roll(triangles, 1, axis=1))
        sizes = sides.sum(1)
        left, right = unit(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1)
        along, across = unit(left + right), unit(left - right)
        frames = np.stack([along, across, np.cross(along, across)], axis=1)
        proportions = np.column_stack([sides / sizes[:, None], SIZE_WEIGHT * np.log(sizes)])
        room = ConvexHull(np.concatenate([points, beyond]), qhull_options="QJ").equations
        return cls(points, room, triangles.mean(1), frames, sizes, proportions)

    def overhang(self, points: Floats) -> Floats:
        """How far each of (K, n, 3) points lies out of `room`."""
        return np.maximum((self.room[:, :3] @ points.swapaxes(1, 2) + self.room[:, 3:]).max(1), 0)


class _Poses(NamedTuple):
    """K ways to lay the first shape on the second: p goes to scale · p @ turn + shift."""

    turn: Floats  # (K, 3, 3)
    scale: Floats  # (K, 1, 1)
    shift: Floats  # (K, 1, 3)

    def moved(self, points: Floats) -> Floats:
        return self.scale * points @ self.turn + self.shift

    def gaps(self, first: Wireframe, second: Wireframe) -> Floats:
        """Squared, and in units halfway between the two shapes', so that neither is favoured."""
        return _gaps(self.moved(first.points), second.points[None]) / self.scale

    def overhangs(self, first: Wireframe, second: Wireframe) -> Floats:
        """(K, n + m)."""
        back = (second.points - self.shift) @ self.turn.swapaxes(1, 2) / self.scale
        halfway = np.sqrt(self.scale[:, 0])
        both = [second.overhang(self.moved(first.points)) / halfway, first.overhang(back) * halfway]
        return np.minimum(np.concatenate(both, axis=1), PARTNER_RANGE)

    def best(self, first: Wireframe, second: Wireframe, count: int) -> "_Poses":
        gaps = self.gaps(first, second)
        nearest = np.sqrt(np.minimum(np.concatenate([gaps.min(2), gaps.min(1)], axis=1), PARTNER_RANGE**2))
        misfits = (nearest + OVERHANG_WEIGHT * self.overhangs(first, second)).mean(1)
        chosen = np.argsort(misfits, kind="stable")[:count]
        return _Poses(*(part[chosen] for part in self))


def wireframe_distance(first: Wireframe, second: Wireframe) -> float:
    """The RMS gap between vertices that are each other's nearest, once the two are best laid together.

    Pairs of like corners propose a rotation, shift and scale, never a reflection, and the best are refined.
    A vertex with no partner costs nothing where the other view could not have shown it, and else counts by
    how far it stands out. If under half find a partner, each one short counts as `PARTNER_RANGE`.
    """
    poses = _starts(first, second).best(first, second, REFINED)
    for _ in range(REFINEMENTS):
        nearest, _, paired = _partners(poses.gaps(first, second))
        poses = _procrustes(first.points, second.points[nearest], paired)
    pose = poses.best(first, second, 1)
    nearest, gap, paired = _partners(pose.gaps(first, second))
    alone = np.concatenate([~paired[0], np.bincount(nearest[paired], minlength=len(second.points)) == 0])
    overhang = (pose.overhangs(first, second)[0, alone] ** 2).sum()
    missing = max(0, -(-min(len(first.points), len(second.points)) // 2) - paired.sum())
    return float(
        np.sqrt((gap[paired].sum() + overhang + missing * PARTNER_RANGE**2) / (paired.sum() + missing))
    )


def _starts(first: Wireframe, second: Wireframe) -> _Poses:
    half = len(first.sizes) // 2  # turning both corners round gives the same start
    unlike = _gaps(first.proportions[None, :half], second.proportions[None]).ravel()
    count = min(MOST_STARTS, max(FEWEST_STARTS, START_CELLS // (len(first.points) * len(second.points))))
    mine, theirs = np.divmod(np.argpartition(unlike, min(count, len(unlike)) - 1)[:count], len(second.sizes))
    turn = first.frames[mine].swapaxes(1, 2) @ second.frames[theirs]
    scale = (second.sizes[theirs] / first.sizes[mine])[:, None, None]
    return _Poses(turn, scale, second.centres[theirs, None] - scale * first.centres[mine, None] @ turn)


def _gaps(one: Floats, other: Floats) -> Floats:
    """Squared distances (K, n, m)."""
    gaps = one @ (-2 * other).swapaxes(1, 2)
    gaps += np.einsum("kni,kni->kn", one, one)[:, :, None]
    gaps += np.einsum("kni,kni->kn", other, other)[:, None]
    return np.maximum(gaps, 0, out=gaps)


def _partners(gaps: Floats) -> tuple[Indices, Floats, Mask]:
    """For each vertex of the first: its nearest, their squared gap, and whether the two are a pair."""
    nearest, gap = gaps.argmin(2), gaps.min(2)
    mutual = np.take_along_axis(gaps.argmin(1), nearest, 1) == np.arange(gaps.shape[1])
    return nearest, gap, mutual & (gap < PARTNER_RANGE**2)


def _procrustes(points: Floats, partners: Floats, paired: Mask) -> _Poses:
    weights = (paired + 1e-9)[..., None]
    weights /= weights.sum(1, keepdims=True)
    mine, theirs = ((weights * side).sum(1, keepdims=True) for side in (points, partners))
    one, other = points - mine, partners - theirs
    left, _, right = np.linalg.svd((weights * one).swapaxes(1, 2) @ other)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    small, large = ((weights * side**2).sum((1, 2), keepdims=True) + 1e-12 for side in (one, other))
    turn, scale = left @ right, np.sqrt(large / small)
    return _Poses(turn, scale, theirs - scale * mine @ turn)


def line_samples(drawing: Drawing) -> KDTree | None:
    """Points along its lines, as they stand on the screen, apart from place and size."""
    if not len(drawing.edges):
        return None
    start, end = drawing.vertices[drawing.edges.T]
    points = (start + (end - start) * LINE_SAMPLES[:, None, None]).reshape(-1, 2)
    return KDTree(_standardised(points, points))


def image_distance(first: KDTree, second: KDTree) -> float:
    """The mean gap from either drawing's lines to the other's. Nothing is turned."""
    return float(first.query(second.data)[0].mean() + second.query(first.data)[0].mean()) / 2


def _standardised(points: Floats, by: Floats) -> Floats:
    return (points - by.mean(0)) / (np.sqrt(by.var(0).sum()) or 1)

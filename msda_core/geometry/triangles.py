"""Vector maths on many triangles at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..array_types import Floats, Indices
from .vectors import NEXT, cross, dot, unit

BLOCK = 1 << 20  # the most cells of an all-pairs table that are held at once


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    step = max(1, BLOCK // max(columns, 1))
    return (slice(start, start + step) for start in range(0, rows, step))


def sides_of(triangles: Indices) -> Indices:
    """Side s of triangle i is row 3 i + s, from its corner s to the next: (3 t, 2)."""
    return np.stack([triangles.ravel(), triangles.take(NEXT, 1).ravel()], axis=1)


def opposite_sides(sides: Indices) -> Indices:
    """For each side, the one side that runs back along it, or -1 if the surface is no manifold there."""
    base = sides.max(initial=0) + 1
    keys, wanted = sides[:, 0] * base + sides[:, 1], sides[:, 1] * base + sides[:, 0]
    order = np.argsort(keys)
    first, last = np.searchsorted(keys[order], wanted), np.searchsorted(keys[order], wanted, "right")
    opposite = np.where(last - first == 1, order.take(first, mode="clip"), -1)
    return np.where(opposite[opposite] == np.arange(len(sides)), opposite, -1)


@dataclass(frozen=True, eq=False)
class Planes:
    """Each triangle's plane, n · p = offset, and the three walls that stand on its sides, facing in."""

    normals: Floats
    offsets: Floats
    walls: Floats
    wall_offsets: Floats

    @classmethod
    def of(cls, corners: Floats) -> "Planes":
        sides = corners.take(NEXT, 1) - corners
        normals = unit(cross(sides[:, 0], sides[:, 1]))
        walls = unit(cross(normals[:, None], sides))
        return cls(normals, dot(normals, corners[:, 0]), walls, dot(walls, corners))

    def heights(self, points: Floats, triangles: slice) -> Floats:
        """Of every point above each of these triangles: (triangles, points)."""
        return self.normals[triangles] @ points.T - self.offsets[triangles, None]

    def insets(self, points: Floats, triangles: Indices) -> Floats:
        """How far each point lies within the walls of its triangle. Outside, it is negative."""
        return (dot(self.walls[triangles], points[:, None]) - self.wall_offsets[triangles]).min(1)

    def piercings(self, points: Floats, edges: Indices, tolerance: float) -> tuple[Indices, Floats]:
        """The edges that pass through a triangle or its rim, and how far along each they do."""
        found, shares = [np.empty(0, dtype=np.int64)], [np.empty(0)]
        for block in row_blocks(len(self.normals), len(edges)):
            heights = self.heights(points, block)
            signs = (heights > tolerance).view(np.int8) - (heights < -tolerance).view(np.int8)
            triangle, edge = np.nonzero(signs.take(edges[:, 0], 1) * signs.take(edges[:, 1], 1) < 0)
            start, end = edges[edge].T
            share = heights[triangle, start] / (heights[triangle, start] - heights[triangle, end])
            places = points[start] + share[:, None] * (points[end] - points[start])
            inside = self.insets(places, triangle + block.start) >= -tolerance
            found.append(edge[inside])
            shares.append(share[inside])
        return np.concatenate(found), np.concatenate(shares)

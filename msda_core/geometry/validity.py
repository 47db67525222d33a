"""Whether a mesh is one clean solid."""

import math

import numpy as np

from ..array_types import Floats, Indices
from .solid import Solid
from .triangles import Planes, row_blocks
from .vectors import dot, lengths

# Lengths are shares of the solid's radius.
TOUCHING = 1e-5  # about a hundred times the rounding of Blender's single precision
PLANAR = 2e-6  # what that rounding can add up to over a recipe's steps
# Below these, a part is a sliver: in a default image it is a few pixels wide at most.
MIN_EDGE = 0.02
MIN_TRIANGLE_HEIGHT = 0.01
MIN_WALL = 0.01
MIN_WEDGE = math.radians(12)


def solid_fault(solid: Solid) -> str | None:
    """The first check that the solid fails, or None if it is valid."""
    sides, opposite = solid.sides, solid.opposite_sides
    if not solid.is_closed or not _has_single_fans(solid, opposite):
        return "not a closed manifold"
    if not _is_connected(sides, len(solid.vertices)):
        return "more than one piece"
    if solid.volume <= 0:
        return "normals point inward"
    points = (solid.vertices - solid.centre) / solid.radius
    longest = lengths(points[sides[:, 0]] - points[sides[:, 1]]).reshape(-1, 3).max(1)
    planes = Planes.of(points[solid.triangles])
    if len(planes.piercings(points, sides[sides[:, 0] < sides[:, 1]], TOUCHING)[0]):
        return "self-intersection"
    if (
        shortest_edge(solid) < MIN_EDGE
        or (2 * lengths(solid.area_vectors) / solid.radius**2 < MIN_TRIANGLE_HEIGHT * longest).any()
        or dot(planes.normals.repeat(3, 0), planes.normals[opposite // 3]).min() < -math.cos(MIN_WEDGE)
        or _has_thin_wall(points, solid.triangles, planes)
    ):
        return "slivers"
    return None


def shortest_edge(solid: Solid) -> float:
    """As a share of the radius."""
    ends = solid.vertices[solid.edges]
    return float(lengths(ends[:, 0] - ends[:, 1]).min()) / solid.radius


def faintest_crease(solid: Solid) -> float:
    """The smallest angle between two facets that meet, in degrees."""
    return float(solid.creases[1].min(initial=180))


def has_planar_faces(solid: Solid) -> bool:
    heights = dot(solid.vertices[solid.triangles], solid.facet_normals[:, None])
    return bool(np.ptp(heights, axis=1).max(initial=0) <= max(PLANAR, solid.slack) * solid.radius)


def _has_single_fans(solid: Solid, opposite: Indices) -> bool:
    """Two cones that share only their tip have manifold edges, but two fans of triangles at that vertex."""
    turn = (opposite - opposite % 3 + (opposite + 1) % 3).tolist()
    unseen, fans = set(range(len(turn))), 0
    while unseen:
        fans += 1
        side = turn[unseen.pop()]
        while side in unseen:
            unseen.remove(side)
            side = turn[side]
    return fans == len(solid.vertices) == len(np.unique(solid.triangles))


def _is_connected(sides: Indices, count: int) -> bool:
    reached, size = np.arange(count) == 0, 0
    while size < (size := int(reached.sum())):
        reached[sides[reached[sides[:, 0]], 1]] = True
    return size == count


def _has_thin_wall(points: Floats, triangles: Indices, planes: Planes) -> bool:
    """Whether a vertex lies on, or just above or below, a triangle that it is no corner of."""
    for block in row_blocks(len(triangles), len(points)):
        near = np.abs(planes.heights(points, block)) < MIN_WALL
        np.put_along_axis(near, triangles[block], False, axis=1)
        triangle, vertex = np.nonzero(near)
        if (planes.insets(points[vertex], triangle + block.start) >= -TOUCHING).any():
            return True
    return False

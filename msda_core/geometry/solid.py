"""A mesh as plain arrays, with the edges to draw kept apart from the faces' boundaries."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..array_types import Floats, Indices
from .triangles import opposite_sides, sides_of
from .vectors import cross, dot, lengths, unit

ROUNDING_SLACK = 3  # roundings: one for each of two points, and one for a plane that is fitted to such points


@dataclass(frozen=True, eq=False)
class Solid:
    """`vertices` (n, 3), drawn `edges` (m, 2), `faces`, and `triangles` (t, 3) as rendered.

    A facet is one face, or the coplanar faces around a hole; `facets` (t,) gives each triangle's.
    `source_ids` (n,) gives each vertex's index in the mesh that it was read from. `rounding` is the
    farthest that storing that mesh can have moved a vertex, as a share of the radius.
    """

    vertices: Floats
    edges: Indices
    faces: list[list[int]]
    triangles: Indices
    facets: Indices
    source_ids: Indices
    rounding: float = 0.0

    def with_vertices(self, vertices: Floats) -> "Solid":
        return replace(self, vertices=vertices)

    def fitted(self, radius: float) -> "Solid":
        """Centred on the origin, with its farthest vertex at `radius`."""
        return self.with_vertices((self.vertices - self.centre) * (radius / self.radius))

    def mirrored(self) -> "Solid":
        """The mirror image in x = 0, with its normals still outward."""
        return replace(
            self,
            vertices=self.vertices * [-1, 1, 1],
            faces=[face[:1] + face[:0:-1] for face in self.faces],
            triangles=self.triangles[:, ::-1],
        )

    @cached_property
    def centre(self) -> Floats:
        """The middle of the bounding box."""
        return (self.vertices.min(0) + self.vertices.max(0)) / 2

    @cached_property
    def radius(self) -> float:
        return float(lengths(self.vertices - self.centre).max())

    @property
    def slack(self) -> float:
        """How far rounding alone can part two points that should meet, as a share of the radius."""
        return ROUNDING_SLACK * self.rounding

    @cached_property
    def sides(self) -> Indices:
        return sides_of(self.triangles)

    @cached_property
    def opposite_sides(self) -> Indices:
        return opposite_sides(self.sides)

    @property
    def is_closed(self) -> bool:
        """Whether every side of a triangle has exactly one that runs back along it."""
        return len(self.sides) > 0 and bool((self.opposite_sides >= 0).all())

    @cached_property
    def area_vectors(self) -> Floats:
        """Each triangle's normal times its area, (t, 3)."""
        corners = self.vertices[self.triangles]
        return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2

    @cached_property
    def facet_normals(self) -> Floats:
        """For each triangle, the normal of its whole facet, as Blender's flat shading has it: (t, 3)."""
        sums = np.zeros((len(self.facets), 3))
        np.add.at(sums, self.facets, self.area_vectors)
        return unit(sums[self.facets])

    @cached_property
    def volume(self) -> float:
        return float((self.area_vectors * (self.vertices[self.triangles[:, 0]] - self.centre)).sum() / 3)

    @cached_property
    def compactness(self) -> float:
        """36 π V² / S³, which is 1 for a sphere and 0.52 for a cube."""
        area = float(lengths(self.area_vectors).sum())
        return 36 * np.pi * self.volume**2 / area**3 if area else 0.0

    @cached_property
    def creases(self) -> tuple[Indices, Floats]:
        """The pairs of facets that meet (k, 2), and the degrees between their normals (k,)."""
        paired = np.flatnonzero(self.opposite_sides > np.arange(len(self.sides)))
        pairs = np.stack([paired, self.opposite_sides[paired]], axis=1) // 3
        pairs = pairs[self.facets[pairs[:, 0]] != self.facets[pairs[:, 1]]]
        cosines = dot(self.facet_normals[pairs[:, 0]], self.facet_normals[pairs[:, 1]])
        return self.facets[pairs], np.degrees(np.arccos(np.clip(cosines, -1, 1)))

    def facet_corners(self, snap: float = 0) -> list[list[int]]:
        """The vertices of each facet. Facets that meet at under `snap` degrees count as one."""
        groups = np.arange(len(self.facets))
        pairs, angles = self.creases
        for first, second in pairs[angles < snap]:
            groups[groups == groups[first]] = groups[second]
        corners: dict[int, set[int]] = {}
        for facet, triangle in zip(groups[self.facets].tolist(), self.triangles.tolist(), strict=True):
            corners.setdefault(facet, set()).update(triangle)
        return [sorted(group) for group in corners.values()]


@dataclass(frozen=True, eq=False)
class SymmetryPlane:
    """The plane `normal` · p = `offset`, which takes vertex i to vertex `partners[i]`."""

    normal: Floats
    offset: float
    partners: Indices

    @property
    def plane(self) -> list[float]:
        return [*self.normal.tolist(), self.offset]

    def reflect(self, vectors: Floats) -> Floats:
        """Reflects directions, or points measured from somewhere on the plane."""
        return vectors - 2 * (vectors @ self.normal)[:, None] * self.normal

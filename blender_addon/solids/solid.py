"""A mesh as plain arrays, with the edges to draw kept apart from the faces' boundaries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import bmesh
import bpy
import numpy as np
from bmesh.types import BMesh

from msda_core.cues.vectors import cross, dot
from msda_core.errors import MsdaError
from msda_core.formats.drawing import Floats, Indices

from .facets import merged_topology, plain_topology
from .triangles import lengths, opposite_sides, sides_of, unit

MAX_VERTICES = 10_000  # exact visibility grows with about their square


@dataclass(frozen=True, eq=False)
class Solid:
    """`vertices` (n, 3), drawn `edges` (m, 2), `faces`, and `triangles` (t, 3) as rendered.

    A facet is one face, or the coplanar faces around a hole; `facets` (t,) gives each triangle's.
    `source_ids` (n,) gives each vertex's index in the mesh that it was read from.
    """

    vertices: Floats
    edges: Indices
    faces: list[list[int]]
    triangles: Indices
    facets: Indices
    source_ids: Indices

    @classmethod
    def from_bmesh(cls, mesh: BMesh, merge_coplanar: bool = True) -> "Solid":
        """With `merge_coplanar`, seams in flat surfaces go, and so do vertices that are no corners."""
        check_size(len(mesh.verts))
        mesh.verts.index_update()
        mesh.faces.index_update()
        mesh.normal_update()
        vertices = coordinates(mesh)
        if not np.isfinite(vertices).all():
            raise MsdaError("the mesh has a vertex whose position is not a number")
        if not mesh.edges or not np.ptp(vertices, axis=0).any():
            raise MsdaError("the mesh has no edges to draw")
        found = merged_topology(mesh) if merge_coplanar else plain_topology(mesh)
        edges = np.array(found.edges, dtype=np.int64).reshape(-1, 2)
        triangles = np.array(found.triangles, dtype=np.int64).reshape(-1, 3)
        used = np.zeros(len(vertices), dtype=bool)
        used[edges] = used[triangles] = True
        new_ids = np.cumsum(used) - 1
        lookup = new_ids.tolist()
        # Blender's order of edges differs from run to run.
        edges = np.sort(new_ids[edges], axis=1)
        return cls(
            vertices=vertices[used],
            edges=edges[np.lexsort(edges.T[::-1])],
            faces=[[lookup[corner] for corner in face] for face in found.faces],
            triangles=new_ids[triangles],
            facets=np.array(found.facets, dtype=np.int64),
            source_ids=np.flatnonzero(used),
        )

    @classmethod
    def from_mesh(cls, mesh: bpy.types.Mesh, merge_coplanar: bool = True) -> "Solid":
        check_size(len(mesh.vertices))
        with scratch_bmesh() as copy:
            copy.from_mesh(mesh)
            return cls.from_bmesh(copy, merge_coplanar)

    def to_mesh(self, mesh: bpy.types.Mesh) -> None:
        """Replaces the geometry of `mesh`."""
        mesh.clear_geometry()
        mesh.from_pydata(self.vertices.tolist(), self.edges.tolist(), self.faces)
        mesh.update()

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


def check_size(vertex_count: int) -> None:
    if vertex_count > MAX_VERTICES:
        raise MsdaError(
            f"the mesh has {vertex_count:,} vertices, and the limit is {MAX_VERTICES:,}: "
            "simplify it, for instance with a Decimate modifier"
        )


@contextmanager
def scratch_bmesh() -> Iterator[BMesh]:
    mesh = bmesh.new()
    try:
        yield mesh
    finally:
        mesh.free()


def coordinates(mesh: BMesh) -> Floats:
    return np.array([vertex.co[:] for vertex in mesh.verts], dtype=np.float64).reshape(-1, 3)


def move_vertices(mesh: BMesh, points: Floats) -> None:
    for vertex, point in zip(mesh.verts, points.tolist(), strict=True):
        vertex.co = point


def refill(mesh: BMesh, points: Floats, faces: Sequence[Sequence[int]]) -> None:
    """Replaces all that `mesh` holds."""
    mesh.clear()
    vertices = [mesh.verts.new(point) for point in points.tolist()]
    for face in faces:
        corners = [vertices[corner] for corner in face]
        if len(set(face)) == len(face) > 2 and not mesh.faces.get(corners):
            mesh.faces.new(corners)


def merge_coplanar_faces(mesh: BMesh) -> Solid:
    """Rebuilds `mesh` without seams, and returns it as a solid with the same order of vertices."""
    solid = Solid.from_bmesh(mesh)
    refill(mesh, solid.vertices, solid.faces)
    mesh.normal_update()
    return solid

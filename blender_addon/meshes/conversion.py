"""Between Blender's meshes and arrays."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bmesh
import bpy
import numpy as np
from bmesh.types import BMesh
from mathutils.bvhtree import BVHTree

from msda_core.array_types import Floats, Indices
from msda_core.errors import MsdaError
from msda_core.geometry.solid import Solid
from msda_core.geometry.vectors import lengths

from .facets import merged_topology, plain_topology
from .rounding import MAX_ROUNDING, rounding_of

MAX_MESH_VERTICES = 10_000  # exact visibility grows with about their square


def solid_from_bmesh(mesh: BMesh, merge_coplanar: bool = True, rounding: float = 0.0) -> Solid:
    """With `merge_coplanar`, seams in flat surfaces go, and so do vertices that are no corners.

    `rounding` is the farthest that storing the mesh can have moved a vertex.
    """
    check_size(len(mesh.verts))
    mesh.verts.index_update()
    mesh.faces.index_update()
    mesh.normal_update()
    vertices = coordinates(mesh)
    if not np.isfinite(vertices).all():
        raise MsdaError("the mesh has a vertex whose position is not a number")
    if not mesh.edges or not np.ptp(vertices, axis=0).any():
        raise MsdaError("the mesh has no edges to draw")
    radius = float(lengths(vertices - (vertices.min(0) + vertices.max(0)) / 2).max())
    rounding = min(rounding, MAX_ROUNDING * radius)
    found = merged_topology(mesh, rounding) if merge_coplanar else plain_topology(mesh)
    edges = np.array(found.edges, dtype=np.int64).reshape(-1, 2)
    triangles = np.array(found.triangles, dtype=np.int64).reshape(-1, 3)
    used = np.zeros(len(vertices), dtype=bool)
    used[edges] = used[triangles] = True
    new_ids = np.cumsum(used) - 1
    lookup = new_ids.tolist()
    # Blender's order of edges differs from run to run.
    edges = np.sort(new_ids[edges], axis=1)
    return Solid(
        vertices=vertices[used],
        edges=edges[np.lexsort(edges.T[::-1])],
        faces=[[lookup[corner] for corner in face] for face in found.faces],
        triangles=new_ids[triangles],
        facets=np.array(found.facets, dtype=np.int64),
        source_ids=np.flatnonzero(used),
        rounding=rounding / radius,
    )


def solid_from_stored(copy: BMesh, merge_coplanar: bool = True) -> Solid:
    """From a scratch `copy` of a scene's mesh, which may be rounded or far from its origin."""
    check_size(len(copy.verts))
    points = coordinates(copy)
    # Blender's normals lose their precision far from the origin.
    usable = len(points) and np.isfinite(points).all()
    if usable and np.abs(points[0]).max() > np.ptp(points, axis=0).max():
        move_vertices(copy, points - points[0])
    solid = solid_from_bmesh(copy, merge_coplanar, rounding_of(points))
    return solid.with_vertices(points[solid.source_ids])


def write_solid(mesh: bpy.types.Mesh, solid: Solid) -> None:
    """Replaces the geometry of `mesh`."""
    mesh.clear_geometry()
    mesh.from_pydata(solid.vertices.tolist(), solid.edges.tolist(), solid.faces)
    mesh.update()


def check_size(vertex_count: int) -> None:
    if vertex_count > MAX_MESH_VERTICES:
        raise MsdaError(
            f"the mesh has {vertex_count:,} vertices, and the limit is {MAX_MESH_VERTICES:,}: "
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
    solid = solid_from_bmesh(mesh)
    refill(mesh, solid.vertices, solid.faces)
    mesh.normal_update()
    return solid


def bvh_tree(points: Floats, triangles: Indices) -> Any:
    build: Any = BVHTree.FromPolygons  # its stub returns nothing
    return build(points.tolist(), triangles.tolist(), all_triangles=True)

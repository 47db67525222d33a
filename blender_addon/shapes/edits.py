"""Operations that stretch a mesh or add detail to it."""

from dataclasses import dataclass
from random import Random

import bmesh
import numpy as np
from bmesh.types import BMesh
from mathutils import Vector

from msda_core.geometry.deforming import flattened
from msda_core.geometry.validity import faintest_crease
from msda_core.settings import setting

from ..meshes.conversion import (
    check_size,
    coordinates,
    merge_coplanar_faces,
    move_vertices,
    refill,
    solid_from_bmesh,
)
from .operation import AXES, SAME_PLACE, Operation, ShapeError, axis_setting, everything, seed_setting

ON_THE_PLANE = 0.01  # of a face's perimeter: one that is centred this near the middle is on both sides
FLATTEN_PASSES = 4  # flattening can leave new faint creases, but fewer each time


@dataclass(frozen=True)
class Scale(Operation):
    """Stretches the mesh along each axis."""

    name = "scale"
    x: float = setting(1.0, "Factor along x", 0.001, 1000)
    y: float = setting(1.0, "Factor along y", 0.001, 1000)
    z: float = setting(1.0, "Factor along z", 0.001, 1000)

    def edit(self, mesh: BMesh) -> None:
        move_vertices(mesh, coordinates(mesh) * [self.x, self.y, self.z])


@dataclass(frozen=True)
class Taper(Operation):
    """Narrows the mesh toward one end, by a projective map, so planar faces stay planar."""

    name = "taper"
    axis: str = axis_setting("z", "The axis along which it narrows")
    amount: float = setting(0.2, "Above 0 narrows the positive end, below 0 the other", -0.9, 0.9)

    def edit(self, mesh: BMesh) -> None:
        points = coordinates(mesh)
        along = points[:, AXES.index(self.axis), None]
        move_vertices(mesh, points / (1 + self.amount * along / (np.abs(along).max() or 1)))


@dataclass(frozen=True)
class Shear(Operation):
    """Leans the mesh. Planar faces stay planar."""

    name = "shear"
    axis: str = axis_setting("y", "The axis along which vertices move")
    by: str = axis_setting("z", "The axis that sets how far")
    amount: float = setting(0.2, "The slope", -10, 10)

    def edit(self, mesh: BMesh) -> None:
        points = coordinates(mesh)
        points[:, AXES.index(self.axis)] += self.amount * points[:, AXES.index(self.by)]
        move_vertices(mesh, points)


@dataclass(frozen=True)
class Subdivide(Operation):
    """Adds rings of edges. They are drawn only once a later operation bends them."""

    name = "subdivide"
    cuts: int = setting(1, "How many rings", 1, 20)
    axis: str = setting("all", "The axis that the rings go round, or all edges", choices=(*AXES, "all"))

    def edit(self, mesh: BMesh) -> None:
        check_size(len(mesh.verts) * (self.cuts + 1) ** (1 + (self.axis == "all")))
        if self.axis == "all":
            bmesh.ops.subdivide_edges(mesh, edges=list(mesh.edges), cuts=self.cuts, use_grid_fill=True)
            return
        normal = np.eye(3)[AXES.index(self.axis)]
        along = coordinates(mesh) @ normal
        for level in np.linspace(along.min(), along.max(), self.cuts + 2)[1:-1]:
            bmesh.ops.bisect_plane(
                mesh,
                geom=everything(mesh),
                dist=SAME_PLACE * np.ptp(along),
                plane_co=(normal * level).tolist(),
                plane_no=normal.tolist(),
            )


@dataclass(frozen=True)
class Extrude(Operation):
    """Pulls a limb out of a random face, or pushes a hollow into it. Larger faces are likelier."""

    name = "extrude"
    length: float = setting(1.0, "How far, as a share of the face's width; below 0 goes in", -10, 10)
    taper: float = setting(1.0, "Size of the far end against the near one", 0.05, 5)
    inset: float = setting(0.0, "Share of the face that stays as a rim", 0, 0.9)
    lean: float = setting(0.0, "Sideways shift of the far end, as a share of the length", 0, 5)
    side: str = setting(
        "any", "Choose among faces on this side", choices=("any", "-x", "+x", "-y", "+y", "-z", "+z")
    )
    seed: int = seed_setting()

    def edit(self, mesh: BMesh) -> None:
        random = Random(self.seed)
        mesh.normal_update()
        faces = [face for face in mesh.faces if face.calc_area() > 0]
        if self.side != "any":
            axis, sign = AXES.index(self.side[1]), float(self.side[0] + "1")
            faces = [
                f for f in faces if sign * f.calc_center_median()[axis] > -ON_THE_PLANE * f.calc_perimeter()
            ]
        if not faces:
            raise ShapeError("extrude finds no face")
        (face,) = random.choices(faces, [face.calc_area() for face in faces])
        normal = face.normal.copy()
        heading = Vector([random.gauss(0, 1) for _ in range(3)])
        slant = (heading - heading.project(normal)).normalized()
        reach = (normal + slant * self.lean) * (self.length * face.calc_area() ** 0.5)
        rim = [(1 - self.inset, Vector((0, 0, 0)))] if self.inset else []
        for scale, shift in [*rim, (self.taper, reach)]:
            (face,) = bmesh.ops.extrude_discrete_faces(mesh, faces=[face])["faces"]
            centre = face.calc_center_median()
            for vertex in face.verts:
                vertex.co = centre + (vertex.co - centre) * scale + shift


@dataclass(frozen=True)
class Bevel(Operation):
    """Replaces edges or corners with flat faces."""

    name = "bevel"
    width: float = setting(0.2, "As a share of the shortest edge that it touches", 0.01, 0.49)
    corners: bool = setting(False, "Cut corners instead of edges")
    share: float = setting(1.0, "The share of them that is cut, chosen at random", 0, 1)
    seed: int = seed_setting()

    def edit(self, mesh: BMesh) -> None:
        solid = merge_coplanar_faces(mesh)
        vertices = list(mesh.verts)
        groups = [[i] for i in range(len(vertices))] if self.corners else solid.edges.tolist()
        groups = Random(self.seed).sample(groups, max(1, round(self.share * len(groups))))
        touched = [vertices[i] for i in sorted({i for group in groups for i in group})]
        edges = [] if self.corners else [mesh.edges.get([vertices[a], vertices[b]]) for a, b in groups]
        shortest = min((edge.calc_length() for vertex in touched for edge in vertex.link_edges), default=0)
        bmesh.ops.bevel(
            mesh,
            geom=[*touched, *filter(None, edges)],  # type: ignore[arg-type]
            offset=self.width * shortest,
            segments=1,
            profile=0.5,
            affect="VERTICES" if self.corners else "EDGES",
            loop_slide=True,
        )
        _put_in_order(mesh)


def _put_in_order(mesh: BMesh) -> None:
    """Blender's bevel orders its result by memory address, which would make every later step unrepeatable."""
    mesh.verts.index_update()
    points = coordinates(mesh)
    order = np.lexsort(points.T)
    ranks = np.argsort(order).tolist()
    faces = [[ranks[vertex.index] for vertex in face.verts] for face in mesh.faces]
    starts = [face.index(min(face)) for face in faces]
    refill(mesh, points[order], sorted(f[i:] + f[:i] for f, i in zip(faces, starts, strict=True)))


@dataclass(frozen=True)
class Flatten(Operation):
    """Makes every face planar by the smallest movement, which keeps every mirror plane."""

    name = "flatten"
    snap: float = setting(0.0, "Faces that meet at fewer degrees than this become one", 0, 60)

    def edit(self, mesh: BMesh) -> None:
        solid = solid_from_bmesh(mesh)
        for _ in range(FLATTEN_PASSES):
            refill(mesh, flattened(solid.vertices, solid.facet_corners(self.snap)), solid.faces)
            if not self.snap or faintest_crease(solid := solid_from_bmesh(mesh)) >= self.snap:
                break


@dataclass(frozen=True)
class Merge(Operation):
    """Joins coplanar faces, and drops the vertices that are no corners."""

    name = "merge"
    distance: float = setting(0.0, "First weld the vertices that are this near each other", 0, 1000)

    def edit(self, mesh: BMesh) -> None:
        bmesh.ops.remove_doubles(mesh, verts=list(mesh.verts), dist=self.distance)
        merge_coplanar_faces(mesh)

"""Convex solids: random hulls, regular ones, and the operations that turn one into another."""

import math
from dataclasses import dataclass
from itertools import product
from random import Random

import bmesh
import numpy as np
from bmesh.types import BMesh

from msda_core.array_types import Floats
from msda_core.geometry.solid import Solid
from msda_core.geometry.vectors import dot, lengths, unit
from msda_core.settings import setting

from ..meshes.conversion import merge_coplanar_faces, refill, solid_from_bmesh
from .operation import SAME_PLACE, BaseShape, Operation, ShapeError, seed_setting
from .prisms import CUBE_CORNERS, level, regular_polygon

GOLDEN = (1 + math.sqrt(5)) / 2
PLATONIC = ("tetrahedron", "cube", "octahedron", "dodecahedron", "icosahedron")
CORNER_SPACING = 1.9  # over √corners: half of the densest spacing on a sphere, so that no face is a sliver
DRAWS_A_CORNER = 20  # at that spacing most draws find room
MIN_CORNER_RADIUS = 0.88  # uneven enough to look irregular, while most points stay on the hull
MIN_RISE = 0.1  # of an edge; a lower roof would look flat
MIN_FACE_REACH = 1e-3  # of the radius; a face nearer to the centre would put its dual corner at infinity


def wrap(mesh: BMesh, points: Floats) -> Solid:
    """Replaces the mesh with the convex hull of `points`."""
    refill(mesh, points, [])
    bmesh.ops.remove_doubles(mesh, verts=list(mesh.verts), dist=SAME_PLACE * np.ptp(points, axis=0).max())
    bmesh.ops.convex_hull(mesh, input=list(mesh.verts))
    if len(mesh.faces) < 4:
        raise ShapeError("the hull is flat")
    bmesh.ops.recalc_face_normals(mesh, faces=list(mesh.faces))
    return merge_coplanar_faces(mesh)


@dataclass(frozen=True)
class Hull(BaseShape):
    """The convex hull of random points near the unit sphere."""

    name = "hull"
    points: int = setting(12, "About how many corners", 4, 200)
    mirrors: int = setting(1, "Mirror planes: across x, then y, then z", 0, 3)
    seed: int = seed_setting()

    def edit(self, mesh: BMesh) -> None:
        random = Random(self.seed)
        spacing = CORNER_SPACING / math.sqrt(self.points)
        images = np.array(list(product(*[(1, -1) if axis < self.mirrors else (1,) for axis in range(3)])))
        chosen = np.empty((0, 3))
        for _ in range(DRAWS_A_CORNER * self.points):
            point = unit(np.array([random.gauss(0, 1) for _ in range(3)]))
            point[: self.mirrors] *= np.abs(point[: self.mirrors]) > spacing / 2
            if point.any() and lengths(chosen - point).min(initial=2) > spacing:
                orbit = np.unique(unit(point) * random.uniform(MIN_CORNER_RADIUS, 1) * images + 0.0, axis=0)
                chosen = np.concatenate([chosen, orbit])
            if len(chosen) >= self.points:
                break
        wrap(mesh, chosen)


@dataclass(frozen=True)
class Platonic(BaseShape):
    """One of the five regular solids."""

    name = "platonic"
    kind: str = setting("cube", "Which one", choices=PLATONIC)

    def edit(self, mesh: BMesh) -> None:
        def cycled(y: float, z: float) -> Floats:
            corners = np.array(list(product((0,), (y, -y), (z, -z))))
            return np.concatenate([np.roll(corners, shift, axis=1) for shift in range(3)])

        corners = {
            "tetrahedron": np.array(
                [[1, 0, -(0.5**0.5)], [-1, 0, -(0.5**0.5)], [0, 1, 0.5**0.5], [0, -1, 0.5**0.5]]
            ),
            "cube": CUBE_CORNERS,
            "octahedron": cycled(0, 1),
            "dodecahedron": np.concatenate([CUBE_CORNERS, cycled(1 / GOLDEN, GOLDEN)]),
            "icosahedron": cycled(1, GOLDEN),
        }
        wrap(mesh, unit(corners[self.kind]))


ENDS = ("flat", "pyramid", "cupola")


@dataclass(frozen=True)
class Drum(BaseShape):
    """A prism or antiprism of regular faces, with a pyramid or a cupola on either end."""

    name = "drum"
    sides: int = setting(6, "Corners of the ring; a cupola doubles an odd number, and 4", 3, 32)
    body: str = setting("prism", "What lies between the ends", choices=("none", "prism", "antiprism"))
    top: str = setting("flat", "The upper end", choices=ENDS)
    bottom: str = setting("flat", "The lower end", choices=ENDS)
    turned: bool = setting(False, "Turn a lower cupola by one side")

    def edit(self, mesh: BMesh) -> None:
        sides = self.sides
        if "cupola" in (self.top, self.bottom) and (sides % 2 or sides == 4):
            sides *= 2
        radius = _circumradius(sides)
        twist = 0.5 * (self.body == "antiprism")
        slip = 2 * radius * math.sin(math.pi * twist / sides)
        height = 0 if self.body == "none" else math.sqrt(1 - slip**2)
        rings = []
        for end, sign, turn in ((self.top, 1, 0.5), (self.bottom, -1, 0.5 + twist + self.turned)):
            ring = regular_polygon(sides, turn) * radius
            rings.append(level(ring, sign * height / 2))
            if end != "flat":
                lid = np.zeros((1, 2))
                if end == "cupola":
                    lid = regular_polygon(sides // 2, (turn + 0.5) / 2) * _circumradius(sides // 2)
                # Edges of length 1 where they can meet, and a low roof where they cannot.
                rise = 1 - dot(ring - lid[0], ring - lid[0]).min()
                rings.append(
                    level(lid, sign * (height / 2 + (math.sqrt(rise) if rise > MIN_RISE**2 else radius / 2)))
                )
        wrap(mesh, np.concatenate(rings) / radius)


def _circumradius(sides: int) -> float:
    return 0.5 / math.sin(math.pi / sides)


@dataclass(frozen=True)
class Truncate(Operation):
    """Cuts off every corner of a convex solid."""

    name = "truncate"
    depth: float = setting(1 / 3, "Share of each edge that goes at either end; 0.5 rectifies", 0.05, 0.5)

    def edit(self, mesh: BMesh) -> None:
        solid = solid_from_bmesh(mesh)
        ends = solid.vertices[solid.edges]
        wrap(mesh, (ends + self.depth * (ends[:, ::-1] - ends)).reshape(-1, 3))


@dataclass(frozen=True)
class Dual(Operation):
    """Swaps the faces and the corners of a convex solid."""

    name = "dual"

    def edit(self, mesh: BMesh) -> None:
        solid = solid_from_bmesh(mesh)
        first = np.unique(solid.facets, return_index=True)[1]
        normals = solid.facet_normals[first]
        reach = dot(normals, solid.vertices[solid.triangles[first, 0]] - solid.vertices.mean(0))
        if len(reach) < 4 or reach.min() <= MIN_FACE_REACH * solid.radius:
            raise ShapeError("dual needs a convex solid")
        wrap(mesh, normals * (solid.radius * reach.min() / reach)[:, None])


@dataclass(frozen=True)
class Cap(Operation):
    """Raises a pyramid on faces."""

    name = "cap"
    faces: int = setting(0, "How many, from those with the most corners; 0 caps all of those", 0, 1000)
    height: float = setting(0.5, "As a share of the face's mean side", 0.01, 10)
    seed: int = seed_setting()

    def edit(self, mesh: BMesh) -> None:
        merge_coplanar_faces(mesh)
        most = max((len(face.verts) for face in mesh.faces), default=0)
        faces = [face for face in mesh.faces if len(face.verts) == most]
        for face in Random(self.seed).sample(faces, min(self.faces or len(faces), len(faces))):
            rise = self.height * face.calc_perimeter() / most
            bmesh.ops.poke(mesh, faces=[face], offset=rise, center_mode="MEAN")

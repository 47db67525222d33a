"""The paper's operations (randomize, mirror, smooth, symmetrize), and graded asymmetry."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import bmesh
import numpy as np
from bmesh.types import BMesh
from mathutils import Matrix

from msda_core.geometry.deforming import flattened, smooth_shifts, symmetric_part
from msda_core.geometry.validity import has_planar_faces
from msda_core.geometry.vectors import rms
from msda_core.settings import setting

from ..meshes.conversion import coordinates, merge_coplanar_faces, move_vertices
from ..meshes.symmetry import find_mirrors
from .operation import AXES, Operation, ShapeError, axis_setting, everything, seed_setting

RESCALINGS = 4  # flattening takes back part of a shift, so it is scaled up again until it settles


@dataclass(frozen=True)
class Randomize(Operation):
    """Moves each vertex in a random direction, exactly as Blender's Randomize does with that seed."""

    name = "randomize"
    offset: float = setting(0.1, "The farthest that a vertex moves", 0, 1000)
    times: int = setting(1, "How often the same displacement is added", 1, 1000)
    uniform: float = setting(0.0, "At 1, every vertex moves by the whole offset", 0, 1)
    seed: int = seed_setting()

    def edit(self, mesh: BMesh) -> None:
        draws, shifts = _drand48(self.seed), []
        for _ in mesh.verts:
            length = self.offset * (self.uniform + (1 - self.uniform) * next(draws))
            z, angle = 2 * next(draws) - 1, math.tau * next(draws)
            ring = math.sqrt(1 - z * z)
            shifts.append([length * ring * math.cos(angle), length * ring * math.sin(angle), length * z])
        move_vertices(mesh, coordinates(mesh) + self.times * np.array(shifts))


def _drand48(seed: int) -> Iterator[float]:
    """POSIX's generator, which is Blender's too. Its own operator would need a scene and Edit Mode."""
    state = seed << 16 | 0x330E
    while True:
        state = (0x5DEECE66D * state + 0xB) % 2**48
        yield (state >> 17) / 2**31


@dataclass(frozen=True)
class Mirror(Operation):
    """Adds the mesh's mirror image."""

    name = "mirror"
    axis: str = axis_setting("x", "The axis that the plane lies across")
    position: float = setting(0.0, "Where the plane crosses that axis")
    merge: float = setting(0.001, "Vertices this near the plane join their images", 0, 1000)
    fuse: bool = setting(False, "Cut off what lies past the plane and join both halves into one solid")

    def edit(self, mesh: BMesh) -> None:
        axis = AXES.index(self.axis)
        place = [self.position * (i == axis) for i in range(3)]
        if self.fuse:
            side = "-" if coordinates(mesh)[:, axis].mean() <= self.position else "+"
            Symmetrize(side + self.axis, self.merge).apply(mesh, place)
            return
        letter: Any = self.axis.upper()
        to_plane = Matrix.Translation(place).inverted()
        bmesh.ops.mirror(mesh, geom=everything(mesh), matrix=to_plane, merge_dist=self.merge, axis=letter)


@dataclass(frozen=True)
class Smooth(Operation):
    """Moves vertices toward their neighbours."""

    name = "smooth"
    factor: float = setting(0.5, "How far they move", 0, 1)
    first: int = setting(0, "Move only this many, the oldest; 0 moves all", 0)

    def edit(self, mesh: BMesh) -> None:
        chosen = list(mesh.verts)[: self.first or None]
        bmesh.ops.smooth_vert(
            mesh, verts=chosen, factor=self.factor, use_axis_x=True, use_axis_y=True, use_axis_z=True
        )


@dataclass(frozen=True)
class Symmetrize(Operation):
    """Replaces one half of the mesh with the mirror image of the other."""

    name = "symmetrize"
    keep: str = setting("-x", "The half that stays", choices=("-x", "+x", "-y", "+y", "-z", "+z"))
    merge: float = setting(0.0001, "Vertices this near the plane count as on it", 0, 1000)

    def edit(self, mesh: BMesh) -> None:
        direction: Any = self.keep.upper().lstrip("+")
        bmesh.ops.symmetrize(mesh, input=everything(mesh), direction=direction, dist=self.merge)


@dataclass(frozen=True)
class Asymmetrize(Operation):
    """Bends a symmetric solid out of its symmetry. Planar faces stay planar."""

    name = "asymmetrize"
    amount: float = setting(0.1, "RMS shift of the vertices, as a share of the radius", 0, 1)
    seed: int = seed_setting()

    def edit(self, mesh: BMesh) -> None:
        solid = merge_coplanar_faces(mesh)
        mirrors = find_mirrors(solid)
        if not mirrors:
            raise ShapeError("asymmetrize needs a symmetric mesh")
        shifts = smooth_shifts(solid.vertices, Random(self.seed))
        shifts -= symmetric_part(shifts, mirrors[:1])
        # A shift or a turn of the whole would use up the amount and leave the shape symmetric.
        centred = solid.vertices - solid.vertices.mean(0)
        motions = [*(np.tile(axis, len(centred)) for axis in np.eye(3))]
        motions += [np.cross(axis, centred).ravel() for axis in np.eye(3)]
        rigid = np.linalg.qr(np.stack(motions, axis=1))[0]
        shifts -= (rigid @ (shifts.ravel() @ rigid)).reshape(-1, 3)
        facets = solid.facet_corners() if has_planar_faces(solid) else []
        for _ in range(RESCALINGS if self.amount else 0):
            shifts *= self.amount * solid.radius / rms(shifts)
            shifts = flattened(solid.vertices + shifts, facets) - solid.vertices
            move_vertices(mesh, solid.vertices + shifts)

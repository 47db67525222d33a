"""What all operations share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import bmesh
from bmesh.types import BMesh
from mathutils import Vector

from msda_core.errors import MsdaError
from msda_core.settings import setting

from ..meshes.conversion import check_size

AXES = ("x", "y", "z")
MAX_SEED = 2**31 - 1  # the largest that a Blender property holds
SAME_PLACE = 1e-5  # of a mesh's size: about a hundred times the rounding of Blender's single precision


class ShapeError(MsdaError):
    """An operation cannot be done on this mesh. A preset draws its object again."""


@dataclass(frozen=True)
class Operation:
    """One edit of a mesh. The fields are its parameters, and the same ones always give the same result."""

    name: ClassVar[str]
    is_base: ClassVar[bool] = False

    def apply(self, mesh: BMesh, pivot: Sequence[float] = (0, 0, 0)) -> None:
        """Edits `mesh` in place, with `pivot` as the origin of its axes."""
        if not self.is_base and not mesh.verts:
            raise ShapeError(f"{self.name} has no mesh to work on")
        check_size(len(mesh.verts))
        if any(pivot):
            bmesh.ops.translate(mesh, verts=list(mesh.verts), vec=-Vector(pivot))
        try:
            self.edit(mesh)
        finally:
            if any(pivot):
                bmesh.ops.translate(mesh, verts=list(mesh.verts), vec=Vector(pivot))

    def edit(self, mesh: BMesh) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class BaseShape(Operation):
    """Replaces the mesh. Shapes stand along z, and the symmetric ones have x = 0 as a mirror plane."""

    is_base: ClassVar[bool] = True


def seed_setting() -> int:
    return setting(0, "Fixes the random choices; a preset draws one for each object", 0, MAX_SEED)


def axis_setting(default: str, help: str) -> str:
    return setting(default, help, choices=AXES)


def everything(mesh: BMesh) -> list[Any]:
    return [*mesh.verts, *mesh.edges, *mesh.faces]

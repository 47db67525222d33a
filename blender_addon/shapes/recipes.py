"""A recipe is a list of steps, and a step is an operation whose parameters may be left to chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, cast

import bmesh
from bmesh.types import BMesh

from msda_core.errors import MsdaError
from msda_core.geometry.solid import Solid
from msda_core.settings import Setting, by_known_names, known_name, ordered_range, settings_of

from ..meshes.conversion import scratch_bmesh, solid_from_bmesh
from ..meshes.facets import is_flat
from .assemblies import Arms, Furniture, JoinedBoxes
from .convex import Cap, Drum, Dual, Hull, Platonic, Truncate
from .cutting import Notch
from .edits import Bevel, Extrude, Flatten, Merge, Scale, Shear, Subdivide, Taper
from .operation import MAX_SEED, Operation, ShapeError
from .prisms import Box, Prism
from .symmetry_edits import Asymmetrize, Mirror, Randomize, Smooth, Symmetrize

_BASES = (Box, Prism, Hull, Platonic, Drum, JoinedBoxes, Arms, Furniture)
_SYMMETRY = (Randomize, Mirror, Smooth, Symmetrize, Asymmetrize)
_EDITS = (Scale, Taper, Shear, Subdivide, Extrude, Notch, Bevel, Truncate, Dual, Cap, Flatten, Merge)
OPERATIONS: Mapping[str, type[Operation]] = {kind.name: kind for kind in (*_BASES, *_SYMMETRY, *_EDITS)}
STEP_PARAMETERS = {
    "chance": Setting("chance", float, 1.0, "The chance that the step is taken", 0, 1),
    "repeat": Setting("repeat", int, 1, "How often it is taken, with fresh draws each time", 0, 50),
}


@dataclass(frozen=True)
class Step:
    """`values` holds parameters, and `chance` and `repeat`.

    A tuple is drawn from: it is the range of a number, or the choices of a word or a switch.
    """

    op: str
    values: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_table(cls, table: Any, place: str) -> "Step":
        if not isinstance(table, Mapping) or not isinstance(table.get("op"), str):
            raise MsdaError(f'{place} must name its operation, as in {{ op = "box" }}')
        op = known_name(table["op"], OPERATIONS, f"{place}.op")
        expected = {**settings_of(OPERATIONS[op]), **STEP_PARAMETERS}
        given = by_known_names(
            {key: value for key, value in table.items() if key != "op"}, expected, f"{place} ({op})"
        )
        return cls(op, {key: _drawable(expected[key], v, f"{place}.{key}") for key, v in given.items()})

    def to_table(self) -> dict[str, Any]:
        return {"op": self.op} | {k: list(v) if isinstance(v, tuple) else v for k, v in self.values.items()}

    def draw(self, random: Random) -> list[Operation]:
        kind = OPERATIONS[self.op]
        if random.random() >= _drawn(self.values.get("chance", 1.0), random):
            return []
        values = {"seed": (0, MAX_SEED), **self.values}
        return [
            kind(**{name: _drawn(values[name], random) for name in settings_of(kind) if name in values})
            for _ in range(_drawn(self.values.get("repeat", 1), random))
        ]


def _drawable(setting: Setting, value: Any, place: str) -> Any:
    if not isinstance(value, list | tuple):
        return setting.checked(value, place)
    items = [setting.checked(item, place) for item in value]
    if setting.kind in (str, bool) and items:
        return tuple(items)
    if len(items) != 2:
        raise MsdaError(f"{place} must be one value or a range [low, high], not {value!r}")
    return ordered_range(items, place)


def _drawn(value: Any, random: Random) -> Any:
    if not isinstance(value, tuple):
        return value
    if isinstance(value[0], str | bool):
        return random.choice(value)
    return random.randint(*value) if isinstance(value[0], int) else random.uniform(*value)


def draw_operations(recipe: Sequence[Step], random: Random) -> list[Operation]:
    return [operation for step in recipe for operation in step.draw(random)]


def as_step(operation: Operation) -> Step:
    """The step that always gives this operation."""
    return Step(operation.name, dict(vars(operation)))


def build_solid(operations: Sequence[Operation], raw: bool = False) -> Solid:
    """Runs the operations on an empty mesh. `raw` keeps the mesh just as they leave it, seams and all."""
    with scratch_bmesh() as mesh:
        for operation in operations:
            operation.apply(mesh)
        if not mesh.faces:
            raise ShapeError("the recipe leaves no faces")
        if not raw:
            _fold_warped_faces(mesh)
            bmesh.ops.recalc_face_normals(mesh, faces=list(mesh.faces))
        return solid_from_bmesh(mesh, merge_coplanar=not raw)


def _fold_warped_faces(mesh: BMesh) -> None:
    """Makes mirrored faces fold alike. Blender folds a quad from its first corner, whichever that is."""
    mesh.normal_update()
    for face in [face for face in mesh.faces if not is_flat(face)]:
        corners = list(face.verts)
        if len(corners) > 4:
            bmesh.ops.triangulate(mesh, faces=[face])
            continue
        a, b, c, d = (cast(Any, corner.co) for corner in corners)
        folds_back = [
            (q - p).cross(r - p).dot((r - p).cross(s - p)) <= 0 for p, q, r, s in ((a, b, c, d), (b, c, d, a))
        ]
        if (folds_back[0], (a - c).length) > (folds_back[1], (b - d).length):
            mesh.faces.remove(face)
            mesh.faces.new(corners[1:] + corners[:1])

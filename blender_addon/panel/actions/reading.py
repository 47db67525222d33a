"""An object as it stands in the scene, with its modifiers and unfinished edits, as a stimulus."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import bmesh
import numpy as np

from msda_core.errors import MsdaError
from msda_core.formats.drawing import Floats

from ...presets.schema import Preset
from ...sets.stimulus import Stimulus
from ...settings import parse
from ...solids.solid import Solid, check_size
from ...viewing.visibility import Occluder
from .stage import STIMULUS, role

REMEMBERED = 8  # shapes, so that turning an object does not read its mesh again


@dataclass(frozen=True, eq=False)
class Shape:
    key: str
    stimulus: Stimulus
    is_stretched: bool

    @cached_property
    def occluder(self) -> Occluder:
        return Occluder(self.stimulus.solid)


_shapes: dict[str, Shape] = {}


def digest(*parts: Any) -> str:
    content = (part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode() for part in parts)
    return hashlib.sha256(b"|".join(content)).hexdigest()[:16]


def fingerprint(mesh: Any) -> str:
    arrays = []
    for items, name, width, kind in (
        (mesh.vertices, "co", 3, np.float32),
        (mesh.edges, "vertices", 2, np.int32),
        (mesh.loops, "vertex_index", 1, np.int32),
    ):
        arrays.append(np.empty(len(items) * width, dtype=kind))
        items.foreach_get(name, arrays[-1])
    return digest(*arrays)


def preset_of(item: Any) -> Preset | None:
    """A stimulus carries its whole preset, so its .blend needs no other file."""
    return parsed_preset(item.msda.preset) if role(item) == STIMULUS else None


@lru_cache(maxsize=REMEMBERED)
def parsed_preset(text: str) -> Preset:
    return parse(Preset, json.loads(text), "preset")


def evaluated(context: Any, item: Any) -> Any:
    """As last evaluated. This starts no evaluation, so it is safe while drawing and in handlers."""
    return item.evaluated_get(context.view_layer.depsgraph)


def vertex_count(context: Any, item: Any) -> int:
    """Without copying the mesh, which may be huge."""
    if item.data.is_editmode and not item.modifiers:
        return len(bmesh.from_edit_mesh(item.data).verts)
    return len(evaluated(context, item).data.vertices)


def shape_of(context: Any, item: Any) -> tuple[Shape, Floats]:
    """The shape, and its place in the world. Uneven or negative scale counts as part of the shape."""
    check_size(vertex_count(context, item))
    current, preset = evaluated(context, item), preset_of(item)
    raw, to_world = bool(preset and preset.raw), np.array(current.matrix_world, dtype=np.float64)
    stretch = _stretch(to_world[:3, :3])
    mesh = current.to_mesh()
    try:
        key = digest(fingerprint(mesh), raw, stretch)
        if key not in _shapes:
            solid = Solid.from_mesh(mesh, merge_coplanar=not raw)
            if np.linalg.det(stretch) < 0:
                solid = solid.mirrored().with_vertices(solid.vertices)
            if len(_shapes) >= REMEMBERED:
                del _shapes[next(iter(_shapes))]
            stimulus = Stimulus("", solid.with_vertices(solid.vertices @ stretch.T), raw=raw)
            _shapes[key] = Shape(key, stimulus, bool((stretch != np.eye(3)).any()))
    finally:
        current.to_mesh_clear()
    to_world[:3, :3] = to_world[:3, :3] @ np.linalg.inv(stretch)
    return _shapes[key], to_world


def _stretch(matrix: Floats) -> Floats:
    """What is left of a (3, 3) transform without its turn and its even scale."""
    sizes, axes = np.linalg.svd(np.nan_to_num(matrix))[1:]
    if sizes[-1] <= 1e-6 * sizes[0]:
        raise MsdaError("the object is scaled to nothing")
    stretch = axes.T @ np.diag(sizes / sizes[1]) @ axes
    # Rounded, so that the noise in a turning object's matrix leaves it the same shape.
    stretch = np.eye(3) if sizes[0] / sizes[-1] < 1 + 1e-5 else stretch.round(6)
    return stretch * [[np.sign(np.linalg.det(matrix))], [1], [1]] + 0.0

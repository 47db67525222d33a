"""An object as it stands in the scene, with its modifiers and unfinished edits, as a stimulus."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import bmesh
import numpy as np

from msda_core.array_types import Floats
from msda_core.errors import MsdaError
from msda_core.settings import parse_settings

from ...meshes.conversion import check_size, solid_from_mesh
from ...presets.schema import Preset
from ...sets.stimulus import Stimulus
from ...viewing.visibility import Occluder
from .stage import STIMULUS, role

REMEMBERED = 8  # shapes, so that turning an object does not read its mesh again


@dataclass(frozen=True, eq=False)
class SceneShape:
    """`stretch` (3, 3) is the part of the object's transform that has gone into the solid."""

    stimulus: Stimulus
    stretch: Floats

    @property
    def is_stretched(self) -> bool:
        return bool((self.stretch != np.eye(3)).any())

    def placement(self, to_world: Floats) -> Floats:
        """The rest of the object's transform."""
        rest = to_world.copy()
        rest[:3, :3] = to_world[:3, :3] @ np.linalg.inv(self.stretch)
        return rest

    @cached_property
    def occluder(self) -> Occluder:
        return Occluder(self.stimulus.solid)


_shapes: dict[str, SceneShape] = {}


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
    return parse_settings(Preset, json.loads(text), "preset")


def evaluated(context: Any, item: Any) -> Any:
    """As last evaluated. This starts no evaluation, so it is safe while drawing and in handlers."""
    return item.evaluated_get(context.view_layer.depsgraph)


def vertex_count(context: Any, item: Any) -> int:
    """Without copying the mesh, which may be huge."""
    mesh = item.data
    edited = len(bmesh.from_edit_mesh(mesh).verts) if mesh.is_editmode else 0
    return edited if edited and not item.modifiers else len(evaluated(context, item).data.vertices) or edited


def shape_key(context: Any, item: Any) -> str:
    """Changes whenever the shape does, and costs far less than reading it."""
    check_size(vertex_count(context, item))
    with _final_mesh(context, item) as mesh:
        return digest(fingerprint(mesh), _is_raw(item), _stretch(world_matrix(context, item)))


def is_read(context: Any, item: Any) -> bool:
    return shape_key(context, item) in _shapes


def shape_of(context: Any, item: Any) -> SceneShape:
    """Uneven or negative scale counts as part of the shape."""
    key = shape_key(context, item)
    if key not in _shapes:
        raw, stretch = _is_raw(item), _stretch(world_matrix(context, item))
        with _final_mesh(context, item) as mesh:
            solid = solid_from_mesh(mesh, merge_coplanar=not raw)
        facing = solid.mirrored() if np.linalg.det(stretch) < 0 else solid
        if len(_shapes) >= REMEMBERED:
            del _shapes[next(iter(_shapes))]
        _shapes[key] = SceneShape(
            Stimulus("", facing.with_vertices(solid.vertices @ stretch.T), raw=raw), stretch
        )
    return _shapes[key]


def world_matrix(context: Any, item: Any) -> Floats:
    current = evaluated(context, item)
    if (
        item.hide_viewport or not current.is_evaluated
    ):  # Blender then keeps neither its place nor its modifiers
        raise MsdaError(
            f"{item.name} is disabled in viewports: enable it, and its collection, in the Outliner"
        )
    return np.array(current.matrix_world, dtype=np.float64)


def _is_raw(item: Any) -> bool:
    preset = preset_of(item)
    return bool(preset and preset.raw)


@contextmanager
def _final_mesh(context: Any, item: Any) -> Iterator[Any]:
    current = evaluated(context, item)
    try:
        yield current.to_mesh()
    finally:
        current.to_mesh_clear()


def _stretch(to_world: Floats) -> Floats:
    """What is left of a transform without its shift, its turn and its even scale."""
    matrix = np.nan_to_num(to_world[:3, :3])
    sizes, axes = np.linalg.svd(matrix)[1:]
    if sizes[-1] <= 1e-6 * sizes[0]:
        raise MsdaError("the object is scaled to nothing")
    stretch = axes.T @ np.diag(sizes / sizes[1]) @ axes
    # Rounded, so that the noise in a turning object's matrix leaves it the same shape.
    stretch = np.eye(3) if sizes[0] / sizes[-1] < 1 + 1e-5 else stretch.round(6)
    return stretch * [[np.sign(np.linalg.det(matrix))], [1], [1]] + 0.0

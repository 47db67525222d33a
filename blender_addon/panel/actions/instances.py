"""What Blender draws in the viewport: each object as evaluated, and each instance that it makes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from msda_core.array_types import Floats
from msda_core.errors import MsdaError

MAX_DRAWN = 20_000  # each is visited in Python whenever the view is checked
# These are drawn, but have no faces to read. Text and classic curves come as mesh instances.
FACELESS = {"CURVES": "curves", "POINTCLOUD": "points", "VOLUME": "a volume", "GREASEPENCIL": "strokes"}


def drawn(context: Any) -> Iterator[tuple[Any, Any]]:
    """Each with the object in the scene that it belongs to. An instance is valid only until the next."""
    for count, instance in enumerate(context.view_layer.depsgraph.object_instances):
        if count >= MAX_DRAWN:
            raise MsdaError(f"the scene shows over {MAX_DRAWN:,} objects and instances: hide some of them")
        if instance.show_self:
            yield (instance.parent if instance.is_instance else instance.object).original, instance


def own_instances(context: Any, item: Any) -> Iterator[Any]:
    """The meshes that its Geometry Nodes, particles or instanced children add to it."""
    if not (item.is_instancer or any(m.type in ("NODES", "PARTICLE_SYSTEM") for m in item.modifiers)):
        return
    if not item.visible_get(view_layer=context.view_layer):
        raise MsdaError(f"{item.name} is hidden, so Blender does not list its instances: show it")
    for owner, instance in drawn(context):
        if owner == item and instance.is_instance:
            if (kind := instance.object.type) in FACELESS:
                raise MsdaError(f"{item.name} also shows {FACELESS[kind]}, and only meshes can be read")
            if kind == "MESH":
                yield instance


def shows_own_mesh(item: Any) -> bool:
    return item.show_instancer_for_viewport or not (item.is_instancer or item.particle_systems)


@contextmanager
def final_mesh(evaluated: Any) -> Iterator[Any]:
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def column(elements: Any, name: str, width: int, kind: type) -> Any:
    values: Any = np.empty(len(elements) * width, dtype=kind)
    elements.foreach_get(name, values)
    return values.reshape(-1, width)


def moved(points: Any, matrix: Any) -> Floats:
    matrix = np.array(matrix, dtype=np.float64)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def placed_vertices(mesh: Any, matrix: Any) -> Floats:
    return moved(column(mesh.vertices, "co", 3, np.float32), matrix)

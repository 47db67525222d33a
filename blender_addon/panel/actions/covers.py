"""The other objects that may stand between the eye and a subject."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from mathutils import Vector

from msda_core.array_types import Floats, Mask
from msda_core.errors import MsdaError
from msda_core.geometry.scene_camera import SceneCamera

from ...comparison.objects import TAG
from .cameras import uses_viewport
from .instances import FACELESS, column, drawn, final_mesh, moved, placed_vertices
from .reading import world_vertices
from .stage import COMPARISON, role
from .viewport import main_viewport


def covers_of(context: Any, item: Any, camera: SceneCamera) -> dict[str, Floats]:
    """By each object's name, those of its triangles (t, 3, 3), in the world, that are in the way."""
    found, walls, planes = defaultdict(list), None, []
    for owner, instance in _others(context, item):
        if walls is None:
            walls = _sight_walls(world_vertices(context, item), camera)
            planes = [(Vector(wall[:3]), wall[3]) for wall in walls.tolist()]
        # A sphere first, since that takes no arrays, and a scene may hold thousands of objects.
        shown, matrix = instance.object, instance.matrix_world
        box = shown.bound_box
        low, high = Vector(box[0]), Vector(box[6])
        centre = matrix @ ((low + high) / 2)
        radius = (
            sum(side * axis.xyz.length for side, axis in zip((high - low)[:], matrix.col, strict=False)) / 2
        )
        if any(normal.dot(centre) + offset < -radius for normal, offset in planes):
            continue
        if not _may_hide(moved(np.array(box), matrix), walls):
            continue
        if shown.type in FACELESS:
            raise MsdaError(
                f"{owner.name} shows {FACELESS[shown.type]} that may hide {item.name}: hide or move it"
            )
        with final_mesh(shown) as mesh:
            corners = placed_vertices(mesh, matrix)[column(mesh.loop_triangles, "vertices", 3, np.int32)]
        if (kept := _may_hide(corners, walls)).any():
            found[owner.name].append(corners[kept])
    return {name: np.concatenate(found[name]) for name in sorted(found)}


def _others(context: Any, item: Any) -> Iterator[tuple[Any, Any]]:
    """What is shown as solid, and to a camera only if it also renders. Comparisons hide nothing."""
    window = main_viewport(context) if uses_viewport(context, item) else None
    for owner, instance in drawn(context):
        kind = instance.object.type
        if owner == item or (kind != "MESH" and kind not in FACELESS):
            continue
        if TAG in owner or role(owner) == COMPARISON or owner.display_type in ("WIRE", "BOUNDS"):
            continue
        if owner.visible_get(viewport=window.area.spaces.active) if window else _renders(owner):
            yield owner, instance


def _renders(item: Any) -> bool:
    is_template = item.parent and item.parent.instance_type in ("VERTS", "FACES")  # only its instances render
    return item.visible_camera and not (item.hide_render or is_template)


def _sight_walls(points: Floats, camera: SceneCamera) -> Floats:
    """The planes (6, 4), facing in, around all rays from the camera to these points."""
    seen = moved(points, camera.from_world)
    depths = -seen[:, 2]
    if not len(points) or not depths.min() > 0:  # such a view is refused, so nothing need be kept
        return np.array([[0.0, 0, 0, -1]])
    image = seen[:, :2] / (depths[:, None] if camera.perspective else 1)
    spread = np.array([0, 0, -1, 0] if camera.perspective else [0, 0, 0, 1])
    axes = np.eye(4)[:2]
    walls = np.array(
        [
            *(axes - np.outer(image.min(0), spread)),
            *(np.outer(image.max(0), spread) - axes),
            (0, 0, -1, -camera.clip[0]),
            (0, 0, 1, depths.max()),
        ]
    )
    return walls / np.linalg.norm(walls[:, :3], axis=1, keepdims=True) @ camera.from_world


def _may_hide(corners: Floats, walls: Floats) -> Mask:
    """For each group of corners (..., k, 3), whether no wall has all of them outside."""
    return (corners @ walls[:, :3].T + walls[:, 3] >= 0).any(-2).all(-1)

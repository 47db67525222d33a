"""A comparison's marks go with it. Blender deletes no children with their parent."""

from typing import Any

import bpy

from ...comparison.objects import drop_stray_marks


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def after_update(scene: Any, depsgraph: Any) -> None:
    # A render calls from another thread, where data must not be changed.
    if depsgraph.mode == "VIEWPORT" and any(map(depsgraph.id_type_updated, ("COLLECTION", "SCENE"))):
        drop_stray_marks(scene)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def after_load(*_: Any) -> None:
    for scene in bpy.data.scenes:
        drop_stray_marks(scene)

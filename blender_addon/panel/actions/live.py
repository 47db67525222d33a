"""Live: comparisons follow their subject. Blender calls us when something changes, so idling is free."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy

from msda_core.errors import MsdaError

from .cameras import camera_for
from .reading import digest
from .recovering import comparisons_of, follow
from .stage import subject

SLOW = 0.2  # seconds; an update that takes longer waits until the hand has rested for as long


@dataclass
class _Pace:
    busy: bool = False
    view: str = ""


_pace = _Pace()


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def on_change(scene: Any, depsgraph: Any) -> None:
    # A render calls from another thread, where data must not be changed.
    if not scene.msda.live or _pace.busy or depsgraph.mode != "VIEWPORT" or scene != bpy.context.scene:
        return
    if not bpy.app.background and _is_slow():
        request_update()
    else:
        update()


def notice_view(context: Any, item: Any) -> None:
    """Called while the viewport draws, when data must not be changed."""
    with suppress(MsdaError):
        camera = camera_for(context, item)
        if (view := digest(camera.to_world, camera.window)) != _pace.view:
            _pace.view = view
            request_update()


def request_update() -> None:
    cancel_request()
    bpy.app.timers.register(update, first_interval=SLOW * _is_slow())


def cancel_request() -> None:
    if bpy.app.timers.is_registered(update):
        bpy.app.timers.unregister(update)


def update() -> None:
    context: Any = bpy.context
    if not context.scene.msda.live or (item := subject(context)) is None:
        return
    _pace.busy = True
    try:
        follow(context, item)
    finally:
        _pace.busy = False


def _is_slow() -> bool:
    context: Any = bpy.context
    item = subject(context)
    return bool(item) and sum(t.msda.seconds for t in comparisons_of(context.scene, item).values()) > SLOW

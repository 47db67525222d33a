"""Blender properties made from settings dataclasses, so the panel offers whatever a preset can say."""

import zlib
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from msda_core.settings import Setting, settings_of

T = TypeVar("T")
Callback = Callable[[Any, Any], None]
DRAG_RANGE = 10  # dragging stays within this; typing reaches the whole range
FULL_TURN = 360  # a range that ends by here, such as an angle's, can be dragged whole
ITEM_BITS = 0xFFFFF  # of a menu item's number; Blender's buttons hold it as a float. Saved files depend on it


def title(name: str) -> str:
    return name.replace("_", " ").title()


def menu_items(entries: Mapping[str, tuple[str, str]]) -> list[Any]:
    """From name to label and help. A file stores an item's number, so that comes from its name alone."""
    return [(name, *texts, zlib.crc32(name.encode()) & ITEM_BITS) for name, texts in entries.items()]


def path_property(name: str, description: str, subtype: Any = "FILE_PATH", **more: Any) -> Any:
    options: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
    return StringProperty(name=name, description=description, subtype=subtype, options=options, **more)


def properties(settings_class: Any, update: Callback | None = None) -> dict[str, Any]:
    """Annotations for a class that Blender registers."""
    return {name: _property(setting, update) for name, setting in settings_of(settings_class).items()}


def as_typed(value: float) -> float:
    """Blender keeps single precision, so 0.1 would otherwise come back as 0.10000000149."""
    return float(f"{value:.7g}")


def read_settings(group: Any, settings_class: type[T]) -> T:
    values = {name: getattr(group, name) for name in settings_of(settings_class)}
    return settings_class(**{k: as_typed(v) if isinstance(v, float) else v for k, v in values.items()})


def write_settings(group: Any, settings: Any) -> None:
    for name, value in vars(settings).items():
        setattr(group, name, value)


def _property(setting: Setting, update: Callback | None) -> Any:
    common: dict[str, Any] = {
        "name": title(setting.name),
        "description": setting.help,
        "default": setting.default,
        "options": set(),
        "update": update,
    }
    low, high = setting.low, setting.high
    if setting.choices:
        return EnumProperty(items=menu_items({name: (title(name), "") for name in setting.choices}), **common)
    if setting.kind is bool:
        return BoolProperty(**common)
    if setting.kind is int:
        return IntProperty(min=int(low), max=int(high), **common)
    soft_min, soft_max = (max(low, -DRAG_RANGE), min(high, DRAG_RANGE)) if high > FULL_TURN else (low, high)
    return FloatProperty(
        min=low, max=high, soft_min=soft_min, soft_max=soft_max, step=1, precision=3, **common
    )

"""Data of another .blend file. Blender lets a script write to it, and then drops the change or crashes."""

from typing import Any

from msda_core.errors import MsdaError


def foreign_reason(block: Any) -> str | None:
    """Why this data-block, or an object's own data, must not be changed."""
    for part in (block, getattr(block, "data", None)):
        if part is not None and (part.library or part.override_library):
            kind = "linked from another file" if part.library else "a library override"
            name = block.name if part == block else f"the data of {block.name}"
            return f"{name} is {kind}: to change it, choose Object > Relations > Make Local > All"
    return None


def is_local(block: Any) -> bool:
    return foreign_reason(block) is None


def check_local(block: Any) -> None:
    if reason := foreign_reason(block):
        raise MsdaError(reason)

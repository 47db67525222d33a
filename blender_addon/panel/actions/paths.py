"""Blender's paths as real ones."""

from pathlib import Path

import bpy

from msda_core.errors import MsdaError


def resolved(text: str, what: str) -> Path:
    """`//` is the .blend file's folder, and the home folder until it is saved. So is a bare name."""
    if not text.strip():
        raise MsdaError(f"choose {what} first")
    base = Path(bpy.data.filepath).parent if bpy.data.filepath else Path.home()
    if text.startswith("//"):
        return Path(bpy.path.native_pathsep(bpy.path.abspath(text, start=str(base)))).resolve()
    return (base / Path(text).expanduser()).resolve()

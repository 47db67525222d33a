"""TOML files, for presets and an experiment's settings."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import MsdaError
from .files import read_text

MAX_TOML_BYTES = 4 << 20


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_TOML_BYTES:
        raise MsdaError(f"it is over the limit of {MAX_TOML_BYTES >> 20} MB for a TOML file")
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MsdaError(f"it is not valid TOML: {error}") from None


def toml_text(table: Mapping[str, Any]) -> str:
    import tomli_w  # a bare Blender, which only reads presets, lacks it

    return tomli_w.dumps(table)

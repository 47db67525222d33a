"""Presets as TOML files."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msda_core.errors import MsdaError
from msda_core.io.files import replacing
from msda_core.settings import as_table, known, parse

from .schema import FORMAT, Preset, plain_name

DEFAULT_PRESET = "novel"
MAX_BYTES = 4 << 20


def shipped_presets() -> dict[str, Path]:
    """They lie inside the package when it is installed or zipped, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "stimuli_presets"
    folder = inside if inside.is_dir() else package.parent / "stimuli_presets"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def load_preset(source: str | Path) -> Preset:
    """A shipped preset by its name, or any preset by its path."""
    shipped, path = shipped_presets(), Path(source)
    if isinstance(source, str) and source == path.stem and (source in shipped or not path.is_file()):
        path = shipped[known(source, shipped, "preset")]
    if not path.is_file():
        raise MsdaError(f"the preset file {path} does not exist")
    if path.stat().st_size > MAX_BYTES:
        raise MsdaError(f"{path} is over a preset's limit of {MAX_BYTES >> 20} MB")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if table.get("format", FORMAT) != FORMAT:  # first, since another version may have other keys
            raise MsdaError(f"its format is {table['format']!r}, and this version reads {FORMAT!r}")
        named = any(key.lower() == "name" for key in table)
        return parse(Preset, table if named else {"name": plain_name(path.stem)} | table, "preset")
    except UnicodeDecodeError:
        raise MsdaError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MsdaError(f"{path} is not valid TOML: {error}") from None
    except MsdaError as error:
        raise MsdaError(f"{path}: {error}") from None


def save_preset(preset: Preset, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(preset_toml(preset), encoding="utf-8")


def preset_toml(preset: Preset) -> str:
    """Leaves out the settings that stand at their defaults. Blender has no library that writes TOML."""
    table = {"format": FORMAT} | as_table(preset, defaults=False)
    sections = []
    for key in ("families", "objects"):
        sections += [f"\n[[{key}]]\n{_assignments(family)}" for family in table.pop(key, [])]
    for key in [key for key, value in table.items() if isinstance(value, Mapping)]:
        if settings := table.pop(key):
            sections.append(f"\n[{key}]\n{_assignments(settings)}")
    return _assignments(table) + "".join(sections)


def _assignments(table: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {_value(value)}\n" for key, value in table.items())


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        return "[\n" + "".join(f"  {_value(item)},\n" for item in value) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

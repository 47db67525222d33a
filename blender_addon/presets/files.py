"""Presets as TOML files."""

from pathlib import Path

import stimuli_presets
from msda_core.errors import MsdaError, errors_at
from msda_core.io.files import replacing
from msda_core.io.toml import read_toml, toml_text
from msda_core.settings import as_table, known_name, parse_settings
from msda_core.versions import PRESET_FORMAT, check_format

from .schema import Preset, plain_name

DEFAULT_PRESET = "novel"


def shipped_presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(stimuli_presets.__file__).parent.glob("*.toml"))}


def load_preset(source: str | Path) -> Preset:
    """A shipped preset by its name, or any preset by its path."""
    shipped, path = shipped_presets(), Path(source)
    if isinstance(source, str) and source == path.stem and (source in shipped or not path.is_file()):
        path = shipped[known_name(source, shipped, "preset")]
    if not path.is_file():
        raise MsdaError(f"the preset file {path} does not exist")
    with errors_at(path):
        table = read_toml(path)
        check_format(table.get("format"), PRESET_FORMAT)  # first, since another version may have other keys
        named = any(key.lower() == "name" for key in table)
        return parse_settings(Preset, table if named else {"name": plain_name(path.stem)} | table, "preset")


def save_preset(preset: Preset, path: Path) -> None:
    """Leaves out the settings that stand at their defaults."""
    table = {key: value for key, value in as_table(preset, defaults=False).items() if value != {}}
    with replacing(path) as scratch:
        scratch.write_text(toml_text({"format": PRESET_FORMAT} | table), encoding="utf-8")

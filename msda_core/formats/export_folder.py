"""Where things are in an export folder."""

from pathlib import Path

from ..errors import MsdaError

MANIFEST = "manifest.json"
OBJECTS = "objects.jsonl"
DRAWINGS = "drawings.jsonl"
RECOVERIES = "recoveries.jsonl"


def export_files(folder: Path, name: str) -> list[Path]:
    """The files called `name` that make up the export in `folder`, in reading order."""
    if not (folder / name).is_file():
        raise MsdaError(f"{folder} is no export folder: it has no {name}")
    return [folder / name]

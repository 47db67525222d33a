"""Where things are in an export folder, which may be split into shards."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import MsdaError, errors_at
from ..versions import EXPORT_FORMAT, OBJECT_FORMAT, check_format

MANIFEST = "manifest.json"
OBJECTS = "objects.jsonl"
DRAWINGS = "drawings.jsonl"
RECOVERIES = "recoveries.jsonl"
PAPER_FORM = "paper_form.txt"
CONTACT_SHEET = "contact_sheet.png"

_SHARD = re.compile(r"shard-(\d+)-of-(\d+)")


def shard_folder(folder: Path, number: int, count: int) -> Path:
    return folder / f"shard-{number}-of-{count}"


def shard_folders(folder: Path) -> list[Path]:
    """Those that exist, in order."""
    shards = (path for path in folder.glob("shard-*") if _SHARD.fullmatch(path.name) and path.is_dir())
    return sorted(shards, key=lambda path: int(path.name.split("-")[1]))


def export_files(folder: Path, name: str) -> list[Path]:
    """The files called `name` that make up the export in `folder`, in reading order.

    Paths within a file, such as a drawing's `image`, are relative to that file's own folder.
    """
    files = [part / name for part in _finished_parts(folder)]
    for path in files:
        if not path.is_file():
            kind = "" if (path.parent / MANIFEST).exists() else " is no export folder: it"
            raise MsdaError(f"{path.parent}{kind} has no {name}")
    # With more shards than objects, some are empty.
    return [path for path in files if path.stat().st_size] or files[:1]


def read_manifest(folder: Path) -> dict[str, Any]:
    """For a folder of shards, the manifest that one process would have written."""
    if not (folder / MANIFEST).exists() and shard_folders(folder):
        shards = [read_manifest(shard) for shard in _finished_parts(folder)]
        totals = {key: sum(shard[key] for shard in shards) for key in ("objects", "drawings")}
        failures = [failure for shard in shards for failure in shard["failures"]]
        return shards[0] | totals | {"shard": None, "failures": failures}
    if not (folder / MANIFEST).is_file():
        raise MsdaError(f"{folder} is no export folder: it has no {MANIFEST}")
    return _record((folder / MANIFEST).read_bytes(), EXPORT_FORMAT, str(folder / MANIFEST))


def stream_objects(folder: Path) -> Iterator[dict[str, Any]]:
    """The records of objects.jsonl, one at a time, across all shards."""
    for path in export_files(folder, OBJECTS):
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.isspace():
                    yield _record(line, OBJECT_FORMAT, f"{path}, line {number}")


def _record(text: bytes, expected_format: str, place: str) -> dict[str, Any]:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise MsdaError(f"{place} is not a JSON object")
    with errors_at(place):
        check_format(record.get("format"), expected_format)
    return record


def _finished_parts(folder: Path) -> list[Path]:
    """The folder itself, or all of its shards. An unfinished, incomplete or mixed export is refused."""
    shards = shard_folders(folder)
    if shards and ((folder / MANIFEST).exists() or (folder / DRAWINGS).exists()):
        raise MsdaError(f"{folder} holds both an export and the shards of one: move one of them away")
    manifests = {part: read_manifest(part) for part in shards or [folder] if (part / MANIFEST).exists()}
    for part in shards or manifests:
        if part not in manifests or not manifests[part].get("complete", True):
            raise MsdaError(f"the export in {part} is unfinished: run its command again to resume it")
    if not shards:
        return [folder]
    counts = {int(shard.name.split("-")[3]) for shard in shards}
    if len(counts) > 1 or len({manifest.get("run") for manifest in manifests.values()}) > 1:
        raise MsdaError(f"{folder} holds shards of different runs")
    (count,) = counts
    if len(shards) < count:
        numbers = (n for n in range(1, count + 1) if shard_folder(folder, n, count) not in manifests)
        raise MsdaError(
            f"{folder} has {len(shards)} of {count} shards, and lacks shard {next(numbers)}. "
            f"To read a shard alone, name its folder, such as {shards[0]}"
        )
    return shards

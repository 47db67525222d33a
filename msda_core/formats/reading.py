"""Streams drawings from files and export folders."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import DrawingError, MsdaError
from .drawing import Drawing
from .export_folder import DRAWINGS, RECOVERIES, export_files
from .recovery import Failure, Recovery, result_from_json

MAX_JSON_BYTES = 256 << 20  # of a .json file or one .jsonl line, which are parsed whole

Source = str | PathLike[str]


@dataclass(frozen=True)
class Unreadable:
    """Holds the place of a record that could not be read, so that results stay in input order."""

    id: str
    message: str


def read_drawings(*sources: Source) -> list[Drawing]:
    """Every drawing in these files and export folders. The first bad one raises `DrawingError`."""
    return list(every_drawing(stream_drawings(sources)))


def every_drawing(items: Iterable[Drawing | Unreadable]) -> Iterator[Drawing]:
    for item in items:
        if isinstance(item, Unreadable):
            raise DrawingError(item.message)
        yield item


def stream_drawings(sources: Iterable[Source]) -> Iterator[Drawing | Unreadable]:
    """Drawings one at a time. A missing source raises at once, before anything is read."""
    return (item for path in input_files(sources) for item in _drawings_in(path))


def stream_recoveries(sources: Iterable[Source]) -> Iterator[Recovery | Failure]:
    """What `recover` wrote, from files and export folders."""
    for path in input_files(sources, RECOVERIES):
        for place, record in json_records(path):
            if isinstance(record, Unreadable):
                raise MsdaError(record.message)
            try:
                yield result_from_json(record)
            except (KeyError, TypeError, ValueError) as error:
                raise MsdaError(
                    f"{path}, {place}: not a recovery that this version reads ({error})"
                ) from None


def input_files(sources: Iterable[Source], name_in_export: str = DRAWINGS) -> list[Path]:
    files = []
    for path in map(Path, sources):
        if not path.exists():
            raise MsdaError(f"{path} does not exist")
        files += export_files(path, name_in_export) if path.is_dir() else [path]
    return files


def json_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Each record of a .jsonl or .json file with its place, or an `Unreadable` where it is no JSON."""
    suffix = path.suffix.lower()
    if suffix not in (".json", ".jsonl") and path.is_file():
        raise MsdaError(f"{path} is neither a .jsonl nor a .json file")
    try:
        with path.open(encoding="utf-8-sig") as file:
            if suffix == ".json":
                content = _parsed(file.read(MAX_JSON_BYTES + 1), path, "")
                if isinstance(content, Unreadable):
                    raise MsdaError(content.message)
                for number, record in enumerate(content if isinstance(content, list) else [content], 1):
                    yield f"item {number}", record
            else:
                for number, line in enumerate(iter(lambda: file.readline(MAX_JSON_BYTES + 1), ""), 1):
                    if not line.isspace():
                        yield f"line {number}", _parsed(line, path, f", line {number}")
    except UnicodeDecodeError:
        raise MsdaError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def _parsed(text: str, path: Path, place: str) -> Any:
    if len(text) > MAX_JSON_BYTES:
        raise MsdaError(f"{path}{place} is over the limit of {MAX_JSON_BYTES >> 20} MB")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        fault = f"{error.msg}, at column {error.colno}" + ("" if place else f" of line {error.lineno}")
    except (RecursionError, ValueError):
        fault = "nested too deeply, or with too long a number"
    return Unreadable(f"{path.name}{place}", f"{path}{place}: not valid JSON ({fault})")


def _drawings_in(path: Path) -> Iterator[Drawing | Unreadable]:
    place = None
    for place, record in json_records(path):
        if isinstance(record, Unreadable):
            yield record
            continue
        if isinstance(record, dict) and str(record.get("format")).startswith("msda-recovery/"):
            raise MsdaError(f"{path} holds recoveries, not drawings (`evaluate` takes them by --recoveries)")
        default_id = f"{path.name}, {place}"
        try:
            drawing = Drawing.from_json(record)
        except DrawingError as error:
            name = record.get("id", default_id) if isinstance(record, dict) else default_id
            yield Unreadable(str(name), f"{path}, {place}: {error}")
        else:
            yield drawing if drawing.id is not None else replace(drawing, id=default_id)
    if place is None:
        raise MsdaError(f"{path} holds no drawings")

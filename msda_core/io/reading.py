"""Streams drawings and recoveries from files and export folders."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..drawing import Drawing
from ..errors import DrawingError, MsdaError
from ..recovery import Failure, Recovery, result_from_json
from .export_folder import DRAWINGS, RECOVERIES, export_files
from .foreign_files import SUFFIXES, import_file

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
MAX_JSON_BYTES = 256 << 20  # of a .json file or one .jsonl line, which are parsed whole

Source = str | PathLike[str]


@dataclass(frozen=True)
class Unreadable:
    """Holds the place of a record that could not be read, so that results stay in input order."""

    id: str
    message: str


def read_drawings(*sources: Source, distance: float | None = None) -> list[Drawing]:
    """Every drawing in these files and export folders. The first bad one raises `DrawingError`."""
    return list(every_drawing(stream_drawings(sources, distance)))


def every_drawing(items: Iterable[Drawing | Unreadable]) -> Iterator[Drawing]:
    for item in items:
        if isinstance(item, Unreadable):
            raise DrawingError(item.message)
        yield item


def stream_drawings(
    sources: Iterable[Source], distance: float | None = None
) -> Iterator[Drawing | Unreadable]:
    """Drawings one at a time. A missing source raises at once, before anything is read.

    Drawings that name no camera are orthographic, or in perspective from `distance` if that is given.
    """
    if distance is not None and not 0 < distance < math.inf:
        raise MsdaError(f"the eye's distance must be above 0, not {distance}")
    files = input_files(sources)
    for path in files:
        if path.is_file() and path.suffix.lower() not in JSON_SUFFIXES + SUFFIXES:
            raise MsdaError(
                f"{path} is none of the formats that are read: {', '.join(JSON_SUFFIXES + SUFFIXES)}"
            )
    return _drawings_in_files(files, distance)


def stream_recoveries(sources: Iterable[Source]) -> Iterator[Recovery | Failure]:
    """What `recover` wrote, from files and export folders."""
    for path in input_files(sources, RECOVERIES):
        try:
            for place, record in json_records(path):
                if isinstance(record, DrawingError):
                    raise MsdaError(f"{place}: {record}")
                try:
                    yield result_from_json(record)
                except (KeyError, TypeError, ValueError) as error:
                    raise MsdaError(f"{place}: not a recovery that this version reads ({error})") from None
        except MsdaError as error:
            raise MsdaError(f"{path}: {error}") from None


def input_files(sources: Iterable[Source], name_in_export: str = DRAWINGS) -> list[Path]:
    files = []
    for path in map(Path, sources):
        if not path.exists():
            raise MsdaError(f"{path} does not exist")
        files += export_files(path, name_in_export) if path.is_dir() else [path]
    return files


def json_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Each record of a .jsonl or .json file with its place, or a `DrawingError` where it is no JSON."""
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        if path.suffix.lower() == ".json":
            if isinstance(content := _parsed(file.read(MAX_JSON_BYTES + 1)), DrawingError):
                raise content
            for number, record in enumerate(content if isinstance(content, list) else [content], 1):
                yield f"item {number}", record
        else:
            for number, line in enumerate(iter(lambda: file.readline(MAX_JSON_BYTES + 1), ""), 1):
                if not line.isspace():
                    content = _parsed(line.rstrip("\n"))
                    for record in content if content and isinstance(content, list) else [content]:
                        yield f"line {number}", record


def _parsed(text: str) -> Any:
    if len(text) > MAX_JSON_BYTES:
        raise MsdaError(f"it has a record over the limit of {MAX_JSON_BYTES >> 20} MB")
    try:
        text.encode()
        return json.loads(text)
    except UnicodeEncodeError:
        return DrawingError("it is not UTF-8 text: save it as UTF-8")
    except json.JSONDecodeError as error:
        line = f" of line {error.lineno}" if "\n" in text else ""
        return DrawingError(f"not valid JSON ({error.msg}, column {error.colno}{line})")
    except (RecursionError, ValueError):
        return DrawingError("its JSON is nested too deeply, or has too long a number")


def _drawings_in_files(files: list[Path], distance: float | None) -> Iterator[Drawing | Unreadable]:
    while files:
        path, count = files.pop(0), 0
        try:
            for place, name, item in _items(path, files, distance):
                count += 1
                name = f"{path.name}, {place}" if name is None else str(name)
                if isinstance(item, DrawingError):
                    yield Unreadable(name, f"{path}, {place}: {item}")
                else:
                    yield item if item.id == name else replace(item, id=name)
            if not count:
                raise MsdaError("it holds no drawings")
        except MsdaError as error:  # the other files go on
            yield Unreadable(path.name, f"{path}: {error}")


def _items(
    path: Path, later: list[Path], distance: float | None
) -> Iterator[tuple[str, Any, Drawing | DrawingError]]:
    """Each one's place, its own name if it has one, and the drawing or its fault."""
    if path.suffix.lower() in SUFFIXES:
        for number, item in enumerate(import_file(path, later, distance), 1):
            yield f"drawing {number}", getattr(item, "id", None), item
        return
    for place, record in json_records(path):
        name = record.get("id") if isinstance(record, dict) else None
        if isinstance(record, dict) and str(record.get("format")).startswith("msda-recovery/"):
            raise MsdaError("it holds recoveries, not drawings (`evaluate` takes them by --recoveries)")
        try:
            yield (
                place,
                name,
                record if isinstance(record, DrawingError) else Drawing.from_json(record, distance),
            )
        except DrawingError as error:
            yield place, name, error

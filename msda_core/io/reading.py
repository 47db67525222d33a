"""Streams drawings and recoveries from files and export folders."""

import json
import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..drawing import Drawing
from ..errors import DrawingError, MsdaError, errors_at
from ..recovery import Failure, Recovery, result_from_json
from ..versions import RECOVERY_FORMAT, is_any_version
from .export_folder import DRAWINGS, OBJECTS, RECOVERIES, export_files
from .files import PathName
from .foreign_files import FOREIGN_SUFFIXES, import_file
from .whole_objects import WholeObjects

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
MAX_JSON_BYTES = 256 << 20  # of a .json file or one .jsonl line, which are parsed whole


@dataclass(frozen=True)
class Unreadable:
    """Holds the place of a record that could not be read, so that results stay in input order.

    Attributes
    ----------
    id : str
        The record's own id, or else its file and place.
    message : str
        The cause, with the file and place.

    Examples
    --------
    >>> _ = Path("broken.jsonl").write_text('{"vertices": []}')
    >>> list(msda_core.stream_drawings("broken.jsonl"))
    [Unreadable(id='broken.jsonl, line 1', message="broken.jsonl, line 1: it has no 'edges'")]
    """

    id: str
    message: str


def read_drawings(*sources: PathName, distance: float | None = None) -> list[Drawing]:
    """Read every drawing in some files and export folders.

    Parameters
    ----------
    *sources : str or path
        Export folders, or files in any format that `msda_core recover` takes.
    distance : float, optional
        Drawings that name no camera are taken as perspective from this far away, in their own units.

    Returns
    -------
    list of Drawing
        In order. Those from an export folder also know their object's mirror planes and hidden vertices.

    Raises
    ------
    DrawingError
        At the first record that cannot be read. `stream_drawings` goes on past such records.

    Examples
    --------
    >>> drawings = msda_core.read_drawings("shapes")
    >>> drawings[0].id, drawings[0].camera.projection
    ('novel-0000/R0', 'perspective')
    """
    return list(every_drawing(stream_drawings(sources, distance, whole_objects=True)))


def every_drawing(items: Iterable[Drawing | Unreadable]) -> Iterator[Drawing]:
    for item in items:
        if isinstance(item, Unreadable):
            raise DrawingError(item.message)
        yield item


def stream_drawings(
    sources: PathName | Iterable[PathName], distance: float | None = None, *, whole_objects: bool = False
) -> Iterator[Drawing | Unreadable]:
    """Read drawings one at a time, so that memory does not grow with their number.

    Parameters
    ----------
    sources : path, or iterable of paths
        As for `read_drawings`. A missing one raises `MsdaError` at once, before anything is read.
    distance : float, optional
        As for `read_drawings`.
    whole_objects : bool, default False
        Also read each object's mirror planes and hidden vertices from an export folder, into the truth.

    Returns
    -------
    iterator of Drawing or Unreadable
        One item for each record, in order.

    Examples
    --------
    >>> sum(isinstance(item, msda_core.Drawing) for item in msda_core.stream_drawings(["shapes"]))
    24
    """
    if distance is not None and not 0 < distance < math.inf:
        raise MsdaError(f"the eye's distance must be above 0, not {distance}")
    named = [Path(source) for source in ([sources] if isinstance(sources, str | PathLike) else sources)]
    files, suffixes = input_files(named), JSON_SUFFIXES + FOREIGN_SUFFIXES
    for path in files:
        if path.is_file() and path.suffix.lower() not in suffixes:
            raise MsdaError(f"{path} is none of the formats that are read: {', '.join(suffixes)}")
    exported = {path for path in files if path not in named and path.with_name(OBJECTS).is_file()}
    return _drawings_in_files(files, distance, exported if whole_objects else set())


def read_recoveries(*sources: PathName) -> list[Recovery | Failure]:
    """Read results that `save_recoveries` or `msda_core recover` wrote as JSON lines.

    Parameters
    ----------
    *sources : str or path
        Files, or export folders that were made with ``--recover``.

    Returns
    -------
    list of Recovery or Failure
        One result for each line, in order.

    Examples
    --------
    >>> drawings = msda_core.read_drawings("shapes")
    >>> _ = msda_core.save_recoveries(zip(drawings, msda_core.recover_stream(drawings)), "stored.jsonl")
    >>> msda_core.read_recoveries("stored.jsonl")[0].id
    'novel-0000/R0'
    """
    return list(stream_recoveries(sources))


def stream_recoveries(sources: Iterable[PathName]) -> Iterator[Recovery | Failure]:
    for path in input_files(sources, RECOVERIES):
        with errors_at(path):
            for place, record in json_records(path):
                with errors_at(place):
                    result = _result(record)
                yield result


def holds_recoveries(path: Path) -> bool:
    """Whether the first record of a file says that it is a recovery."""
    record = None
    if path.is_file() and path.suffix.lower() in JSON_SUFFIXES:
        with suppress(MsdaError):  # reading it as drawings will name the fault
            _, record = next(json_records(path), (None, None))
    return isinstance(record, dict) and is_any_version(record.get("format"), RECOVERY_FORMAT)


def _result(record: Any) -> Recovery | Failure:
    if isinstance(record, DrawingError):
        raise record
    try:
        return result_from_json(record)
    except (KeyError, TypeError, ValueError) as error:
        raise MsdaError(f"not a recovery that this version reads ({error})") from None


def input_files(sources: Iterable[PathName], name_in_export: str = DRAWINGS) -> list[Path]:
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


def _drawings_in_files(
    files: list[Path], distance: float | None, with_objects: Collection[Path]
) -> Iterator[Drawing | Unreadable]:
    while files:
        path = files.pop(0)
        objects = WholeObjects(path.parent) if path in with_objects else None
        for item in _drawings_in_file(path, files, distance):
            yield objects.completed(item) if objects and isinstance(item, Drawing) else item


def _drawings_in_file(
    path: Path, later: list[Path], distance: float | None
) -> Iterator[Drawing | Unreadable]:
    count = 0
    try:
        for place, name, item in _items(path, later, distance):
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
    if path.suffix.lower() in FOREIGN_SUFFIXES:
        for number, item in enumerate(import_file(path, later, distance), 1):
            yield f"drawing {number}", getattr(item, "id", None), item
        return
    for place, record in json_records(path):
        name = record.get("id") if isinstance(record, dict) else None
        if isinstance(record, dict) and is_any_version(record.get("format"), RECOVERY_FORMAT):
            raise MsdaError("it holds recoveries, not drawings (`evaluate` takes them by --recoveries)")
        try:
            yield (
                place,
                name,
                record if isinstance(record, DrawingError) else Drawing.from_json(record, distance),
            )
        except DrawingError as error:
            yield place, name, error

"""Reading text, and writing files so that a failure never leaves half of one and no work is overwritten."""

import json
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from ..errors import MsdaError
from .export_folder import DRAWINGS, MANIFEST, OBJECTS, shard_folders

PathName = str | PathLike[str]

STIMULUS_FILES = (MANIFEST, OBJECTS, DRAWINGS)  # an export's other files are results, made from these
STIMULUS_FOLDERS = ("images", "masks", "depth", "meshes")


@contextmanager
def reading_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise MsdaError("it is not UTF-8 text: save it as UTF-8") from None


def read_text(path: Path) -> str:
    with reading_text(path) as file:
        return file.read()


def check_file_size(path: Path, limit: int) -> None:
    if path.stat().st_size > limit:
        raise MsdaError(f"it is over the limit of {limit >> 20} MB for its format")


def check_ending(out: PathName | None, endings: Collection[str]) -> str:
    """The ending of `out` in lower case, which must be one of `endings`, such as ".html".

    It is "" where no format is named: for standard output, a name with no ending, or a pipe or a device.
    """
    ending = "" if out is None else Path(out).suffix.lower()
    if ending in endings:
        return ending
    if out is not None and ending and not _is_stream(Path(out)):
        raise MsdaError(f"cannot write {out} as {ending}: end its name in {' or '.join(endings)}")
    return ""


def check_not_input(out: PathName | None, inputs: Iterable[PathName]) -> None:
    """Refuses an `out` that is, under any name, one of `inputs` or a stimulus file of an export among them.

    No option lifts this, since the result could not be made again without its input.
    """
    if out is None or not Path(out).is_file():
        return
    places = (Path(out), Path(out).parent, Path(out).resolve().parent)
    for source in map(Path, inputs):
        if any(own.exists() and own.samefile(place) for own in _stimuli_in(source) for place in places):
            raise MsdaError(f"writing {out} would destroy the input {source}: choose another name")


def _stimuli_in(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    parts = (source, *shard_folders(source))
    return [part / name for part in parts for name in STIMULUS_FILES + STIMULUS_FOLDERS]


def _is_stream(path: Path) -> bool:
    return path.exists() and not (path.is_file() or path.is_dir())


def check_replaceable(
    path: Path, overwrite: bool, *, is_ours: bool = False, switch: str = "give --overwrite"
) -> None:
    """The one rule for output: a file that holds anything is replaced only on request, or if it `is_ours`.

    That is an earlier result of the same command, which running the command again would give back.
    `switch` tells the user how to ask.
    """
    if path.is_dir():
        raise MsdaError(f"{path} is a folder, and a file is needed there")
    if path.is_file() and path.stat().st_size and not (overwrite or is_ours):
        raise MsdaError(f"{path} exists, and is yours or has been changed: choose another name, or {switch}")


@contextmanager
def text_output(path: Path | None, overwrite: bool, *openings: str) -> Iterator[TextIO]:
    """A file to write, or standard output. An earlier result is known by one of the `openings`."""
    if path is None:
        yield sys.stdout
        return
    check_replaceable(path, overwrite, is_ours=any(_opens_with(path, text.encode()) for text in openings))
    try:
        with (
            replacing(path) as scratch,
            scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
        ):
            yield file
    except OSError as error:
        if error.filename is not None or isinstance(error, BrokenPipeError):
            raise
        raise MsdaError(f"cannot write {path}: {error.strerror}") from None


def _opens_with(path: Path, opening: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(opening)) == opening


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which takes `path`'s place only if the block succeeds."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        yield path
        return
    ending, path = path.suffix, path.resolve()  # a link's own ending names the format
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.part{ending}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def json_line(record: Mapping[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":"), allow_nan=False) + "\n"

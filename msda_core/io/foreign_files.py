"""Chooses the reader for a file by its ending."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..drawing import Drawing
from ..errors import DrawingError, MsdaError
from .authors_pickles import read_pickle
from .files import read_text
from .paper_form import is_paper_form, read_paper_form
from .tables import DrawingTables, read_tables

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
FOREIGN_SUFFIXES = (".svg", ".pickle", ".pkl", *TEXT_SUFFIXES)
MAX_BYTES = 64 << 20
MAX_SVG_BYTES = 16 << 20

Imported = Drawing | DrawingError


def import_file(path: Path, later: list[Path], distance: float | None) -> list[Imported]:
    """If `path` holds half of a pair of tables, the other half is taken from the front of `later`."""
    suffix = path.suffix.lower()
    if suffix in TEXT_SUFFIXES:
        text = _text(path)
        if is_paper_form(text):
            return list(read_paper_form(text, distance))
        return list(_drawings(_with_other_half(list(read_tables(text)), later), distance))
    _check_size(path, MAX_SVG_BYTES if suffix == ".svg" else MAX_BYTES)
    if suffix != ".svg":
        return list(read_pickle(path))
    try:
        from .svg import read_svg
    except ModuleNotFoundError as error:  # as in Blender's own Python
        raise MsdaError(f"reading SVG needs {error.name}: use `msda_core convert` to make a .jsonl") from None
    return list(read_svg(path, distance))


def _with_other_half(tables: list[DrawingTables], later: list[Path]) -> list[DrawingTables]:
    half = len(tables) == 1 and not (tables[0].names and tables[0].ends)
    if half and later and later[0].suffix.lower() in TEXT_SUFFIXES:
        try:
            others = list(read_tables(_text(later[0])))
        except MsdaError:  # it is reported when its own turn comes
            return tables
        if len(others) == 1 and (whole := tables[0].completed_by(others[0])):
            later.pop(0)
            return [whole]
    return tables


def _drawings(tables: Sequence[DrawingTables], distance: float | None) -> Iterator[Imported]:
    for pair in tables:
        try:
            yield pair.drawing(distance)
        except DrawingError as error:
            yield error


def _text(path: Path) -> str:
    _check_size(path, MAX_BYTES)
    return read_text(path)


def _check_size(path: Path, limit: int) -> None:
    if path.stat().st_size > limit:
        raise MsdaError(f"it is over the limit of {limit >> 20} MB for its format")

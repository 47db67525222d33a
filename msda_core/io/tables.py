"""A table of vertices and a table of edges, as in the paper's Figure 4.

They may be one above the other, side by side, or in two files. A row is read by the header above it.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from ..drawing import Drawing
from ..errors import DrawingError, MsdaError
from .edge_marks import NO, YES, marked_edges
from .numbers import NUMBER, read_numbers
from .text_lines import TextLines

SEPARATORS = ("\t", ";", ",", "|")
COLUMNS = {
    "name": ("name", "vertex", "id", "label", "index", "node", "point"),
    "x": ("x",),
    "y": ("y",),
    "from": ("from", "source", "start"),
    "to": ("to", "target", "end"),
    "value": ("value", "connected", "visible"),
}
FIRST_TITLES = frozenset(COLUMNS["x"] + COLUMNS["from"])  # every header has one of these
CAPTION_WORD = re.compile(r"#?[^\W\d]{4,}:?")  # a shorter word, or one with a digit, is more likely a name
REMEMBERED_NAMES = 4096  # a table of all pairs repeats each vertex's name many times

Cell = tuple[int, str]  # line, text


@dataclass
class DrawingTables:
    names: list[Cell] = field(default_factory=list)
    coordinates: list[Cell] = field(default_factory=list)
    ends: list[Cell] = field(default_factory=list)
    other_columns: dict[tuple[int, str], list[str]] = field(default_factory=dict)  # of the edges' rows
    captions: dict[str, Cell] = field(default_factory=dict)  # the rows taken as such, by their one cell
    commas_are_decimal: bool = False
    fault: str | None = None

    def completed_by(self, other: "DrawingTables") -> "DrawingTables | None":
        """One of both, if one has just the vertices and the other just the edges."""
        for vertices, edges in ((self, other), (other, self)):
            if vertices.names and not vertices.ends and edges.ends and not edges.names:
                return replace(
                    edges,
                    names=vertices.names,
                    coordinates=vertices.coordinates,
                    commas_are_decimal=vertices.commas_are_decimal,
                    fault=vertices.fault or edges.fault,
                )
        return None

    def drawing(self) -> Drawing:
        if self.fault:
            raise DrawingError(self.fault)
        if not self.names or not self.ends:
            missing = "edges (columns From and To)" if self.names else "vertices (columns x and y)"
            raise DrawingError(f"it lists no {missing}: add that table, or name its file next to this one")
        vertices = np.reshape(read_numbers(self.coordinates, self.commas_are_decimal), (-1, 2))
        pairs = list(zip(self.ends[::2], self.ends[1::2], strict=True))
        marked = marked_edges(
            [frozenset(_key(name) for _, name in pair) for pair in pairs], self.other_columns
        )
        ends = [end for pair, is_edge in zip(pairs, marked, strict=True) if is_edge for end in pair]
        numbers = self._vertex_numbers()
        for name, row in self.captions.items():
            if name in numbers:
                raise DrawingError(_half_filled(row))
        for line, name in ends:
            if _key(name) not in numbers:
                raise DrawingError(f"line {line}: there is no vertex {name!r}")
        edges = np.reshape([numbers[_key(name)] for _, name in ends], (-1, 2))
        for line, name in (ends[2 * loop] for loop in np.flatnonzero(edges[:, 0] == edges[:, 1])):
            raise DrawingError(f"line {line}: it joins vertex {name!r} to itself")
        return Drawing(vertices, edges)

    def _vertex_numbers(self) -> dict[str, int]:
        if any(name for _, name in self.names):
            numbers: dict[str, int] = {}
            for line, name in self.names:
                if not name or _key(name) in numbers:
                    raise DrawingError(f"line {line}: each vertex needs a name of its own, not {name!r}")
                numbers[_key(name)] = len(numbers)
            return numbers
        used, count = {_key(name) for _, name in self.ends}, len(self.names)
        if not used & {"0", str(count)}:
            raise DrawingError("its edges could count vertices from 0 or from 1: add a Name column")
        return {str(row + ("0" not in used)): row for row in range(count)}


@dataclass(frozen=True)
class TableHeader:
    row: list[str]
    columns: dict[str, int]  # the place of each of COLUMNS that it has
    others: list[tuple[int, str]]  # the place and title of each further column that could mark edges


def read_tables(lines: TextLines) -> Iterator[DrawingTables]:
    """A second table of vertices, or of edges, begins another drawing."""
    separator = _separator(lines.opening)
    tables, header = DrawingTables(commas_are_decimal=separator == ";"), None
    # A lone cell right under a table's row is one of its rows, unless it is the title of the next table.
    doubtful: Cell | None = None
    under_row = False
    for row in _rows(lines, separator):
        found, as_typed = _header(row), (lines.number, separator.join(row))
        if not found and row and row[0].startswith("# "):
            continue
        if caption := _caption(row):
            if header and not caption.startswith("#"):
                doubtful = as_typed if under_row else doubtful
                if "from" in header.columns:
                    tables.captions[_key(caption)] = as_typed
        elif doubtful:
            tables.fault, doubtful = tables.fault or (None if found else _half_filled(doubtful)), None
        if found:
            again = ("x" in found.columns and tables.names) or ("from" in found.columns and tables.ends)
            if again and (found != header or (tables.names and tables.ends)):
                yield tables
                tables = DrawingTables(commas_are_decimal=tables.commas_are_decimal)
                lines.begin_drawing()
            header = found
        elif header and row and not caption:
            fault = _add_row(tables, header, row, as_typed)
            tables.fault = tables.fault or fault
        under_row = bool(row) and not caption
        lines.check_rows(max(len(tables.names), len(tables.ends) // 2, len(tables.captions)))
    yield replace(tables, fault=tables.fault or (_half_filled(doubtful) if doubtful else None))


def _separator(opening: str) -> str:
    for mark in SEPARATORS:
        if any(map(_header, _rows(io.StringIO(opening), mark))):
            return mark
    raise MsdaError("it has no header row near its top with the columns x and y, or From and To")


def _caption(row: list[str]) -> str | None:
    """Its one cell, if that reads like a caption. A spreadsheet's #DIV/0! does not."""
    if len(row) - row.count("") != 1:
        return None
    text = "".join(row)
    return text if " " in text or CAPTION_WORD.fullmatch(text) else None


def _half_filled(row: Cell) -> str:
    line, text = row
    return f"line {line}: the row {text!r} is half filled: complete it, or begin it with '# ' if it is a note"


def _add_row(tables: DrawingTables, header: TableHeader, row: list[str], as_typed: Cell) -> str | None:
    """Returns the row's fault, if it has one."""
    line, width = as_typed[0], len(header.row)
    if any(row[width:]):
        return (
            f"line {line}: it has more cells than its header. "
            "If its numbers have decimal commas, separate the cells with semicolons"
        )
    row = row + [""] * (width - len(row))
    cells = {name: row[index] for name, index in header.columns.items()}
    if is_vertex := bool(cells.get("x") or cells.get("y")):
        tables.names.append((line, cells.get("name", "")))
        tables.coordinates += [(line, cells["x"]), (line, cells["y"])]
    ends, value = (cells.get("from", ""), cells.get("to", "")), _key(cells.get("value", "1"))
    if value in NO or (is_vertex and not any(ends)):
        return None
    if not all(ends):
        return _half_filled(as_typed)
    tables.ends += [(line, end) for end in ends]
    for place, title in header.others:
        tables.other_columns.setdefault((place, title), []).append(_key(row[place]))
    return None if value in YES else f"line {line}: an edge's value is 1 or 0, not {value!r}"


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """A row of empty cells is given as no cells."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            yield cells if any(cells) else []
    except csv.Error as error:
        raise MsdaError(f"line {reader.line_num}: {error}") from None


def _header(row: list[str]) -> TableHeader | None:
    titles = [cell.partition("(")[0].partition("[")[0].rstrip().lower() for cell in row]  # "x (mm)" is x
    if FIRST_TITLES.isdisjoint(titles):
        return None
    found = _places(titles, range(len(titles)), ("name", "x", "y", "from", "to"))
    vertices, edges = {"x", "y"} <= found.keys(), {"from", "to"} <= found.keys()
    if vertices and "name" not in found and found["x"] and not titles[found["x"] - 1]:
        found["name"] = found["x"] - 1  # a data frame's index has no title
    wanted = ("name", "x", "y") * vertices + ("from", "to") * edges
    columns = {name: index for name, index in found.items() if name in wanted}
    if not edges:
        return TableHeader(row, columns, []) if vertices else None
    rest = [place for place in _edges_side(titles, columns) if place not in columns.values()]
    columns |= _places(titles, rest, ("value",))
    if "value" in columns and titles[columns["value"]] == "value":  # the paper's own title leaves no doubt
        rest = []
    others = [
        (place, titles[place]) for place in rest if place != columns.get("value") and titles[place] != "z"
    ]
    return TableHeader(row, columns, others)


def _places(titles: list[str], among: Sequence[int], names: Sequence[str]) -> dict[str, int]:
    places = {titles[place]: place for place in reversed(among)}
    return {name: places[title] for name in names for title in reversed(COLUMNS[name]) if title in places}


def _edges_side(titles: list[str], columns: dict[str, int]) -> range:
    """Where two tables stand side by side, a column with no title may part them."""
    vertices, edges = columns.get("x", columns["from"]), columns["from"]
    gaps = [place for place in range(min(vertices, edges), max(vertices, edges)) if not titles[place]]
    if not gaps:
        return range(len(titles))
    return range(gaps[0], len(titles)) if vertices < edges else range(gaps[0])


@lru_cache(REMEMBERED_NAMES)
def _key(name: str) -> str:
    """Spreadsheets turn 1 into 1.0, people mix V1 and v1, and é has two spellings in Unicode."""
    if NUMBER.fullmatch(name):
        return f"{float(name.replace(',', '.')):.15g}"
    return unicodedata.normalize("NFC", name.casefold())

"""A table of vertices and a table of edges, as in the paper's Figure 4.

They may be one above the other, side by side, or in two files. A row is read by the header above it.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..drawing import Drawing
from ..errors import DrawingError, MsdaError
from .numbers import NUMBER, read_numbers

SEPARATORS = ("\t", ";", ",", "|")
COLUMNS = {
    "name": ("name", "vertex", "id", "label", "index", "node", "point"),
    "x": ("x",),
    "y": ("y",),
    "from": ("from", "source", "start"),
    "to": ("to", "target", "end"),
    "value": ("value", "connected", "visible"),
}
YES, NO = ("1", "true", "yes"), ("0", "false", "no")

Cell = tuple[int, str]  # line, text


@dataclass
class DrawingTables:
    names: list[Cell] = field(default_factory=list)
    coordinates: list[Cell] = field(default_factory=list)
    ends: list[Cell] = field(default_factory=list)
    commas_are_decimal: bool = False
    fault: str | None = None

    def completed_by(self, other: "DrawingTables") -> "DrawingTables | None":
        """One of both, if one has just the vertices and the other just the edges."""
        for vertices, edges in ((self, other), (other, self)):
            if vertices.names and not vertices.ends and edges.ends and not edges.names:
                fault = vertices.fault or edges.fault
                return DrawingTables(
                    vertices.names, vertices.coordinates, edges.ends, vertices.commas_are_decimal, fault
                )
        return None

    def drawing(self, distance: float | None) -> Drawing:
        if self.fault:
            raise DrawingError(self.fault)
        if not self.names or not self.ends:
            missing = "edges (columns From and To)" if self.names else "vertices (columns x and y)"
            raise DrawingError(f"it lists no {missing}: add that table, or name its file next to this one")
        vertices = np.reshape(read_numbers(self.coordinates, self.commas_are_decimal), (-1, 2))
        numbers = self._vertex_numbers()
        for line, name in self.ends:
            if _key(name) not in numbers:
                raise DrawingError(f"line {line}: there is no vertex {name!r}")
        edges = np.reshape([numbers[_key(name)] for _, name in self.ends], (-1, 2))
        for line, name in (self.ends[2 * loop] for loop in np.flatnonzero(edges[:, 0] == edges[:, 1])):
            raise DrawingError(f"line {line}: it joins vertex {name!r} to itself")
        return Drawing(vertices, edges, distance)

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


def read_tables(text: str) -> Iterator[DrawingTables]:
    """A second table of vertices, or of edges, begins another drawing."""
    separator = next((mark for mark in SEPARATORS if any(_header(row) for _, row in _rows(text, mark))), None)
    if separator is None:
        raise MsdaError("it has no header row with the columns x and y, or From and To")
    tables, columns, header = (
        DrawingTables(commas_are_decimal=separator == ";"),
        dict[str, int](),
        list[str](),
    )
    for line, row in _rows(text, separator):
        if found := _header(row):
            again = ("x" in found and tables.names) or ("from" in found and tables.ends)
            if again and (row != header or (tables.names and tables.ends)):
                yield tables
                tables = DrawingTables(commas_are_decimal=tables.commas_are_decimal)
            columns, header = found, row
        elif _is_remark(row):
            continue
        elif columns and any(row[len(header) :]):
            tables.fault = tables.fault or (
                f"line {line}: it has more cells than its header. "
                "If its numbers have decimal commas, separate the cells with semicolons"
            )
        elif columns:
            _add_row(tables, columns, line, row + [""] * (len(header) - len(row)))
    yield tables


def _is_remark(row: list[str]) -> bool:
    """A comment or a caption. A cut-off row is none, and nor is a spreadsheet's #DIV/0!."""
    filled = [cell for cell in row if cell]
    is_caption = len(filled) == 1 and (" " in filled[0] or re.fullmatch(r"#?[^\W\d]{4,}:?", filled[0]))
    return row[0].startswith("# ") or bool(is_caption)


def _add_row(tables: DrawingTables, columns: dict[str, int], line: int, row: list[str]) -> None:
    cells = {name: row[index] for name, index in columns.items()}
    if "x" in cells and (cells["x"] or cells["y"] or ("from" not in cells and any(row))):
        tables.names.append((line, cells.get("name", "")))
        tables.coordinates += [(line, cells["x"]), (line, cells["y"])]
    if "from" in cells and (cells["from"] or cells["to"] or ("x" not in cells and any(row))):
        value = _key(cells.get("value", "1"))
        if value in YES:
            tables.ends += [(line, cells["from"]), (line, cells["to"])]
        elif value not in NO:
            tables.fault = tables.fault or f"line {line}: an edge's value is 1 or 0, not {value!r}"


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise MsdaError(f"line {reader.line_num}: {error}") from None


def _header(row: Sequence[str]) -> dict[str, int]:
    titles = [re.sub(r"\s*[(\[].*", "", cell).lower() for cell in row]  # "x (mm)" is x
    found = {}
    for name, spellings in COLUMNS.items():
        if places := [titles.index(spelling) for spelling in spellings if spelling in titles]:
            found[name] = places[0]
    vertices, edges = {"x", "y"} <= found.keys(), {"from", "to"} <= found.keys()
    if vertices and "name" not in found and found["x"] and not titles[found["x"] - 1]:
        found["name"] = found["x"] - 1  # a data frame's index has no title
    wanted = ("name", "x", "y") * vertices + ("from", "to", "value") * edges
    return {name: index for name, index in found.items() if name in wanted}


def _key(name: str) -> str:
    """Spreadsheets turn 1 into 1.0, and people mix V1 and v1."""
    return f"{float(name.replace(',', '.')):.15g}" if NUMBER.fullmatch(name) else name.casefold()

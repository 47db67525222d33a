"""The paper's own form of a drawing: its vertices, and Algorithm 1's connection vector."""

import json
import re
import reprlib
from collections.abc import Iterator

import numpy as np

from ..drawing import Drawing
from ..errors import DrawingError, errors_at
from ..geometry.connections import connection_vector, edges_of_connections
from ..versions import PAPER_FORM_FORMAT, check_format
from .numbers import read_numbers
from .text_lines import TextLines

MAX_PAPER_FORM_VERTICES = 2000  # the vector grows with their square
UNKNOWN_CAMERA = "unknown"
KEYWORD = re.compile(r"(format|id|camera|vertices|connections)\b[\s,;:=]*(.*)", re.IGNORECASE)
FIRST_LINE = re.compile(r"^[^\w\n]*format\W+msda-paper-form/", re.IGNORECASE | re.MULTILINE)
BETWEEN_MARKS = str.maketrans("", "", " \t\N{NO-BREAK SPACE},;")

Lines = list[tuple[int, str]]  # each with its number


def paper_form(drawing: Drawing) -> str:
    """One block of text, ending in an empty line."""
    count = len(drawing.vertices)
    _check_count(count)
    if drawing.camera and (any(drawing.camera.centre) or drawing.camera.projection == "oblique"):
        raise DrawingError("the paper's form has no place for a camera's centre or shear: use .jsonl")
    projection = drawing.camera.projection if drawing.camera else UNKNOWN_CAMERA
    lines = [
        f"format {PAPER_FORM_FORMAT}",
        f"id {json.dumps(drawing.id)}",
        f"camera {projection}" + ("" if drawing.distance is None else f" {drawing.distance!r}"),
        f"vertices {count}",
        *(f"{x!r} {y!r}" for x, y in drawing.vertices.tolist()),
        "connections",
        " ".join(map(str, connection_vector(drawing.edges, count).tolist())),
    ]
    return "\n".join(lines) + "\n\n"


def _check_count(count: int) -> None:
    if count > MAX_PAPER_FORM_VERTICES:
        raise DrawingError(f"it has {count} vertices, and the paper's form takes {MAX_PAPER_FORM_VERTICES}")


def is_paper_form(text: str) -> bool:
    return FIRST_LINE.search(text) is not None


def read_paper_form(lines: TextLines) -> Iterator[Drawing | DrawingError]:
    for start, sections in _blocks(lines):
        try:
            yield _drawing(start, sections)
        except DrawingError as error:
            yield error


def _blocks(lines: TextLines) -> Iterator[tuple[int, dict[str, Lines]]]:
    """Each drawing's first line, and its lines under each keyword."""
    start, sections, current = 0, dict[str, Lines](), Lines()
    for whole in lines:
        if FIRST_LINE.match(whole):
            if start:
                yield start, sections
            start, sections, current = lines.number, {}, []
            lines.begin_drawing()
        line = whole.strip(" \t\n,;")
        if not start or not line or line.startswith("#"):
            continue
        if found := KEYWORD.fullmatch(line):
            current = sections[found[1].lower()] = [(lines.number, found[2])]
        else:
            current.append((lines.number, line))
            if current is not sections.get("connections"):
                lines.check_rows(len(current))
    if start:
        yield start, sections


def _drawing(start: int, sections: dict[str, Lines]) -> Drawing:
    if missing := [name for name in ("format", "camera", "vertices", "connections") if name not in sections]:
        raise DrawingError(f"line {start}: the drawing that starts here has no line {missing[0]!r}")
    with errors_at(f"line {start}"):
        check_format(sections["format"][0][1], PAPER_FORM_FORMAT, DrawingError)

    (number, stated), *rows = sections["vertices"]
    if stated != str(len(rows)):
        raise DrawingError(f"line {number}: it states {stated} vertices, and {len(rows)} follow")
    _check_count(len(rows))
    cells = [(number, cell) for number, row in rows for cell in _two_cells(number, row)]
    vertices = np.reshape(read_numbers(cells, commas_are_decimal=True), (-1, 2))
    marks = "".join(line.translate(BETWEEN_MARKS) for _, line in sections["connections"])
    if set(marks) - {"0", "1"} or len(marks) != len(rows) * (len(rows) - 1) // 2:
        raise DrawingError(
            f"line {sections['connections'][0][0]}: {len(rows)} vertices need "
            f"{len(rows) * (len(rows) - 1) // 2} connections, each 0 or 1, and {len(marks)} marks follow"
        )
    edges = edges_of_connections(np.frombuffer(marks.encode(), np.uint8) - ord("0"), len(rows))

    number, camera = sections["camera"][0]
    projection, *stated_distance = re.split(r"[\s,;]+", camera, maxsplit=1)
    distances = read_numbers([(number, text) for text in stated_distance], commas_are_decimal=True)
    record = {"projection": projection, "distance": distances[0] if distances else None}
    known = None if projection.lower() == UNKNOWN_CAMERA else record
    return Drawing.from_json({"id": _name(sections), "camera": known, "vertices": vertices, "edges": edges})


def _two_cells(number: int, row: str) -> list[str]:
    cells = re.split(r",?[\s;]+", row, maxsplit=2)
    if len(cells := cells if len(cells) > 1 else row.split(",", 2)) != 2:
        raise DrawingError(f"line {number}: {reprlib.repr(row)} is not one x and one y")
    return cells


def _name(sections: dict[str, Lines]) -> object:
    text = sections.get("id", [(0, "null")])[0][1]
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text

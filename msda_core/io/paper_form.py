"""The paper's own form of a drawing: its vertices, and Algorithm 1's connection vector."""

import json
import re
from collections.abc import Iterator

import numpy as np

from ..drawing import Drawing
from ..errors import DrawingError, errors_at
from ..geometry.connections import connection_vector, edges_of_connections
from ..versions import PAPER_FORM_FORMAT, check_format
from .numbers import read_numbers

MAX_PAPER_FORM_VERTICES = 2000  # the vector grows with their square
UNKNOWN_CAMERA = "unknown"
KEYWORD = re.compile(r"(format|id|camera|vertices|connections)\b[\s,;:=]*(.*)", re.IGNORECASE)

Lines = list[tuple[int, str]]  # each with its number


def paper_form(drawing: Drawing) -> str:
    """One block of text, ending in an empty line."""
    count = len(drawing.vertices)
    if count > MAX_PAPER_FORM_VERTICES:
        raise DrawingError(f"it has {count} vertices, and the paper's form takes {MAX_PAPER_FORM_VERTICES}")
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


def is_paper_form(text: str) -> bool:
    return re.search(r"^\W*format\W+msda-paper-form/", text, re.IGNORECASE | re.MULTILINE) is not None


def read_paper_form(text: str, distance: float | None) -> Iterator[Drawing | DrawingError]:
    blocks: list[Lines] = []
    for number, line in enumerate(text.splitlines(), 1):
        if is_paper_form(line):
            blocks.append([])
        if blocks and (line := line.strip(" \t,;")) and not line.startswith("#"):
            blocks[-1].append((number, line))
    for block in blocks:
        try:
            yield _drawing(block, distance)
        except DrawingError as error:
            yield error


def _drawing(block: Lines, distance: float | None) -> Drawing:
    sections: dict[str, Lines] = {}
    current: Lines = []
    for number, line in block:
        if found := KEYWORD.fullmatch(line):
            current = sections[found[1].lower()] = [(number, found[2])]
        else:
            current.append((number, line))
    start = block[0][0]
    if missing := [name for name in ("format", "camera", "vertices", "connections") if name not in sections]:
        raise DrawingError(f"line {start}: the drawing that starts here has no line {missing[0]!r}")
    with errors_at(f"line {start}"):
        check_format(sections["format"][0][1], PAPER_FORM_FORMAT, DrawingError)

    (number, stated), *rows = sections["vertices"]
    if stated != str(len(rows)) or len(rows) > MAX_PAPER_FORM_VERTICES:
        raise DrawingError(f"line {number}: it states {stated} vertices, and {len(rows)} follow")
    cells = [(number, cell) for number, row in rows for cell in _two_cells(number, row)]
    vertices = np.reshape(read_numbers(cells, commas_are_decimal=True), (-1, 2))
    marks = re.sub(r"[\s,;]", "", "".join(line for _, line in sections["connections"]))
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
    return Drawing.from_json(
        {"id": _name(sections), "camera": known, "vertices": vertices, "edges": edges}, distance
    )


def _two_cells(number: int, row: str) -> list[str]:
    cells = re.split(r",?[\s;]+", row)
    if len(cells := cells if len(cells) > 1 else row.split(",")) != 2:
        raise DrawingError(f"line {number}: {row!r} is not one x and one y")
    return cells


def _name(sections: dict[str, Lines]) -> object:
    text = sections.get("id", [(0, "null")])[0][1]
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text

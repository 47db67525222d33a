"""Tables on standard output, and messages on standard error."""

import io
import logging
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any


@contextmanager
def notes_on_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("msda_core"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("msda_core: %(message)s"))
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def escape_unprintable() -> None:
    """A letter that the output's encoding lacks is printed as its escape, as on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(text: str) -> None:
    print(text, file=sys.stderr)


def print_rows(rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        print(text_table(list(rows[0]), (list(row.values()) for row in rows)), end="")


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text to the left and numbers to the right."""
    values = list(rows)
    cells = [header, *([_cell(value) for value in row] for row in values)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    textual = [any(isinstance(row[index], str) for row in values) for index in range(len(header))]
    return "".join(
        "  ".join(
            cell.ljust(width) if left else cell.rjust(width)
            for cell, width, left in zip(row, widths, textual, strict=True)
        ).rstrip()
        + "\n"
        for row in cells
    )


def _cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else " ".join(str(value).split())

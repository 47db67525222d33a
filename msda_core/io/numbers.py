"""Numbers as people and spreadsheets type them."""

import re
import reprlib
from collections.abc import Sequence

from ..errors import DrawingError

NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def read_numbers(cells: Sequence[tuple[int, str]], commas_are_decimal: bool) -> list[float]:
    """From (line, text). A decimal comma is taken, unless it could be marking thousands."""
    cells = [(line, text.strip().replace("\N{MINUS SIGN}", "-")) for line, text in cells]
    for line, text in cells:
        if not NUMBER.fullmatch(text):
            raise DrawingError(f"line {line}: {reprlib.repr(text)} is no number")
    if commas := [(line, text) for line, text in cells if "," in text]:
        line, text = commas[0]
        if points := [cell for _, cell in cells if "." in cell]:
            raise DrawingError(f"line {line}: {text!r} has a comma, but {points[0]!r} a point: use one")
        if not commas_are_decimal and all(MAYBE_THOUSANDS.fullmatch(cell) for _, cell in commas):
            raise DrawingError(
                f"line {line}: the comma in {text!r} could mark decimals or thousands: "
                "write a decimal point, and no mark for thousands"
            )
    return [float(text.replace(",", ".")) for _, text in cells]

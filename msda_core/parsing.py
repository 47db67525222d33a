"""Checks that turn the values of a JSON record into typed ones. Each raises `DrawingError`."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .array_types import Floats, Indices
from .errors import DrawingError

LARGEST_NUMBER = 1e100  # its square, and sums of such squares, stay finite

FieldParser = Callable[[Any, str], Any]  # takes a value, and its name for messages


def as_numbers(values: Any, name: str) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError:
        raise DrawingError(f"{name} must have rows of one length") from None
    if array.dtype.kind not in "iuf":
        raise DrawingError(f"{name} must hold numbers only")
    array = array.astype(np.float64)
    usable = np.abs(array) <= LARGEST_NUMBER
    if not usable.all():
        place = f"[{np.argwhere(~usable)[0, 0]}]" if array.ndim else ""
        raise DrawingError(f"{name}{place} holds {array[~usable][0]}, which is no usable number")
    return array


def as_rows(values: Any, name: str, row: tuple[int, ...] = ()) -> Floats:
    """A list of numbers, or of arrays of the shape `row`."""
    array = as_numbers(values, name)
    if array.shape == (0,):
        return array.reshape(0, *row)
    if not array.ndim or array.shape[1:] != row:
        items = {(): "numbers", (2,): "pairs"}.get(row, f"arrays of shape {row}")
        raise DrawingError(f"{name} must be a list of {items}, not of shape {array.shape}")
    return array


def as_indices(values: Any, name: str, row: tuple[int, ...] = ()) -> Indices:
    array = as_rows(values, name, row)
    if ((array < 0) | (array > 2**53) | (array != np.floor(array))).any():
        raise DrawingError(f"{name} must hold whole numbers from 0")
    return array.astype(np.int64)


def as_label(value: Any, name: str) -> str:
    if not isinstance(value, str | int | float):
        raise DrawingError(f"{name} must be text or a number")
    return str(value)


class ParsedFields(NamedTuple):
    values: dict[str, Any]
    rest: dict[str, Any]  # unknown and malformed fields, as they were given
    faults: dict[str, str]  # what is wrong with each malformed one


def parse_fields(record: Mapping[str, Any], parsers: Mapping[str, FieldParser]) -> ParsedFields:
    """For optional fields. A malformed one is set aside, since the drawing can be recovered without it."""
    parsed = ParsedFields({}, {}, {})
    for name, value in record.items():
        if name not in parsers:
            parsed.rest[name] = value
        elif value is not None:
            try:
                parsed.values[name] = parsers[name](value, name)
            except DrawingError as error:
                parsed.rest[name], parsed.faults[name] = value, str(error)
    return parsed


def as_json(values: Mapping[str, Any]) -> dict[str, Any]:
    """Arrays become lists, and fields that are None are left out."""
    return {
        name: value.tolist() if isinstance(value, np.ndarray) else value
        for name, value in values.items()
        if value is not None
    }

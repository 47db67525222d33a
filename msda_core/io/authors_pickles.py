"""The pickles that Mishra & Hélie published. Nothing that a file names is ever called, not even NumPy."""

import io
import pickle
import pickletools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..array_types import Floats
from ..drawing import Drawing
from ..errors import DrawingError, MsdaError
from ..geometry.connections import edges_of_connections
from ..truth import Truth
from .paper_form import MAX_PAPER_FORM_VERTICES

EYE = np.array([7.481, -6.508, 5.344])  # Blender 2.79's default camera, aimed at the origin with Z up
ITEMS_IN_VIEW = 5  # coordinates, connections, degrees, angles and a name
MOST_OPCODES = 1_000_000  # each is checked before loading; the authors' largest file has under 10,000
MOST_ARRAY_VALUES = 4_000_000  # twice the connection vector of the paper's form at its largest
NUMPY_NAMES = ("_reconstruct", "ndarray", "dtype", "scalar")
NUMBER_TYPES = ("f8", "f4", "i8", "i4", "i2", "i1", "u1", "b1")


def read_pickle(path: Path, name: str) -> Iterator[Drawing | DrawingError]:
    """The file shows one object, which gets the `name`."""
    content = load_arrays_only(path)
    if not isinstance(content, list) or not content:
        raise MsdaError("it is no list of views")
    # The cuboid file is one flat list.
    flat = not isinstance(content[0], list | tuple) or len(content[0]) != ITEMS_IN_VIEW
    views = (
        [content[i : i + ITEMS_IN_VIEW] for i in range(0, len(content), ITEMS_IN_VIEW)] if flat else content
    )
    for number, view in enumerate(views, 1):
        try:
            yield _drawing(view, f"{name}/{number}", name)
        except DrawingError as error:
            yield error
        except (TypeError, ValueError, LookupError, OverflowError):
            yield DrawingError("it is not [xyz, connections, degrees, angles, name]")


def load_arrays_only(path: Path) -> Any:
    """Lists, text and numbers as they are, and inert records that `as_array` reads."""
    data = path.read_bytes()
    try:
        for count, (code, argument, _) in enumerate(pickletools.genops(data)):
            if count >= MOST_OPCODES:
                raise MsdaError(f"it is over the limit of {MOST_OPCODES:,} items for a pickle")
            if code.name.endswith("PUT") and isinstance(argument, int) and argument > len(data):
                raise ValueError("it reserves more memory than it could use")
        return _ArraysOnly(io.BytesIO(data), encoding="latin1").load()
    except (
        pickle.UnpicklingError,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        EOFError,
        OverflowError,
        MemoryError,
    ) as error:
        raise MsdaError(f"it is no pickle of plain arrays ({error})") from None


def as_array(item: Any) -> Floats:
    """From a number, an array, a list of numbers, or up to three lists or arrays."""
    if isinstance(item, list | tuple):
        if len(item) > 3:
            return _numbers(item)
        return np.array([_numbers(row) if isinstance(row, list) else _plain_array(row) for row in item])
    return _plain_array(item)


def _numbers(items: Iterable[Any]) -> Floats:
    return np.array([_plain_array(item).item() for item in items])


def _plain_array(item: Any) -> Floats:
    if not isinstance(item, _Record):
        return np.array(float(item))
    _, shape, kind, fortran, data = item.state or (None, (), item.arguments[0], False, item.arguments[1])
    if not isinstance(kind, _Record) or kind.arguments[0] not in NUMBER_TYPES or kind.state[1] not in "<>|=":
        raise ValueError("it is no array of numbers")
    values = np.frombuffer(
        data.encode("latin1") if isinstance(data, str) else data, kind.state[1] + kind.arguments[0]
    )
    if len(values) > MOST_ARRAY_VALUES:
        raise DrawingError(f"it has an array over the limit of {MOST_ARRAY_VALUES:,} numbers")
    return values.reshape(shape, order="F" if fortran else "C").astype(np.float64)


class _Record:
    """Stands for a NumPy object, and only notes what it would have been given."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module in ("numpy", "numpy.core.multiarray", "numpy._core.multiarray") and name in NUMPY_NAMES:
            return _Record
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}")


def _drawing(view: Any, name: str, solid: str) -> Drawing:
    world, connections, degrees = as_array(view[0]).T, as_array(view[1]), as_array(view[2]).reshape(-1)
    count = len(world)
    if world.shape != (count, 3) or count > MAX_PAPER_FORM_VERTICES or degrees.shape != (count,):
        raise ValueError
    edges = edges_of_connections(connections.reshape(-1, count * (count - 1) // 2)[0], count)
    counted = np.bincount(edges.reshape(-1), minlength=count)
    if wrong := np.flatnonzero(counted != degrees).tolist():
        raise DrawingError(
            f"its connections contradict its stored degrees (vertex {wrong[0]} has {counted[wrong[0]]} edges "
            f"and degree {degrees[wrong[0]]:g}), so its edges are not the object's"
        )
    distance = float(np.linalg.norm(EYE))
    right = np.cross([0, 0, 1], EYE) / np.hypot(*EYE[:2])
    points = world @ np.array([right, np.cross(EYE / distance, right), EYE / distance]).T
    if not (points[:, 2] < distance).all():
        raise DrawingError("a vertex is not in front of the paper's camera")
    return Drawing(
        points[:, :2] / (1 - points[:, 2:] / distance),
        edges,
        distance,
        name,
        object=solid,
        truth=Truth(points[:, 2]),
    )

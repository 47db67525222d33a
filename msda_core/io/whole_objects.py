"""What an export knows of the whole object behind each drawing: its mirror planes and hidden vertices."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..array_types import Floats
from ..drawing import Drawing
from ..errors import MsdaError
from .export_folder import OBJECTS, stream_objects
from .reading import Source, Unreadable, stream_drawings

KEY = "whole object"


@dataclass(frozen=True, eq=False)
class WholeObject:
    """In the view frame."""

    mirror_planes: Floats  # (P, 4)
    hidden_vertices: Floats  # (M, 3)


def whole_object(drawing: Drawing) -> WholeObject | None:
    known = drawing.details.get(KEY)
    return known if isinstance(known, WholeObject) else None


def stream_with_objects(sources: Iterable[Source]) -> Iterator[Drawing | Unreadable]:
    """As `stream_drawings`. Those from an export folder also answer `whole_object`."""
    streams = [(Path(source), stream_drawings([source])) for source in sources]
    return (item for path, items in streams for item in _with_objects(path, items))


def _with_objects(path: Path, items: Iterator[Drawing | Unreadable]) -> Iterator[Drawing | Unreadable]:
    if not (path.is_dir() and ((path / OBJECTS).is_file() or any(path.glob(f"shard-*/{OBJECTS}")))):
        yield from items
        return
    # Both files are in the same order, so one object at a time is enough.
    objects = stream_objects(path)
    current: Mapping[str, Any] | None = {}
    for item in items:
        if isinstance(item, Drawing) and (name := item.details.get("object")) is not None:
            while current is not None and current.get("id") != name:
                current = next(objects, None)
            if current is not None:
                item = replace(item, details={**item.details, KEY: _in_view(current, item, path)})
        yield item


def _in_view(solid: Mapping[str, Any], drawing: Drawing, path: Path) -> WholeObject:
    try:
        truth = drawing.details["truth"]
        matrix = np.array(truth["object_to_view"], dtype=float)
        hidden = np.delete(np.array(solid["vertices"], dtype=float), np.array(truth["vertex_ids"], int), 0)
        planes = np.array(solid["symmetry_planes"], dtype=float).reshape(-1, 4) * [1, 1, 1, -1]
        planes = planes @ np.linalg.inv(matrix) * [1, 1, 1, -1]
        planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
        return WholeObject(planes, hidden @ matrix[:3, :3].T + matrix[:3, 3])
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise MsdaError(f"{path}: drawing {drawing.id} does not fit its object ({error})") from None

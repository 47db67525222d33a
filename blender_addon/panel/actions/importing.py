"""A drawing from a file as an object, which Recover then takes like any other."""

import json
import math
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from msda_core.drawing import Drawing
from msda_core.errors import DrawingError, MsdaError
from msda_core.geometry.graphs import distinct_edges
from msda_core.io.reading import Unreadable, stream_drawings

from .additions import is_as_made
from .cameras import DRAWING_RADIUS, drawing_scale, place_camera
from .looking import DrawingLook
from .reading import fingerprint, parsed_drawing
from .recovering import ModelSelection, recover_subject, recovered
from .stage import DRAWING, members, new_subject, own_collection, role, work_on


def import_drawing(context: Any, path: Path, number: int, choice: ModelSelection) -> Any:
    """Drawing `number`, from 1, takes the place of the last import and is recovered. Returns its object."""
    drawing = _read(path, number)
    recovered(context, DrawingLook("", drawing, np.eye(4)), choice)  # if it is refused, nothing has changed
    try:
        points = drawing.points(drawing.true_z())
    except DrawingError:
        points = drawing.points(np.zeros(len(drawing.vertices)))
    own_collection(context)
    name = drawing.id or path.stem
    item = next(filter(_is_untouched, members(context.scene)), None) or new_subject(
        context, name, DRAWING, DRAWING_RADIUS
    )
    item.name = item.data.name = name
    item.data.clear_geometry()
    item.data.from_pydata(points.tolist(), distinct_edges(drawing.edges).tolist(), [])
    state = item.msda
    state.given_name, state.fingerprint = item.name, fingerprint(item.data)
    state.drawing, state.file, state.number = json.dumps(drawing.to_json()), str(path), number

    item.rotation_mode, item.rotation_euler = "XYZ", (math.pi / 2, 0, 0)
    item.scale = (drawing_scale(drawing),) * 3
    place_camera(context, item)
    work_on(context, item)
    recover_subject(context, item, choice)
    return item


def _read(path: Path, number: int) -> Drawing:
    found = next(islice(stream_drawings([path]), number - 1, None), None)
    if found is None:
        raise MsdaError(f"{path.name} holds fewer than {number:,} drawings")
    if isinstance(found, Unreadable):
        raise MsdaError(found.message)
    return found


def _is_untouched(item: Any) -> bool:
    return role(item) == DRAWING and is_as_made(item, drawing_scale(parsed_drawing(item.msda.drawing)))

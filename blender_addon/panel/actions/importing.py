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
from msda_core.geometry.rotations import rotation_matrix
from msda_core.geometry.scene_camera import SceneCamera
from msda_core.io.reading import Unreadable, stream_drawings

from .cameras import place_camera
from .looking import DrawingLook
from .reading import fingerprint
from .recipe import is_hand_edited
from .recovering import ModelSelection, recover_subject, recovered
from .stage import DRAWING, members, new_subject, role, work_on

RADIUS = 1.7  # on the stage, whatever the file's units
DISTANCE = 11.0  # of an orthographic drawing's camera


def import_drawing(context: Any, path: Path, number: int, choice: ModelSelection) -> Any:
    """Drawing `number`, from 1, takes the place of the last import and is recovered. Returns its object."""
    drawing = _read(path, number)
    recovered(context, DrawingLook("", drawing, np.eye(4)), choice)  # if it is refused, nothing has changed
    try:
        points = drawing.points(drawing.true_z())
    except DrawingError:
        points = drawing.points(np.zeros(len(drawing.vertices)))
    name = drawing.id or path.stem
    item = next(filter(_is_untouched, members(context.scene)), None) or new_subject(
        context, name, DRAWING, RADIUS
    )
    item.name = item.data.name = name
    item.data.clear_geometry()
    item.data.from_pydata(points.tolist(), distinct_edges(drawing.edges).tolist(), [])
    state = item.msda
    state.given_name, state.fingerprint = item.name, fingerprint(item.data)
    state.drawing, state.file, state.number = json.dumps(drawing.to_json()), str(path), number

    scale = RADIUS / np.linalg.norm(drawing.vertices, axis=1).max()
    item.rotation_euler, item.scale = (math.pi / 2, 0, 0), (scale,) * 3
    distance = DISTANCE if drawing.distance is None else drawing.distance * scale
    to_world = rotation_matrix((90, 0, 0))
    to_world[1, 3] = -distance
    half = 1.1 * RADIUS / (1 if drawing.distance is None else distance)
    place_camera(
        context, item, SceneCamera(to_world, bool(drawing.distance), (-half, half, -half, half), 1, 1)
    )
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
    return role(item) == DRAWING and item.name == item.msda.given_name and not is_hand_edited(item)

"""The outline that a warped face shows where it folds out of sight, along no edge of its own."""

from dataclasses import replace

import numpy as np

from msda_core.formats.drawing import Floats

from ..solids.triangles import Planes
from .visibility import Occluder, Sight


def fold_lines(sight: Sight) -> Floats:
    """The visible stretches of such folds, in the image: (k, 2, 2). Planar faces have none."""
    solid, camera, opposite = sight.solid, sight.camera, sight.solid.opposite_sides
    planes = Planes.of(sight.points[solid.triangles])
    facing = planes.normals[:, 2] * sight.distance - planes.offsets * camera.perspective
    least = 1e-5 * sight.distance  # so that a planar face seen edge on does not count
    inner = (opposite >= 0) & (solid.facets.repeat(3) == solid.facets[opposite // 3])
    folds = solid.sides[inner & (facing.repeat(3) > least) & (facing[opposite // 3] < -least)]
    if not len(folds):
        return np.empty((0, 2, 2))
    to_camera = sight.object_to_view.copy()
    to_camera[2, 3] -= sight.distance
    centre = np.linalg.inv(sight.object_to_view)[:3, 3]
    (seen,) = Occluder(replace(solid, edges=folds)).look(
        camera, (camera.to_world @ to_camera)[None], centre=centre
    )
    return seen.stretches

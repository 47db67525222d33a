"""The outline that a warped face shows where it folds out of sight, along no edge of its own."""

from dataclasses import replace

import numpy as np

from msda_core.array_types import Floats
from msda_core.geometry.projected_solid import ProjectedSolid
from msda_core.geometry.triangles import Planes

from .visibility import Occluder

EDGE_ON = 1e-5  # radians; a planar face that is seen this nearly edge on shows rounding, and no fold


def fold_lines(projected: ProjectedSolid) -> Floats:
    """The visible stretches of such folds, in the image: (k, 2, 2). Planar faces have none."""
    solid, camera, opposite = projected.solid, projected.camera, projected.solid.opposite_sides
    planes = Planes.of(projected.points[solid.triangles])
    facing = planes.normals[:, 2] * projected.distance - planes.offsets * camera.perspective
    least = EDGE_ON * projected.distance
    inner = (opposite >= 0) & (solid.facets.repeat(3) == solid.facets[opposite // 3])
    folds = solid.sides[inner & (facing.repeat(3) > least) & (facing[opposite // 3] < -least)]
    if not len(folds):
        return np.empty((0, 2, 2))
    to_camera = projected.object_to_view.copy()
    to_camera[2, 3] -= projected.distance
    centre = np.linalg.inv(projected.object_to_view)[:3, 3]
    (seen,) = Occluder(replace(solid, edges=folds)).look(
        camera, (camera.to_world @ to_camera)[None], centre=centre
    )
    return seen.stretches

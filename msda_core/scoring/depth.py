"""Compares depths with the truth, apart from what a drawing cannot show. Needs NumPy alone."""

import numpy as np

from ..array_types import Floats
from ..camera import Camera
from ..errors import DrawingError

FLAT = 1e-6  # a spread of depth, over the drawing's size, that is only rounding


def aligned(z: Floats, true_z: Floats, distance: float | None) -> Floats:
    """The same shape at the truth's mean depth: shifted if orthographic, else scaled about the eye."""
    if distance is None:
        return z + (true_z.mean() - z.mean())
    return distance - (distance - z) * ((distance - true_z.mean()) / (distance - z.mean()))


def depth_error(z: Floats, true_z: Floats, distance: float | None, size: float = 0.0) -> float:
    """std(z − true z) / std(true z) once aligned: 0 is exact, 1 a flat answer and 2 a reversed one."""
    spread = np.std(true_z)
    if spread <= FLAT * size:
        raise DrawingError("its true depth is the same at every vertex, so depth error is undefined")
    return float(np.std(aligned(z, true_z, distance) - true_z) / spread)


def aligned_points(points: Floats, z: Floats, true_z: Floats, camera: Camera) -> Floats:
    """Any points (..., 3) of the shape with depths `z`, moved as `aligned` moves those."""
    if camera.distance is None:
        return points + np.array([*camera.shear, 1]) * (true_z.mean() - z.mean())
    eye = np.array([*camera.centre, camera.distance])
    return eye + (points - eye) * ((camera.distance - true_z.mean()) / (camera.distance - z.mean()))

"""The prior that faces are flat."""

from ..arrays import Array, zeros
from .base import Measure, Prior, cross, dot, unit


class Planarity(Prior):
    """Four points lie in a plane: the unit steps from one to the next span no volume."""

    name = "planarity"

    def measure(self, points: Array, parameters: Array) -> Measure:
        steps, inverse_length = unit(points[:, 1:] - points[:, :-1])
        normals = cross(steps[:, [1, 2, 0]], steps[:, [2, 0, 1]])
        volume = dot(steps[:, 0], normals[:, 0])
        by_step = (normals - volume * steps) * inverse_length
        gradient = zeros(points, points.shape)
        gradient[:, 1:] = by_step
        gradient[:, :-1] -= by_step
        return Measure(volume[None], gradient[:, :, None])

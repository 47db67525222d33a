"""Priors on the angles at corners."""

import math

from ..array_types import Floats
from ..arrays import Array, namespace, zeros
from ..batching.batch import Batch
from .base import Measure, Prior, Terms
from .components import component_dot, inverse_lengths, weighted_mean


def _angles_and_gradient(points: Array) -> tuple[Array, Array]:
    """The angle (B, T) at the first of three points, and its gradient (3, 3, B, T)."""
    xp = namespace(points)
    arms = points[:, 1:] - points[:, :1]
    inverse_length = inverse_lengths(arms)
    arms = arms * inverse_length
    cosine = component_dot(arms[:, 0], arms[:, 1]).clip(-1 + 1e-7, 1 - 1e-7)
    gradient = zeros(points, points.shape)
    scale = inverse_length / xp.sqrt(1 - cosine * cosine)
    gradient[:, 1] = (cosine * arms[:, 0] - arms[:, 1]) * scale[0]
    gradient[:, 2] = (cosine * arms[:, 1] - arms[:, 0]) * scale[1]
    gradient[:, 0] = -(gradient[:, 1] + gradient[:, 2])
    return xp.acos(cosine), gradient


class AtEveryCorner(Prior):
    def terms(self, batch: Batch, guess: Floats) -> list[Terms]:
        return [Terms(self, batch.corners, batch.corner_mask * 1.0)]


class EqualAngles(AtEveryCorner):
    """MSDA (Marill 1991): every corner has the same angle, which is the parameter."""

    name = "msda"
    parameter_count = 1

    def measure(self, points: Array, parameters: Array) -> Measure:
        angles, gradient = _angles_and_gradient(points)
        return Measure(angles - parameters, gradient[:, :, None], zeros(angles, (1, 1, 1, 1)) - 1)

    def fit_parameters(self, points: Array, weights: Array) -> Array:
        return weighted_mean(_angles_and_gradient(points)[0], weights)[:, None]


class RightAngles(AtEveryCorner):
    """A corner is square."""

    name = "perpendicular"

    def measure(self, points: Array, parameters: Array) -> Measure:
        angles, gradient = _angles_and_gradient(points)
        return Measure(angles[None] - math.pi / 2, gradient[:, :, None])

"""Priors on the directions and lengths of edges."""

from ..arrays import Array, namespace, zeros
from .base import Measure, Prior, unit, weighted_mean


class ParallelEdges(Prior):
    """Of four points, the first leads to the second as the third leads to the fourth."""

    name = "parallel"

    def measure(self, points: Array, parameters: Array) -> Measure:
        directions, inverse_length = unit(points[:, 1::2] - points[:, ::2])
        # A direction moves only across itself.
        by_head = -directions[:, :, None] * directions.swapaxes(0, 1)
        for axis in range(3):
            by_head[axis, :, axis] += 1
        by_head *= inverse_length[:, None]
        gradient = zeros(points, (3, 4, 3, *points.shape[2:]))
        gradient[:, 1:3] = by_head
        gradient[:, ::3] = -by_head
        return Measure(directions[:, 0] - directions[:, 1], gradient)


class EqualEdges(Prior):
    """Every edge has the same length, whose logarithm is the parameter."""

    name = "equal"
    parameter_count = 1

    def measure(self, points: Array, parameters: Array) -> Measure:
        direction, inverse_length = unit(points[:, 1] - points[:, 0])
        xp = namespace(points)
        by_head = direction * inverse_length
        gradient = xp.stack([-by_head, by_head], axis=1)[:, :, None]
        return Measure(-xp.log(inverse_length) - parameters, gradient, zeros(points, (1, 1, 1, 1)) - 1)

    def fit_parameters(self, points: Array, weights: Array) -> Array:
        _, inverse_length = unit(points[:, 1] - points[:, 0])
        return -weighted_mean(namespace(points).log(inverse_length), weights)[:, None]

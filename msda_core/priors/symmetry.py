"""The prior that a shape is its own mirror image."""

from ..arrays import Array, namespace, row_numbers, zeros
from .base import Measure, Prior, dot, unit, weighted_mean


class Mirror(Prior):
    """Two points reflect onto each other; a point paired with itself lies on the plane.

    The parameters are the plane's normal, of any length, and its offset along the unit normal.
    """

    name = "symmetry"
    parameter_count = 4

    def measure(self, points: Array, parameters: Array) -> Measure:
        normal, inverse_length = unit(parameters[:3])
        first, second = points[:, 0], points[:, 1]
        height = dot(first, normal) - parameters[3]
        identity = zeros(points, (3, 3, 1, 1))
        for axis in range(3):
            identity[axis, axis] = 1
        along = normal[:, None] * normal
        gradient = zeros(points, (3, 2, 3, *height.shape))
        gradient[:, 0] = identity - 2 * along
        gradient[:, 1] = -identity
        across = first - dot(first, normal) * normal
        by_parameter = zeros(points, (4, 3, *height.shape))
        by_parameter[:3] = -2 * inverse_length * (across[:, None] * normal + height * (identity - along))
        by_parameter[3] = 2 * normal
        return Measure(first - 2 * height * normal - second, gradient, by_parameter)

    def fit_parameters(self, points: Array, weights: Array) -> Array:
        xp = namespace(points)
        spans = points[:, 0] - points[:, 1]
        widest = xp.argmax(dot(spans, spans) * weights, axis=1)[:, None]
        sides = xp.sign(dot(spans, spans[:, row_numbers(weights), widest]))
        summed = (spans * sides * weights).sum(2)
        summed[0] += 1e-6  # a drawing with no pairs still gets a plane
        normal, _ = unit(summed)
        offset = weighted_mean(dot(points[:, 0] + points[:, 1], normal[..., None]), weights) / 2
        return xp.concat([normal, offset[None]]).T

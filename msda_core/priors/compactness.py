"""The prior that a shape has much volume for its surface."""

import numpy as np

from ..array_types import Floats
from ..arrays import Array, zeros
from ..batching.batch import Batch
from .base import Measure, Prior, Terms
from .components import TINY, component_cross, component_dot

REGULAR = 432  # makes the measure 1 for a regular tetrahedron


class Compactness(Prior):
    """V²/S³ (Li, Pizlo & Steinman 2009). A drawing has no back, so it is taken over tetrahedra of vertices.

    S is the sum of the six squared edges, which grows as the surface does.
    """

    name = "compactness"
    strength = 1.0

    def terms(self, batch: Batch, guess: Floats) -> list[Terms]:
        # Vertices are sorted across the drawing, so one from each quarter spans it.
        counts = batch.vertex_mask.sum(1)[:, None, None]
        size = 2 * batch.vertex_mask.shape[1]
        # Multiples of irrational numbers spread the choices evenly in each quarter (a Kronecker sequence).
        shares = (np.arange(4) + np.arange(1, size + 1)[:, None] * np.sqrt([2, 3, 5, 7]) % 1) / 4
        used = (np.arange(size) < 2 * counts[..., 0]) & (counts[..., 0] >= 4)
        return [Terms(self, (shares * counts).astype(np.int64), used * 1.0)]

    def measure(self, points: Array, parameters: Array) -> Measure:
        arms = points[:, 1:] - points[:, :1]
        by_volume = zeros(points, points.shape)
        by_volume[:, 1:] = normals = component_cross(arms[:, [1, 2, 0]], arms[:, [2, 0, 1]])
        by_volume[:, 0] = -normals.sum(1)
        volume = component_dot(arms[:, 0], normals[:, 0])  # six times over
        offsets = points - points.mean(1)[:, None]
        surface = 4 * component_dot(offsets, offsets).sum(0) + TINY**0.5
        scale = REGULAR / surface**3
        gradient = scale * volume * (24 * volume / surface * offsets - 2 * by_volume)
        return Measure((1 - scale * volume**2)[None], gradient[:, :, None])

"""Priors on the directions and lengths of edges."""

import numpy as np

from ..array_types import Floats, Indices
from ..arrays import Array, namespace, zeros
from ..batching.batch import Batch
from ..cues.half_edges import half_edges
from ..cues.vanishing import vanishing_cues
from .base import Measure, Prior, Terms
from .components import inverse_lengths, weighted_mean


class ParallelEdges(Prior):
    """Two edges are parallel: of four points, the first two have the same direction as the last two."""

    name = "parallel"
    strength = 10.0
    reversible = False

    def terms(self, batch: Batch, guess: Floats) -> list[Terms]:
        """Edges that share a vanishing point, or that are parallel in an orthographic drawing."""
        cues = vanishing_cues(batch, half_edges(batch))
        return [parallel_terms(batch, 0 * guess, cues.partner, cues.agreeing * 1.0).packed()]

    def measure(self, points: Array, parameters: Array) -> Measure:
        directions = points[:, 1::2] - points[:, ::2]
        inverse_length = inverse_lengths(directions)
        directions = directions * inverse_length
        # The derivative of a unit vector d by its head is (I − d dᵀ) / length.
        by_head = -directions[:, :, None] * directions.swapaxes(0, 1)
        for axis in range(3):
            by_head[axis, :, axis] += 1
        by_head *= inverse_length[:, None]
        gradient = zeros(points, (3, 4, 3, *points.shape[2:]))
        gradient[:, 1:3] = by_head
        gradient[:, ::3] = -by_head
        return Measure(directions[:, 0] - directions[:, 1], gradient)


def parallel_terms(batch: Batch, z: Floats, partners: Indices, weights: Floats) -> Terms:
    """Each edge with the one that `partners` (B, E) names, turned to point its way at depths `z`."""
    rows = np.arange(len(batch))[:, None]
    steps = np.diff(batch.points(z)[rows[..., None], batch.edges], axis=2)[:, :, 0]
    others = batch.edges[rows, partners]
    others = np.where((steps * steps[rows, partners]).sum(2, keepdims=True) < 0, others[..., ::-1], others)
    return Terms(ParallelEdges(), np.dstack([batch.edges, others]), weights * batch.edge_mask)


class EqualEdges(Prior):
    """Every edge has the same length, whose logarithm is the parameter."""

    name = "equal"
    parameter_count = 1

    def terms(self, batch: Batch, guess: Floats) -> list[Terms]:
        return [Terms(self, batch.edges, batch.edge_mask * 1.0)]

    def measure(self, points: Array, parameters: Array) -> Measure:
        direction = points[:, 1] - points[:, 0]
        inverse_length = inverse_lengths(direction)
        direction = direction * inverse_length
        xp = namespace(points)
        by_head = direction * inverse_length
        gradient = xp.stack([-by_head, by_head], axis=1)[:, :, None]
        return Measure(-xp.log(inverse_length) - parameters, gradient, zeros(points, (1, 1, 1, 1)) - 1)

    def fit_parameters(self, points: Array, weights: Array) -> Array:
        inverse_length = inverse_lengths(points[:, 1] - points[:, 0])
        return -weighted_mean(namespace(points).log(inverse_length), weights)[:, None]

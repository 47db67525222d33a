"""Tells a shape from its depth reversal, which has the same angles: people see the convex one."""

import numpy as np

from ..array_types import Floats
from ..arrays import Array, namespace
from .batch import Batch

DEGREE_WEIGHT = 0.5  # of a vertex's count of edges, against its distance from the centre
DOME_DEPTH = 0.55  # RMS depth in spreads, about that of the front of a ball


def convexity_weights(batch: Batch) -> Floats:
    """(B, N). Their dot product with z is positive for a shape that bulges toward the viewer.

    They add two cues: the middle of the drawing is nearer than its rim, and a vertex with three visible edges
    is nearer than one with two. The best plane is subtracted, so a flat shape scores 0 at any slant.
    """
    mask = batch.vertex_mask
    degree = batch.adjacency().sum(2)
    plane = np.dstack([batch.xy, mask])
    gram = plane.swapaxes(1, 2) @ plane + 1e-9 * np.eye(3)
    leverage = (plane * np.linalg.solve(gram, plane.swapaxes(1, 2)).swapaxes(1, 2)).sum(2)
    rim = leverage * mask.sum(1, keepdims=True)  # squared distance from the centre, for a round outline
    cue = (DEGREE_WEIGHT * np.minimum(degree, 3) - rim)[..., None] * mask[..., None]
    return (cue - plane @ np.linalg.solve(gram, plane.swapaxes(1, 2) @ cue))[..., 0]


def dome(batch: Batch) -> Floats:
    """(B, N): the plainest convex guess."""
    bulge = convexity_weights(batch)
    return DOME_DEPTH * bulge / np.sqrt(batch.mean(bulge**2) + 1e-12)


def made_convex(z: Array, weights: Array) -> Array:
    """Depths (..., N), reversed where they are concave."""
    return namespace(z).where((z * weights).sum(-1)[..., None] < 0, -z, z)

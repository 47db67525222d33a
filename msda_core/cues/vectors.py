"""Vectors on the last axis. NumPy's own `cross` and `norm` cost more to call than to compute."""

import numpy as np

from ..formats.drawing import Floats

NEXT, AFTER_NEXT = np.array([1, 2, 0]), np.array([2, 0, 1])


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def cross(a: Floats, b: Floats) -> Floats:
    return a.take(NEXT, -1) * b.take(AFTER_NEXT, -1) - a.take(AFTER_NEXT, -1) * b.take(NEXT, -1)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors) + 1e-24)


def unit(vectors: Floats) -> Floats:
    return vectors / length(vectors)[..., None]

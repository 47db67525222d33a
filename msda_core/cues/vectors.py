"""Vectors on the last axis. NumPy's own `cross` and `norm` cost more to call than to compute."""

import numpy as np

from ..formats.drawing import Floats


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def cross(a: Floats, b: Floats) -> Floats:
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors) + 1e-24)


def unit(vectors: Floats) -> Floats:
    return vectors / length(vectors)[..., None]

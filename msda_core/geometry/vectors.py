"""Vectors on the last axis. NumPy's own `cross` and `norm` cost more to call than to compute."""

import numpy as np

from ..array_types import Floats

NEXT, AFTER_NEXT = np.array([1, 2, 0]), np.array([2, 0, 1])  # round three axes, or a triangle's corners


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def cross(a: Floats, b: Floats) -> Floats:
    return a.take(NEXT, -1) * b.take(AFTER_NEXT, -1) - a.take(AFTER_NEXT, -1) * b.take(NEXT, -1)


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Zero vectors stay zero."""
    norms = lengths(vectors)
    return vectors / np.maximum(norms, np.finfo(norms.dtype).tiny)[..., None]


def cross_2d(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def reflected(points: Floats, planes: Floats) -> Floats:
    """The mirror images of points (..., N, 3) in planes (..., 4), each a unit normal and an offset."""
    normals = planes[..., None, :3]
    return points - 2 * (points @ normals.swapaxes(-1, -2) - planes[..., None, 3:]) * normals


def rms(vectors: Floats) -> float:
    return float(np.sqrt(dot(vectors, vectors).mean()))

"""Whether two meshes are one shape, apart from place, size, rotation and the order of their vertices."""

import numpy as np
from scipy.spatial import KDTree

from ..array_types import Floats

TOLERANCE = 1e-3  # of the RMS radius: far less than a pixel


def same_shape(first: Floats, second: Floats) -> bool:
    """Of two sets of points. A mirror image is another shape, unless a rotation gives it too."""
    if first.shape != second.shape:
        return False
    one, other = ((points - points.mean(0)) / np.sqrt(points.var(0).sum()) for points in (first, second))
    radii, other_radii = np.linalg.norm(one, axis=1), np.linalg.norm(other, axis=1)
    if np.abs(np.sort(radii) - np.sort(other_radii)).max() > TOLERANCE:
        return False
    # Two points fix a rotation, so try every pair that they could go to.
    far = one[radii.argmax()]
    aside = one[np.linalg.norm(np.cross(one, far), axis=1).argmax()]
    local, tree = one @ _frame(far, aside).T, KDTree(other)
    for start in other[np.abs(other_radii - radii.max()) <= TOLERANCE]:
        fits = np.abs(other_radii - np.linalg.norm(aside)) <= TOLERANCE
        fits &= np.abs(np.linalg.norm(other - start, axis=1) - np.linalg.norm(aside - far)) <= 2 * TOLERANCE
        for end in other[fits]:
            if tree.query(local @ _frame(start, end))[0].max() <= 2 * TOLERANCE:
                return True
    return False


def _frame(first: Floats, second: Floats) -> Floats:
    normal = np.cross(first, second)
    axes = np.array([first, normal, np.cross(first, normal)])
    return axes / np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-12)

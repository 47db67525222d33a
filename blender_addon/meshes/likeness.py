"""The distance between two shapes, whatever their place, size and rotation. Mirror images differ.

A solid is centred on its surface and scaled to an RMS radius of 1. Its signature is the distance to that
surface from points on four spheres, as spherical harmonics. The shape distance is the RMS difference of two
signatures under the rotation that makes it least. Rotation keeps the power in each harmonic degree, which
gives a cheap lower bound (Kazhdan, Funkhouser & Rusinkiewicz 2003), so most pairs need no search.
"""

from functools import cache
from itertools import product

import numpy as np
from mathutils import Matrix, Quaternion

from msda_core.array_types import Floats, Indices
from msda_core.geometry.solid import Solid
from msda_core.geometry.vectors import NEXT, lengths

from .conversion import bvh_tree

SPHERES = np.array([0.5, 0.9, 1.3, 1.7])  # RMS radii: from inside a compact solid to the tips of a spiky one
DEGREE = 8  # resolves limbs about 20° apart, and keeps a signature to 324 numbers
PROBE_RINGS = DEGREE + 4  # more than the harmonics need, since the distance to a surface has creases
BANDS = [slice(degree**2, (degree + 1) ** 2) for degree in range(DEGREE + 1)]
SIGNATURE_SHAPE = (len(SPHERES), BANDS[-1].stop)
COARSE_TURNS = 1500  # about 20° apart, which is as fine as the harmonics
STARTS = 6  # the best coarse turns are all refined, since near symmetry gives several minima
FIRST_FINE_TURN, FINE_RATIO, FINE_LEVELS = 0.15, 3.0, 5  # radians: from half the coarse spacing down to 0.1°
HOPELESS_FACTOR, HOPELESS_MARGIN = 1.5, 0.02  # finer turns do not bring a start this far behind to the front
SUSPECTS_AT_ONCE = 64  # the nearest come first, so one batch mostly settles it
TURNS_AT_ONCE = 50  # bounds the memory


def signature(solid: Solid) -> Floats:
    """(spheres, harmonics), scaled so that Euclidean distance is the RMS difference."""
    areas = lengths(solid.area_vectors)
    corners = solid.vertices[solid.triangles]
    centroid = areas @ corners.mean(1) / areas.sum()
    middles = (corners + corners.take(NEXT, 1)) / 2 - centroid  # these integrate a quadratic exactly
    moments, axes = np.linalg.eigh(np.einsum("t,tci,tcj->ij", areas / (3 * areas.sum()), middles, middles))
    axes[:, 0] *= np.sign(np.linalg.det(axes))
    points = (solid.vertices - centroid) @ axes / np.sqrt(moments.sum())
    tree = bvh_tree(points, solid.triangles)
    distances = np.array([nearest[3] for nearest in map(tree.find_nearest, _probes())])
    weights = _quadrature(PROBE_RINGS)[1]
    return (distances.reshape(len(SPHERES), -1) * weights) @ _probe_harmonics() / np.sqrt(len(SPHERES))


def shape_distance(first: Solid, second: Solid) -> float:
    return signature_distance(signature(first), signature(second))


def asymmetry(solid: Solid) -> float:
    """The shape distance from a solid to its own mirror image."""
    return shape_distance(solid, solid.mirrored())


def signature_distance(first: Floats, second: Floats) -> float:
    products = _band_products(first, second)
    coarse = _coarse_turns()
    scores = coarse @ products.astype(np.float32)
    # The first four turns keep the principal axes, where a near twin is found.
    starts = {int(scores[:4].argmax()), *np.argsort(-scores)[:STARTS].tolist()}
    best = np.inf
    for start in starts:
        turned = _turned(second, coarse[start].astype(np.float64))
        for steps in _fine_turns():
            while choice := int((steps @ _band_products(first, turned)).argmax()):
                closer = _turned(turned, steps[choice])
                if np.linalg.norm(first - closer) >= np.linalg.norm(first - turned) - 1e-9:
                    break
                turned = closer
            if np.linalg.norm(first - turned) > HOPELESS_FACTOR * best + HOPELESS_MARGIN:
                break
        best = min(best, float(np.linalg.norm(first - turned)))
    return float(best)


class DistinctShapes:
    """A growing set of signatures. With `mirror_images`, each stands for its mirror image as well."""

    def __init__(self, min_distance: float, capacity: int, mirror_images: bool = False) -> None:
        self._min_distance = min_distance
        self._signatures = np.empty((capacity, *SIGNATURE_SHAPE), dtype=np.float32)
        self._powers = np.empty((capacity, len(SPHERES) * len(BANDS)), dtype=np.float32)
        self._count = 0
        # Turning a shape inside out about its centre gives a mirror image, and flips the odd degrees.
        self._hands = [sign ** _degrees() for sign in (1.0, -1.0)[: 1 + mirror_images]]

    def is_distinct(self, new: Floats) -> bool:
        """Whether it is at least `min_distance` from all that were added."""
        bounds = lengths(self._powers[: self._count] - _band_powers(new).astype(np.float32))
        suspects = np.flatnonzero(bounds < self._min_distance)
        suspects = suspects[np.argsort(bounds[suspects])]
        for start in range(0, len(suspects), SUSPECTS_AT_ONCE):
            known = self._signatures[suspects[start : start + SUSPECTS_AT_ONCE]].astype(np.float64)
            for near in known[_band_bounds(known, new) < self._min_distance]:
                if any(signature_distance(near, new * hand) < self._min_distance for hand in self._hands):
                    return False
        return True

    def add(self, new: Floats) -> None:
        self._signatures[self._count], self._powers[self._count] = new, _band_powers(new)
        self._count += 1


def _band_powers(coefficients: Floats) -> Floats:
    return np.sqrt(np.add.reduceat(coefficients**2, [band.start for band in BANDS], axis=1)).ravel()


def _band_bounds(known: Floats, new: Floats) -> Floats:
    """Tighter lower bounds: every degree may turn its own way, but alike on all spheres."""
    # The best overlap is the nuclear norm of new' known, which QR reduces to matrices of one row a sphere.
    reduced = [np.linalg.qr(new[:, band].T, mode="r") @ known[..., band] for band in BANDS]
    squares = (np.linalg.eigvalsh(rows @ rows.transpose(0, 2, 1)) for rows in reduced)
    overlap = sum(np.sqrt(np.abs(values)).sum(1) for values in squares)
    return np.sqrt(np.maximum(0, (known**2).sum((1, 2)) + (new**2).sum() - 2 * overlap))


def _degrees() -> Indices:
    return np.sqrt(np.arange(BANDS[-1].stop)).astype(np.int64)


@cache
def _quadrature(rings: int) -> tuple[Floats, Floats]:
    """Directions, and weights that average any polynomial of degree below 2 `rings` exactly."""
    heights, weights = np.polynomial.legendre.leggauss(rings)  # type: ignore[no-untyped-call, unused-ignore]
    z, angle = np.meshgrid(heights, np.arange(2 * rings) * np.pi / rings, indexing="ij")
    directions = np.stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z], -1)
    return directions.reshape(-1, 3), weights.repeat(2 * rings) / (4 * rings)


@cache
def _probes() -> list[list[float]]:
    return (SPHERES[:, None, None] * _quadrature(PROBE_RINGS)[0]).reshape(-1, 3).tolist()


@cache
def _probe_harmonics() -> Floats:
    return _harmonics(_quadrature(PROBE_RINGS)[0])


def _harmonics(directions: Floats) -> Floats:
    """Real spherical harmonics with a mean square of 1, by the recurrence over degrees: (..., harmonics)."""
    x, y, z = np.moveaxis(directions, -1, 0)
    values = np.empty((BANDS[-1].stop, *z.shape))
    diagonal = np.ones_like(z, dtype=complex)
    for order in range(DEGREE + 1):
        if order:
            diagonal = diagonal * (x + 1j * y) * np.sqrt((2 * order + 1) / (2 * order) * (1 + (order == 1)))
        previous, current, last_gain = 0 * diagonal, diagonal, 1.0
        for degree in range(order, DEGREE + 1):
            if degree > order:
                gain = np.sqrt((4 * degree**2 - 1) / (degree**2 - order**2))
                previous, current, last_gain = current, gain * (z * current - previous / last_gain), gain
            values[degree**2 + degree - order] = current.imag
            values[degree**2 + degree + order] = current.real
    return np.moveaxis(values, 0, -1)


@cache
def _in_band() -> Indices:
    return np.flatnonzero(_degrees()[:, None] == _degrees())


def _band_products(first: Floats, second: Floats) -> Floats:
    return (first.T @ second).take(_in_band())


def _turned(coefficients: Floats, turn: Floats) -> Floats:
    matrix = np.zeros((BANDS[-1].stop, BANDS[-1].stop))
    matrix.put(_in_band(), turn)
    return coefficients @ matrix.T


def _turns(rotations: list[Matrix]) -> Floats:
    """What each rotation does to the harmonics: the diagonal blocks of its matrix, in one row."""
    directions, weights = _quadrature(DEGREE + 1)
    weighted = _harmonics(directions).T * weights
    rows = []
    for start in range(0, len(rotations), TURNS_AT_ONCE):
        left, _, right = np.linalg.svd(np.array(rotations[start : start + TURNS_AT_ONCE], dtype=np.float64))
        turned = _harmonics(directions @ (left @ right))
        rows.append(np.hstack([(weighted[b] @ turned[..., b]).reshape(len(turned), -1) for b in BANDS]))
    return np.concatenate(rows)


@cache
def _coarse_turns() -> Floats:
    """Half turns about the axes, then an even spread of rotations (Alexa's super-Fibonacci spiral)."""
    step = np.arange(COARSE_TURNS) + 0.5
    inner, outer = np.sqrt(step / COARSE_TURNS), np.sqrt(1 - step / COARSE_TURNS)
    a, b = 2 * np.pi * step / np.sqrt(2), 2 * np.pi * step / 1.533751168755204
    spiral = np.stack([inner * np.sin(a), inner * np.cos(a), outer * np.sin(b), outer * np.cos(b)], 1)
    rotations = [Quaternion(row).to_matrix() for row in np.concatenate([np.eye(4), spiral]).tolist()]
    return _turns(rotations).astype(np.float32)


@cache
def _fine_turns() -> list[Floats]:
    """For ever smaller angles: no turn, then 26 turns by about that angle."""
    axes = np.array(list(product((0, 1, -1), repeat=3)))
    angles = FIRST_FINE_TURN / FINE_RATIO ** np.arange(FINE_LEVELS)
    return [_turns([Quaternion(axis).to_matrix() for axis in (axes * angle).tolist()]) for angle in angles]

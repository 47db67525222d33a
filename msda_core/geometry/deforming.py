"""Moves vertices while faces stay planar and mirror planes stay true."""

from collections.abc import Sequence
from random import Random

import numpy as np

from msda_core.errors import MsdaError

from ..array_types import Floats, Indices
from .solid import SymmetryPlane

MAX_FLATTENED = 1000  # vertices; each round solves a dense system
ROUNDS = 12  # Gauss-Newton converges within a few, or not at all
FLAT = 2e-8  # of the size, which is below what Blender's single precision can store
DAMPING = 1e-7  # keeps the system solvable where the faces' conditions repeat each other
WAVES = 12  # enough that no one direction shows in their sum
WAVE_NUMBER = 1.5  # radians for each RMS radius, which makes a wave about as long as the object
PHASE_SPREAD = 10  # radians; over a whole turn, so that all phases are alike
SYMMETRY_ROUNDS, SETTLED = 200, 1e-9  # averaging over planes that are not at right angles converges slowly


def flattened(points: Floats, faces: Sequence[Sequence[int]]) -> Floats:
    """Nearby points at which every face is planar.

    Each Gauss-Newton round takes the shortest step that would flatten all faces. That step is unique, so
    it has every symmetry that the points have.
    """
    if len(points) > MAX_FLATTENED:
        raise MsdaError(f"flattening takes up to {MAX_FLATTENED:,} vertices, not {len(points):,}")
    sizes = sorted({len(face) for face in faces} - {3})
    groups = [np.array([face for face in faces if len(face) == size]) for size in sizes]
    tolerance = FLAT * np.ptp(points, axis=0).max()
    for _ in range(ROUNDS if groups else 0):
        jacobian = np.concatenate([_warp_rows(points, group) for group in groups])
        warps = np.einsum("ij,j->i", jacobian, points.ravel())
        if np.abs(warps).max() <= tolerance:
            break
        damped = jacobian @ jacobian.T + DAMPING * np.eye(len(warps))
        points = points - np.einsum("i,ij->j", _solve_repeatably(damped, warps), jacobian).reshape(-1, 3)
    return points


def _solve_repeatably(matrix: Floats, values: Floats) -> Floats:
    """For a positive definite matrix. LAPACK's last bits depend on its thread count, and so would objects."""
    system = np.column_stack([matrix, values])
    for index in range(len(values)):
        row = system[index] / system[index, index]
        system -= system[:, index, None] * row
        system[index] = row
    return system[:, -1]


def _warp_rows(points: Floats, faces: Indices) -> Floats:
    """For f faces of k corners, f (k - 3) rows that measure the heights which no tilt of a plane explains."""
    count, size = faces.shape
    corners = points[faces]
    corners = corners - corners.mean(1, keepdims=True)
    axes = np.linalg.eigh(corners.transpose(0, 2, 1) @ corners)[1]
    tilts = np.concatenate([np.ones((count, size, 1)), corners @ axes[:, :, 1:]], axis=2)
    patterns = np.linalg.qr(tilts, mode="complete")[0][:, :, 3:]
    rows = np.zeros((count, len(points), size - 3, 3))
    rows[np.arange(count)[:, None], faces] = patterns[..., None] * axes[:, None, None, :, 0]
    return rows.transpose(0, 2, 1, 3).reshape(count * (size - 3), -1)


def smooth_shifts(points: Floats, random: Random) -> Floats:
    """A random shift for each point, from waves about as long as the object, so near points move alike."""
    draws = np.array([random.gauss(0, 1) for _ in range(WAVES * 7)]).reshape(WAVES, 7)
    spread = np.sqrt(points.var(0).sum())
    waves = np.sin(
        (points - points.mean(0)) @ draws[:, :3].T * (WAVE_NUMBER / spread) + PHASE_SPREAD * draws[:, 3]
    )
    return waves @ draws[:, 4:]


def symmetric_part(shifts: Floats, mirrors: Sequence[SymmetryPlane]) -> Floats:
    """The part of the shifts that keeps every one of the mirror planes."""
    for _ in range(SYMMETRY_ROUNDS):
        before = shifts
        for mirror in mirrors:
            shifts = (shifts + mirror.reflect(shifts[mirror.partners])) / 2
        if np.abs(shifts - before).max() < SETTLED:
            break
    return shifts

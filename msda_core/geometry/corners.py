"""Corners: the pairs of edges that meet at a vertex. SDA is the standard deviation of their angles."""

from collections.abc import Sequence

import numpy as np

from ..array_types import Floats, Indices
from .graphs import distinct_edges


def pairs_within_runs(run_of: Indices) -> tuple[Indices, Indices]:
    """Every pair of positions i < j that hold the same value in the sorted array `run_of`."""
    position = np.arange(len(run_of))
    later = np.searchsorted(run_of, run_of, side="right") - position - 1
    first = np.repeat(position, later)
    return first, first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)


def corners(edges: Indices) -> Indices:
    """Rows (apex, one neighbour, another neighbour), sorted."""
    edges = distinct_edges(edges)
    spokes = np.concatenate([edges[:, ::-1], edges])
    apex, neighbour = spokes[np.argsort(spokes[:, 0], kind="stable")].T
    first, second = pairs_within_runs(apex)
    return np.stack([apex[first], neighbour[first], neighbour[second]], axis=1)


def angles_at(points: Floats, corner_rows: Indices) -> Floats:
    """Radians, each measured away from its apex."""
    apex, left, right = points[corner_rows.T]
    u, v = left - apex, right - apex
    # Unlike arccos, this keeps its precision near 0 and π.
    u_long, v_long = u * np.linalg.norm(v, axis=1)[:, None], v * np.linalg.norm(u, axis=1)[:, None]
    return 2 * np.arctan2(np.linalg.norm(u_long - v_long, axis=1), np.linalg.norm(u_long + v_long, axis=1))


def corner_angles(points: Floats, edges: Indices) -> Floats:
    return angles_at(points, corners(edges))


def sda(points: Floats, edges: Indices) -> float | None:
    """None where no two edges meet."""
    angles = corner_angles(points, edges)
    return float(angles.std()) if len(angles) else None


def sda_of_each(points: Sequence[Floats], edges: Sequence[Indices]) -> Floats:
    """The SDA of many shapes, taken as one graph for speed. Each must have a corner."""
    starts = np.cumsum([0, *map(len, points)])
    rows = corners(np.concatenate([own + start for own, start in zip(edges, starts, strict=False)]))
    angles, owners = angles_at(np.concatenate(points), rows), np.searchsorted(starts, rows[:, 0], "right") - 1
    angles = angles[np.lexsort((angles, owners))]  # so that not even rounding depends on the vertices' order
    counts = np.bincount(owners)
    deviations = angles - (np.bincount(owners, angles) / counts)[owners]
    return np.sqrt(np.bincount(owners, deviations**2) / counts)

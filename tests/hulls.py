"""Drawings with known truth, made without the add-on."""

import itertools

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from msda_core import Camera, Drawing, Truth

CUBE = np.array(list(itertools.product([-1.0, 1.0], repeat=3)))


def view_of_hull(points, seed=0, distance=11.0, see_through=False):
    """What an eye sees of the convex hull of `points`, turned at random. Also returns the hidden vertices."""
    points = Rotation.random(random_state=seed).apply(points)
    hull = ConvexHull(points)
    normals, offsets = hull.equations[:, :3], hull.equations[:, 3]
    facing = normals[:, 2] > 0 if distance is None else normals[:, 2] * distance + offsets > 0
    edges = {
        tuple(sorted(np.delete(triangle, corner)))
        for face, triangle in enumerate(hull.simplices)
        for corner, other in enumerate(hull.neighbors[face])
        if normals[face] @ normals[other] < 1 - 1e-9 and (facing[face] or see_through)
    }
    seen, edges = np.unique(sorted(edges), return_inverse=True)
    shown = points[seen]
    flat = shown[:, :2] / (1 if distance is None else 1 - shown[:, 2:] / distance)
    camera = Camera("orthographic" if distance is None else "perspective", distance)
    drawing = Drawing(flat, edges.reshape(-1, 2), id=f"view-{seed}", camera=camera, truth=Truth(shown[:, 2]))
    return drawing, points[np.setdiff1d(hull.vertices, seen)]


def box(seed=0, **view):
    """A view that shows three faces."""
    for attempt in itertools.count(1000 * seed):
        drawing, _ = view_of_hull(CUBE * [1.2, 0.9, 0.7], attempt, **view)
        steps = np.diff(drawing.vertices[drawing.edges], axis=1)
        if len(drawing.vertices) >= 7 and np.linalg.norm(steps, axis=2).min() > 0.7:
            return drawing


def gem(seed=0, symmetric=True, **view):
    """The hull of points on an ellipsoid, with one mirror plane or none."""
    rng = np.random.default_rng(seed)
    half = rng.normal(size=(6 if symmetric else 12, 3))
    half[:, 0] = np.abs(half[:, 0]) + 0.3 if symmetric else half[:, 0]
    points = np.concatenate([half, half * [-1, 1, 1]]) if symmetric else half
    return view_of_hull(
        points / np.linalg.norm(points, axis=1, keepdims=True) * [1.6, 1.3, 1.4], seed, **view
    )[0]


def shuffled(drawing, seed):
    """The same drawing in another order, and where each of its vertices came from."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(drawing.vertices))
    edges = rng.permuted(rng.permutation(np.argsort(order)[drawing.edges]), axis=1)
    return Drawing(drawing.vertices[order], edges, camera=drawing.camera), order

"""Finds the mirror planes of a solid from its vertices and edges."""

from typing import Any

import numpy as np
from mathutils import Vector
from mathutils.kdtree import KDTree

from msda_core.array_types import Floats, Indices
from msda_core.geometry.solid import Solid, SymmetryPlane
from msda_core.geometry.vectors import cross, lengths, unit

TOLERANCE = 4e-6  # of the radius: under 1e-5 for objects of the usual size
SEARCH_TOLERANCE = 1e-3  # a plane proposed by one pair of vertices is this rough until it is refitted


def find_mirrors(solid: Solid) -> list[SymmetryPlane]:
    centroid = solid.vertices.mean(0)  # lies on every mirror plane
    points = (solid.vertices - centroid) / solid.radius
    vectors = [Vector(point) for point in points.tolist()]
    tree: Any = KDTree(len(points))
    for index, vector in enumerate(vectors):
        tree.insert(vector, index)
    tree.balance()

    mirrors: list[SymmetryPlane] = []
    tried = set()
    edge_keys = _edge_keys(solid.edges, len(points))
    for guess in _proposed_normals(points):
        partners = _partners(vectors, tree, Vector(guess))
        if partners is None or partners in tried:
            continue
        tried.add(partners)
        order = np.array(partners)
        chords = points - points[order]
        normal = unit((chords @ guess) @ chords)
        normal = np.round(normal * np.sign(normal[np.abs(normal).argmax()]), 12) + 0.0
        mirror = SymmetryPlane(normal, round(float(normal @ centroid), 12) + 0.0, order)
        if (
            normal.any()
            and lengths(mirror.reflect(points) - points[order]).max() <= TOLERANCE
            and np.array_equal(_edge_keys(order[solid.edges], len(points)), edge_keys)
        ):
            mirrors.append(mirror)
    return sorted(mirrors, key=lambda mirror: (-np.abs(mirror.normal).round(4)).tolist())


def _proposed_normals(points: Floats) -> list[list[float]]:
    """A reflection moves one of any three spanning vertices, onto a vertex as far from the centroid."""
    radii = lengths(points)
    first = radii.argmax()
    spans = cross(points[first], points)
    second = lengths(spans).argmax()
    anchors = np.array([first, second, np.abs(points @ spans[second]).argmax()])
    anchor, other = np.nonzero(np.abs(radii[anchors, None] - radii) <= 2 * TOLERANCE)
    chords = points[anchors[anchor]] - points[other]
    return unit(chords[lengths(chords) > SEARCH_TOLERANCE]).tolist()


def _partners(vectors: list[Vector], tree: Any, normal: Vector) -> tuple[int, ...] | None:
    partners = []
    for vector in vectors:
        _, index, distance = tree.find(vector.reflect(normal))
        if distance > SEARCH_TOLERANCE:
            return None
        partners.append(index)
    return tuple(partners)


def _edge_keys(edges: Indices, count: int) -> Indices:
    return np.sort(edges.min(1) * count + edges.max(1))

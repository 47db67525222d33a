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
SEARCH_FACTOR = 10  # the same in tolerances, where a mesh's rounding makes those larger
SEARCH_EDGE_SHARE = 0.25  # of a usual edge; any wider, and every plane would pass the search on a dense ball
COINCIDENT = 2e-5  # of the radius: vertices this near are one corner, as in a mesh file that is welded


def find_mirrors(solid: Solid) -> list[SymmetryPlane]:
    """To within the rounding of the mesh that it was read from."""
    corners, corner_of = _corners(solid)
    centroid = solid.vertices[corners].mean(0)  # lies on every mirror plane
    points, edges = (solid.vertices[corners] - centroid) / solid.radius, corner_of[solid.edges]
    vectors, tree = _search_tree(points)
    tolerance = max(TOLERANCE, solid.slack)
    usual_edge = float(np.median(lengths(points[edges[:, 0]] - points[edges[:, 1]]))) if len(edges) else 0
    reach = max(SEARCH_TOLERANCE, min(SEARCH_FACTOR * tolerance, SEARCH_EDGE_SHARE * usual_edge))

    mirrors: list[SymmetryPlane] = []
    tried = set()
    edge_keys = _edge_keys(edges, len(points))
    for guess in _proposed_normals(points, tolerance, reach):
        partners = _partners(vectors, tree, Vector(guess), reach)
        if partners is None or partners in tried:
            continue
        tried.add(partners)
        order = np.array(partners)
        chords = points - points[order]
        normal = unit((chords @ guess) @ chords)
        normal = np.round(normal * np.sign(normal[np.abs(normal).argmax()]), 12) + 0.0
        mirror = SymmetryPlane(normal, round(float(normal @ centroid), 12) + 0.0, corners[order[corner_of]])
        if (
            normal.any()
            and lengths(mirror.reflect(points) - points[order]).max() <= tolerance
            and np.array_equal(_edge_keys(order[edges], len(points)), edge_keys)
        ):
            mirrors.append(mirror)
    return sorted(mirrors, key=lambda mirror: (-np.abs(mirror.normal).round(4)).tolist())


def _search_tree(points: Floats) -> tuple[list[Vector], Any]:
    vectors = [Vector(point) for point in points.tolist()]
    tree: Any = KDTree(len(points))
    for index, vector in enumerate(vectors):
        tree.insert(vector, index)
    tree.balance()
    return vectors, tree


def _corners(solid: Solid) -> tuple[Indices, Indices]:
    """One vertex for each place that has any, and each vertex's number among those."""
    vectors, tree = _search_tree((solid.vertices - solid.centre) / solid.radius)
    firsts = [min(index for _, index, _ in tree.find_range(vector, COINCIDENT)) for vector in vectors]
    return np.unique(firsts, return_inverse=True)


def _proposed_normals(points: Floats, tolerance: float, reach: float) -> list[list[float]]:
    """A reflection moves one of any three spanning vertices, onto a vertex as far from the centroid."""
    radii = lengths(points)
    first = radii.argmax()
    spans = cross(points[first], points)
    second = lengths(spans).argmax()
    anchors = np.array([first, second, np.abs(points @ spans[second]).argmax()])
    anchor, other = np.nonzero(np.abs(radii[anchors, None] - radii) <= 2 * tolerance)
    chords = points[anchors[anchor]] - points[other]
    return unit(chords[lengths(chords) > reach]).tolist()


def _partners(vectors: list[Vector], tree: Any, normal: Vector, reach: float) -> tuple[int, ...] | None:
    partners = []
    for vector in vectors:
        _, index, distance = tree.find(vector.reflect(normal))
        if distance > reach:
            return None
        partners.append(index)
    return tuple(partners)


def _edge_keys(edges: Indices, count: int) -> Indices:
    return np.unique((edges.min(1) * count + edges.max(1))[edges[:, 0] != edges[:, 1]])

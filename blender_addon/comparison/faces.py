"""The faces of a stimulus that a drawing of it shows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from msda_core.array_types import Floats, Indices
from msda_core.drawing import Drawing
from msda_core.geometry.vectors import unit

CLEARANCE = 1e-4  # of the solid's size: a ray starts this far off its own triangle


def seen_faces(
    drawing: Drawing, vertices: Floats, faces: Sequence[Sequence[int]], triangles: Indices
) -> list[list[int]]:
    """In the drawing's numbering. A face with a hidden corner gives those of its triangles that have none.

    The mesh is in the object's own frame, which the drawing's `truth` relates to the view.
    """
    truth = drawing.details["truth"]
    places = {vertex: place for place, vertex in enumerate(truth["vertex_ids"])}
    to_view = np.array(truth["object_to_view"])
    points = vertices @ to_view[:3, :3].T + to_view[:3, 3]
    owners = defaultdict(set)
    for number, face in enumerate(faces):
        for vertex in face:
            owners[vertex].add(number)
    whole, parts = set(), []
    for triangle in triangles[_in_sight(points, triangles, drawing)].tolist():
        shared = set.intersection(*(owners[vertex] for vertex in triangle))
        if complete := {number for number in shared if all(vertex in places for vertex in faces[number])}:
            whole |= complete
        elif all(vertex in places for vertex in triangle):
            parts.append(triangle)
    return [[places[vertex] for vertex in face] for face in [*(faces[n] for n in sorted(whole)), *parts]]


def _in_sight(points: Floats, triangles: Indices, drawing: Drawing) -> list[bool]:
    """By a ray from each triangle's middle, since open and inside-out meshes have no telling normals."""
    if drawing.details.get("see_through"):
        return [True] * len(triangles)
    middles = points[triangles].mean(1)
    toward = 0 * middles + (0, 0, 1) if drawing.distance is None else unit((0, 0, drawing.distance) - middles)
    centre, size = points.mean(0), np.ptp(points, axis=0).max()
    tree: Any = BVHTree.FromPolygons(
        ((points - centre) / size).tolist(), triangles.tolist(), all_triangles=True
    )
    starts = (middles - centre) / size + CLEARANCE * toward
    return [cast[2] is None for cast in map(tree.ray_cast, starts.tolist(), toward.tolist())]

"""The faces of a stimulus that a drawing of it shows."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from msda_core.array_types import Floats, Indices
from msda_core.drawing import Drawing
from msda_core.errors import DrawingError
from msda_core.geometry.vectors import unit

from ..meshes.conversion import bvh_tree

CLEARANCE = 1e-4  # of the solid's size: a ray starts this far off its own triangle


def seen_faces(
    drawing: Drawing, vertices: Floats, faces: Sequence[Sequence[int]], triangles: Indices
) -> list[list[int]]:
    """In the drawing's numbering. A face with a hidden corner gives those of its triangles that have none.

    The mesh is in the object's own frame, which the drawing's `truth` relates to the view.
    """
    truth = drawing.truth
    if truth is None or truth.vertex_ids is None or truth.object_to_view is None:
        raise DrawingError("its truth does not say which vertices of the mesh it shows")
    places = {vertex: place for place, vertex in enumerate(truth.vertex_ids.tolist())}
    to_view = truth.object_to_view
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
    """By a ray from each triangle's middle, since the normals of an open or inside-out mesh mislead."""
    if drawing.see_through:
        return [True] * len(triangles)
    middles = points[triangles].mean(1)
    toward = 0 * middles + (0, 0, 1) if drawing.distance is None else unit((0, 0, drawing.distance) - middles)
    centre, size = points.mean(0), np.ptp(points, axis=0).max()
    tree = bvh_tree((points - centre) / size, triangles)
    starts = (middles - centre) / size + CLEARANCE * toward
    return [cast[2] is None for cast in map(tree.ray_cast, starts.tolist(), toward.tolist())]

"""OBJ and PLY text. Vertices keep the drawing's order, and edges that bound no face are kept as lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..batching.batch import make_batch
from ..cues.faces import find_faces
from ..cues.half_edges import half_edges
from ..drawing import Drawing
from ..geometry.graphs import distinct_edges
from ..recovery import Recovery


class Mesh(NamedTuple):
    name: str
    points: list[list[float]]
    edges: list[list[int]]
    faces: list[list[int]]


def mesh_of(drawing: Drawing, recovery: Recovery) -> Mesh:
    if recovery.structure is not None:
        faces = recovery.structure.faces
    else:
        batch = make_batch([drawing])
        (rings,) = find_faces(batch, half_edges(batch), batch.sorted_like([recovery.z]) / batch.spread)
        faces = [batch.order[0, ring].tolist() for ring in rings]
    name = re.sub(r"[^\w.,/-]+", "_", recovery.id or "recovery")
    return Mesh(name, recovery.points.tolist(), distinct_edges(drawing.edges).tolist(), faces)


def obj_text(mesh: Mesh, vertices_before: int) -> str:
    sides = {frozenset(side) for face in mesh.faces for side in zip(face, face[1:] + face[:1], strict=True)}
    loose = [edge for edge in mesh.edges if frozenset(edge) not in sides]
    lines = [f"o {mesh.name}", *(_row("v", *point) for point in mesh.points)]
    for kind, rings in (("f", mesh.faces), ("l", loose)):
        lines += [_row(kind, *(vertices_before + vertex + 1 for vertex in ring)) for ring in rings]
    return "\n".join(lines) + "\n"


def ply_text(mesh: Mesh) -> str:
    header = (
        "ply\nformat ascii 1.0\n"
        f"element vertex {len(mesh.points)}\nproperty float x\nproperty float y\nproperty float z\n"
        f"element face {len(mesh.faces)}\nproperty list int int vertex_indices\n"
        f"element edge {len(mesh.edges)}\nproperty int vertex1\nproperty int vertex2\nend_header"
    )
    rows: list[Sequence[float]] = [*mesh.points, *([len(face), *face] for face in mesh.faces), *mesh.edges]
    return "\n".join([header, *(_row(*row) for row in rows)]) + "\n"


def _row(*cells: object) -> str:
    return " ".join(map(str, cells))

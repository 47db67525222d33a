"""Mesh files. Vertices keep their order, and edges that bound no face are kept as lines."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

PLY_OPENING = "ply\nformat ascii 1.0\n"


class PolygonMesh(NamedTuple):
    name: str | None
    points: list[list[float]]
    edges: list[list[int]]
    faces: list[list[int]]


def obj_text(mesh: PolygonMesh, vertices_before: int = 0) -> str:
    """One object of a file, whose earlier objects have `vertices_before` vertices in all."""
    sides = {frozenset(side) for face in mesh.faces for side in zip(face, face[1:] + face[:1], strict=True)}
    loose = [edge for edge in mesh.edges if frozenset(edge) not in sides]
    lines = [] if mesh.name is None else [_row("o", re.sub(r"[^\w.,/-]+", "_", mesh.name))]
    lines += [_row("v", *point) for point in mesh.points]
    for kind, rings in (("f", mesh.faces), ("l", loose)):
        lines += [_row(kind, *(vertices_before + vertex + 1 for vertex in ring)) for ring in rings]
    return "\n".join(lines) + "\n"


def ply_text(mesh: PolygonMesh) -> str:
    header = (
        f"{PLY_OPENING}comment id {json.dumps(mesh.name)}\n"
        f"element vertex {len(mesh.points)}\nproperty float x\nproperty float y\nproperty float z\n"
        f"element face {len(mesh.faces)}\nproperty list int int vertex_indices\n"
        f"element edge {len(mesh.edges)}\nproperty int vertex1\nproperty int vertex2\nend_header"
    )
    rows: list[Sequence[float]] = [*mesh.points, *([len(face), *face] for face in mesh.faces), *mesh.edges]
    return "\n".join([header, *(_row(*row) for row in rows)]) + "\n"


def _row(*cells: object) -> str:
    return " ".join(map(str, cells))

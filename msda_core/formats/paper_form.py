"""The paper's own form of a drawing: its vertices, and Algorithm 1's connection vector."""

import json
from functools import lru_cache
from typing import Any

import numpy as np

from ..errors import DrawingError
from .drawing import Drawing, Indices

FORMAT = "msda-paper-form/1"
MAX_VERTICES = 2000  # the vector grows with their square


@lru_cache(maxsize=16)
def vertex_pairs(count: int) -> tuple[Indices, Indices]:
    """Every pair (i, j) in Algorithm 1's order: those one step apart, then two steps, and so on."""
    first, second = np.triu_indices(count, 1)
    order = np.argsort(second - first, kind="stable")
    return first[order], second[order]


def pair_positions(edges: Indices, count: int) -> Indices:
    """Where each edge (..., 2) stands in `vertex_pairs(count)`."""
    first = edges.min(-1)
    steps_before = edges.max(-1) - first - 1
    return steps_before * count - steps_before * (steps_before + 1) // 2 + first


def connection_vector(edges: Indices, count: int) -> Indices:
    vector = np.zeros(count * (count - 1) // 2, dtype=np.int64)
    vector[pair_positions(edges, count)] = 1
    return vector


def edges_of_connections(vector: Any, count: int) -> Indices:
    return np.stack(vertex_pairs(count), axis=1)[vector != 0]


def paper_form(drawing: Drawing) -> str:
    """One block of text, ending in an empty line."""
    count = len(drawing.vertices)
    if count > MAX_VERTICES:
        raise DrawingError(f"it has {count} vertices, and the paper's form takes {MAX_VERTICES}")
    lines = [
        f"format {FORMAT}",
        f"id {json.dumps(drawing.id)}",
        f"camera {drawing.projection}" + ("" if drawing.distance is None else f" {drawing.distance!r}"),
        f"vertices {count}",
        *(f"{x!r} {y!r}" for x, y in drawing.vertices.tolist()),
        "connections",
        " ".join(map(str, connection_vector(drawing.edges, count).tolist())),
    ]
    return "\n".join(lines) + "\n\n"

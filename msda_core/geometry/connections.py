"""Algorithm 1 of Mishra & Hélie: edges as a vector with a 0 or 1 for every pair of vertices."""

from functools import lru_cache
from typing import Any

import numpy as np

from ..array_types import Indices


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

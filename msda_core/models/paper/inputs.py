"""A batch as the paper's network takes it (section 2.1)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...array_types import Floats, Indices
from ...arrays import Array, Backend
from ...batching.batch import Batch
from ...batching.convexity import convexity_weights
from ...geometry.connections import pair_positions

FIRST_Z_SCATTER = 0.1  # in spreads: the random first depths, small enough to start near flat
COMPLETE_DEGREE = 3  # a corner of a solid has at least this many edges


@dataclass(frozen=True, eq=False)
class Connections:
    """The ones of Algorithm 1's connection vector, for E edges among N vertices."""

    positions: Array  # (B, E): where each stands in the vector
    incidence: Array  # (B, E, N): +1 at an edge's first vertex, −1 at its second; all 0 for padding

    @classmethod
    def of(cls, edges: Indices, mask: Any, size: int, backend: Backend) -> "Connections":
        slots = np.arange(size)
        incidence = (edges[..., :1] == slots).astype(np.float32) - (edges[..., 1:] == slots)
        positions = np.where(mask, pair_positions(edges, size), 0)
        return cls(backend.put(positions), backend.put(incidence * mask[..., None]))


@dataclass(frozen=True, eq=False)
class Inputs:
    origins: Array  # (B, 3, N): the channels x, y and z
    rays: Array  # (B, 3, N)
    mask: Array  # (B, N): 0 for padding
    first_z: Array  # (B, N)
    bound: Array  # (B, 1)
    convexity: Array  # (B, N)
    connections: Connections

    @classmethod
    def of(cls, batch: Batch, first_z: Floats, backend: Backend) -> "Inputs":
        arrays = (
            batch.origins.swapaxes(1, 2),
            batch.rays.swapaxes(1, 2),
            batch.vertex_mask,
            first_z * batch.vertex_mask,
            batch.depth_bound[:, None],
            convexity_weights(batch),
        )
        origins, rays, mask, z, bound, convexity = (backend.put(a.astype(np.float32)) for a in arrays)
        connections = Connections.of(batch.edges, batch.edge_mask, mask.shape[1], backend)
        return cls(origins, rays, mask, z, bound, convexity, connections)


def connections_with_hidden(batch: Batch, backend: Backend) -> Connections:
    """Among 2N vertices: vertex i, if under three of its edges show, is joined to hidden vertex N + i."""
    size = batch.vertex_mask.shape[1]
    incomplete = batch.vertex_mask & (batch.adjacency().sum(2) < COMPLETE_DEGREE)
    hidden_edges = np.broadcast_to(np.arange(size)[:, None] + np.array([0, size]), (len(batch), size, 2))
    edges = np.concatenate([batch.edges, hidden_edges], axis=1)
    return Connections.of(edges, np.concatenate([batch.edge_mask, incomplete], axis=1), 2 * size, backend)

"""Vertices and edges as a graph: its distinct edges and its connected parts."""

import numpy as np

from ..array_types import Indices, Mask
from ..drawing import Drawing


def part_labels(count: int, edges: Indices) -> Indices:
    """For each vertex, the lowest vertex that edges connect it to."""
    labels = np.arange(count)
    while True:
        ends = labels[edges]
        if (ends[:, 0] == ends[:, 1]).all():
            return labels
        np.minimum.at(labels, ends.max(1), ends.min(1))
        while (labels[labels] != labels).any():
            labels = labels[labels]


def largest_part(drawing: Drawing) -> Mask:
    labels = part_labels(len(drawing.vertices), drawing.edges)
    return labels == np.bincount(labels, minlength=1).argmax()


def subdrawing(drawing: Drawing, kept: Mask) -> Drawing:
    """The bare geometry of the parts whose vertices are `kept`."""
    edges = (np.cumsum(kept) - 1)[drawing.edges[kept[drawing.edges[:, 0]]]]
    return Drawing(drawing.vertices[kept], edges, camera=drawing.camera)


def distinct_edges(edges: Indices) -> Indices:
    """Each edge once, as (lower, higher), sorted."""
    base = int(edges.max(initial=0)) + 1
    return np.stack(np.divmod(np.unique(edges.min(1) * base + edges.max(1)), base), axis=1)


def edges_among(edges: Indices, others: Indices, vertex_count: int) -> Mask:
    """Whether each of `edges` is one of `others`, in either direction."""
    return np.isin(np.sort(edges) @ [vertex_count, 1], np.sort(others) @ [vertex_count, 1])

"""The connected parts of a drawing."""

import numpy as np

from ..formats.drawing import Drawing, Indices, Mask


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


def only(drawing: Drawing, kept: Mask) -> Drawing:
    """The bare geometry of the parts whose vertices are `kept`."""
    edges = (np.cumsum(kept) - 1)[drawing.edges[kept[drawing.edges[:, 0]]]]
    return Drawing(drawing.vertices[kept], edges, drawing.distance)

"""The connected parts of a drawing."""

import numpy as np

from ..formats.drawing import Indices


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

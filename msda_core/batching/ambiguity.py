"""Drawings that cannot fix their own depth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..array_types import Mask
from ..geometry.graphs import part_labels
from .batch import Batch

LOOSE_PART_ERROR = 0.75  # of a vertex whose part could be at any depth within the object


class Ambiguity(NamedTuple):
    reason: str
    least_uncertainty: float


def ambiguities(batch: Batch, tied: Mask | None, free: Mask | None) -> Iterator[Ambiguity | None]:
    """`tied` (B, N) marks vertices that a mirror holds together, and `free` those that no prior bears on."""
    count, size = batch.vertex_mask.shape
    starts = np.arange(count)[:, None] * size
    edges = (batch.edges + starts[..., None])[batch.edge_mask]
    labels = part_labels(count * size, edges).reshape(count, size)
    parts = ((labels == starts + np.arange(size)) & batch.vertex_mask).sum(1)
    vertices = batch.vertex_mask.sum(1)
    circuits = batch.edge_mask.sum(1) - vertices + parts  # the cyclomatic number, which counts faces
    if tied is not None and (parts > 1).any():
        rows, members = np.nonzero(tied)
        links = np.stack([members, tied.argmax(1)[rows]], axis=1) + starts[rows]
        labels = part_labels(count * size, np.concatenate([edges, links])).reshape(count, size)
    part_sizes = np.bincount(labels[batch.vertex_mask], minlength=labels.size).reshape(count, size)
    loose = vertices - part_sizes.max(1)
    for row in range(count):
        if circuits[row] == 0:
            yield Ambiguity("its edges enclose no face, so they could lie at any depths", 1.0)
        elif circuits[row] == 1:
            yield Ambiguity("it shows only one face, which could be at any slant", 1.0)
        elif loose[row]:
            yield Ambiguity(
                f"no edge joins {loose[row]} of its {vertices[row]} vertices to the rest, "
                "so they could be nearer or farther",
                LOOSE_PART_ERROR * float(np.sqrt(loose[row] / vertices[row])),
            )
        elif free is not None and free[row].any():
            share = f"{free[row].sum()} of its {vertices[row]} vertices"
            yield Ambiguity(f"the priors do not bear on {share}, which are left at mean depth", 0.0)
        else:
            yield None

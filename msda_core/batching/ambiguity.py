"""Drawings that cannot fix their own depth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..array_types import Indices, Mask
from ..geometry.graphs import part_labels
from .batch import Batch

LOOSE_PART_ERROR = 0.75  # of a vertex whose part could be at any depth within the object


class Ambiguity(NamedTuple):
    reason: str
    least_uncertainty: float


IMPOSSIBLE = Ambiguity("no solid fits it: its parallel lines could be parallel only if it were flat", 1.0)


def ambiguities(
    batch: Batch, tied: Mask | None, in_face: Mask | None, free: Mask | None
) -> Iterator[Ambiguity | None]:
    """Each of the masks is (B, N), as in `BatchEstimate`."""
    count, size = batch.vertex_mask.shape
    starts, labels = np.arange(count)[:, None] * size, batch.part_labels()
    parts = ((labels == np.arange(size)) & batch.vertex_mask).sum(1)
    # The cyclomatic number, which counts faces.
    circuits = batch.edge_mask.sum(1) - batch.vertex_mask.sum(1) + parts
    labels, vertices = labels + starts, batch.listed_counts
    if (parts > 1).any():
        labels = _joined(batch, labels, tied, in_face)
    loose = vertices - np.bincount(labels[batch.is_listed], minlength=labels.size).reshape(count, size).max(1)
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


def _joined(batch: Batch, labels: Indices, tied: Mask | None, in_face: Mask | None) -> Indices:
    """Parts that a mirror ties get one label, and those in a face get the largest part's."""
    links = [np.column_stack([labels.ravel(), np.arange(labels.size)])]
    starts = np.arange(len(batch)) * labels.shape[1]
    if tied is not None:
        rows, members = np.nonzero(tied)
        links.append(np.column_stack([members, tied.argmax(1)[rows]]) + starts[rows, None])
    if in_face is not None:
        sizes = np.bincount(labels[batch.vertex_mask], minlength=labels.size).reshape(labels.shape)
        rows, members = np.nonzero(in_face)
        links.append(np.column_stack([members, sizes.argmax(1)[rows]]) + starts[rows, None])
    return part_labels(labels.size, np.concatenate(links)).reshape(labels.shape)

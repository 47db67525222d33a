"""The regularities of made things that are worth trying on a drawing, weighted by how likely each is."""

import numpy as np

from ...array_types import Floats, Indices
from ...batching.batch import Batch
from ...cues.faces import is_see_through
from ...cues.half_edges import HalfEdges
from ...cues.vanishing import Vanishing
from ...geometry.vectors import unit
from ...priors.angles import EqualAngles
from ...priors.base import Terms, joined_terms
from ...priors.edges import EqualEdges, parallel_terms
from ...priors.planarity import circuit_terms
from .graph import local_terms

LEAST_CHANCE = 0.15
NEARLY_PARALLEL = 0.95  # the cosine between two edges of the guess


def made_terms(batch: Batch, half: HalfEdges, cues: Vanishing, z: Floats, chances: Floats) -> list[Terms]:
    """Right angles, flat faces and parallel edges. `chances` (B, H, priors) is the network's view of each."""
    own = np.arange(half.mask.shape[1])
    turns = half.mask & (half.next != half.twin)
    bends = turns & (half.previous != half.twin) & (half.region_size > 3)
    # A quadrilateral's four paths say the same thing, and so do both turns at a vertex with two edges.
    quad, opens = half.region_size == 4, half.region == own
    repeated = half.at(half.next, half.at(half.twin, half.next)) == half.twin
    distinct = (
        turns & ~(repeated & (own > half.at(half.twin, half.next))),
        bends & (~quad | opens),
        bends & (~quad | opens | half.at(opens, half.previous)),
    )
    weights = [_likely(chances[..., index]) * wanted for index, wanted in enumerate(distinct)]
    right, planar, parallel = local_terms(half, weights)
    by_image = parallel_terms(batch, z, cues.partner, cues.agreeing * 1.0)
    regular = (np.maximum(chances[..., 0], chances[..., 2]) * turns).sum(1) / turns.sum(1)
    partner, cosine = _most_parallel(batch, z)
    by_guess = parallel_terms(batch, z, partner, (cosine > NEARLY_PARALLEL) * _likely(regular)[:, None] / 2)
    flat = _likely((chances[..., 1] * bends).max(1)) * is_see_through(half)
    return [
        right.packed(),
        joined_terms([planar, circuit_terms(batch, z, flat > 0).weighted(flat[:, None])]).packed(),
        joined_terms(
            [parallel, by_image.weighted(1 - 0.5 * (regular < LEAST_CHANCE)[:, None]), by_guess]
        ).packed(),
    ]


def uniform_terms(batch: Batch, chances: Floats, sda: Floats) -> list[Terms]:
    """All edges equal, and all angles equal, where either might be so."""
    mask = np.concatenate([batch.edge_mask] * 2, axis=1)
    equal = (chances[..., 3] * mask).sum(1) / mask.sum(1) > 0.02
    return [
        Terms(EqualEdges(), batch.edges, batch.edge_mask * equal[:, None] * 1.0).packed(),
        Terms(EqualAngles(), batch.corners, batch.corner_mask * (sda < 0.06)[:, None] * 1.0).packed(),
    ]


def _likely(chance: Floats) -> Floats:
    return chance * (chance > LEAST_CHANCE)


def _most_parallel(batch: Batch, z: Floats) -> tuple[Indices, Floats]:
    ends = batch.points(z)[np.arange(len(batch))[:, None, None], batch.edges]
    directions = unit(ends[:, :, 1] - ends[:, :, 0])
    cosines = np.abs(directions @ directions.swapaxes(1, 2)) * (1 - np.eye(directions.shape[1]))
    return cosines.argmax(2), cosines.max(2)

"""Trials of the regularities of made things."""

from collections.abc import Sequence

import numpy as np

from ...array_types import Floats, Mask
from ...cues.vanishing import Vanishing
from ...priors.base import Terms
from ...priors.edges import parallel_terms
from .candidates import Candidates, Court

DEFIANT_SHARE = 0.3


def worth_trying(terms: Sequence[Terms]) -> Mask:
    return np.asarray(sum(item.weights.sum(1) for item in terms)) >= 1.5


def try_made(
    court: Court, z: Floats, slack: Floats, made: Sequence[Terms], uniform: Sequence[Terms]
) -> list[Candidates]:
    """Made things' regularities alone, and again with equal edges or angles."""
    plain, even = np.flatnonzero(worth_trying(made)), np.flatnonzero(worth_trying(uniform))
    rows = np.concatenate([plain, even])
    if not len(rows):
        return []
    second = (np.arange(len(rows)) >= len(plain))[:, None]
    terms = [*(item.take(rows) for item in made), *(item.take(rows).weighted(second) for item in uniform)]
    return [court.trial(rows, z[rows], slack[rows], others=[item.packed() for item in terms])]


def try_vanishing_points(court: Court, cues: Vanishing, z: Floats, flat: Terms) -> list[Candidates]:
    """Where the guess defies the drawing's vanishing points, they get a trial that barely heeds the guess."""
    rows = np.flatnonzero(court.defiance(np.arange(len(z)), z) > DEFIANT_SHARE)
    if not len(rows):
        return []
    parallel = parallel_terms(court.batch, 0 * z, cues.partner, cues.agreeing * 1.0)
    terms = [item.take(rows).packed() for item in (parallel, flat)]
    belief = court.guess.take(court.backend.put(rows)).widened(0.3)
    return [court.trial(rows, z[rows], np.ones(len(rows)), others=terms, belief=belief)]

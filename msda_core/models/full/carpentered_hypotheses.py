"""Hypotheses that a solid has right angles, flat faces and parallel edges, as carpentered things do."""

from collections.abc import Sequence

import numpy as np

from ...array_types import Mask
from ...cues.vanishing import VanishingCues
from ...priors.base import Terms
from ...priors.edges import parallel_terms
from .candidates import Candidates
from .fitting import Fitter, Hypotheses

LEAST_TOTAL_WEIGHT = 1.5  # of a hypothesis's terms: one term alone can always be met
VIOLATING_SHARE = 0.3  # of edges that miss their vanishing point, past which the guess is doubted
DOUBTED_VARIANCE, DOUBTED_ERROR = 0.3, 1.0  # given to such a guess, in spreads, so that it barely counts


def worth_fitting(terms: Sequence[Terms]) -> Mask:
    return np.asarray(sum(item.weights.sum(1) for item in terms)) >= LEAST_TOTAL_WEIGHT


def fit_carpentered(
    fitter: Fitter, carpentered: Sequence[Terms], uniform: Sequence[Terms]
) -> list[Candidates]:
    """The `carpentered` terms alone, and again with the `uniform` ones: equal edges or equal angles."""
    alone, with_uniform = np.flatnonzero(worth_fitting(carpentered)), np.flatnonzero(worth_fitting(uniform))
    rows = np.concatenate([alone, with_uniform])
    if not len(rows):
        return []
    has_uniform = (np.arange(len(rows)) >= len(alone))[:, None]
    terms = [*(t.take(rows) for t in carpentered), *(t.take(rows).weighted(has_uniform) for t in uniform)]
    guess = fitter.unconstrained
    error = guess.vertex_error(fitter.batch)[rows]
    return [fitter.fit(Hypotheses(rows, guess.z[rows], error, terms=[item.packed() for item in terms]))]


def fit_vanishing_points(fitter: Fitter, cues: VanishingCues, flat_faces: Terms) -> list[Candidates]:
    """Where the guess contradicts the drawing's vanishing points, fits those and nearly ignores the guess."""
    z = fitter.unconstrained.z
    rows = np.flatnonzero(fitter.vanishing_violations(np.arange(len(z)), z) > VIOLATING_SHARE)
    if not len(rows):
        return []
    parallel = parallel_terms(fitter.batch, 0 * z, cues.partner, cues.agreeing * 1.0)
    terms = [item.take(rows).packed() for item in (parallel, flat_faces)]
    belief = fitter.guess.take(fitter.backend.put(rows)).widened(DOUBTED_VARIANCE)
    return [
        fitter.fit(Hypotheses(rows, z[rows], np.full(len(rows), DOUBTED_ERROR), terms=terms, belief=belief))
    ]

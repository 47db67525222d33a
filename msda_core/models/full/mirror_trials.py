"""Trials of mirror planes: alone, two together, and with the regularities of made things."""

from collections.abc import Callable, Sequence

import numpy as np

from ...array_types import Floats, Indices
from ...cues.mirrors import UNPAIRED, has_partner, propose_mirrors
from ...priors.base import Terms
from ...priors.symmetry import mirrored_depths
from .belief import Belief
from .candidates import PLANES, Candidates, Court
from .made_trials import worth_trying

MIRRORS_TRIED = 4
TRIES, IMAGE_SLACKS = 12, (0.03, 0.012)  # planes, and the slack in spreads for each round of matching
KEEN_TRIES, KEEN_IMAGE_SLACKS, KEEN_DEPTH_SLACK = 64, (0.004, 0.002), 0.7
MATCHING_CELLS = 2e5  # planes × vertices²: large drawings get fewer tries
LARGE = 256  # vertices. A trial's cost grows with their cube, so above this only the best mirror gets one
DOUBTFUL_ERROR = 0.25
WEAKEST_MIRROR = 0.3  # of the best proposal's score


def try_single_mirrors(court: Court, so_far: Candidates, slack: Floats) -> Candidates:
    """Those that hold, the least risky of each drawing first."""
    slack = np.where(so_far.held.any(1), np.minimum(slack, so_far.spread), slack).clip(0.05, 0.3)
    mirrors = _try_proposals(court, so_far.rows, so_far.z, slack, IMAGE_SLACKS, TRIES)

    # A poor guess hides a mirror, so look again and trust the image alone.
    rows = np.flatnonzero(Candidates.joined([so_far, mirrors]).best().error > np.log(DOUBTFUL_ERROR))
    if len(rows) and so_far.z.shape[1] <= LARGE:
        slack = np.full(len(rows), KEEN_DEPTH_SLACK)
        again = _try_proposals(court, rows, so_far.z[rows], slack, KEEN_IMAGE_SLACKS, KEEN_TRIES)
        mirrors = Candidates.joined([mirrors, again])

    mirrors = mirrors.take(np.lexsort((mirrors.risk, mirrors.rows)))
    leader, partners = np.searchsorted(mirrors.rows, mirrors.rows), mirrors.partners[:, 0]
    repeats = ((partners == partners[leader]) & has_partner(partners)).any(1)
    return mirrors.take(np.flatnonzero(~repeats | (leader == np.arange(len(leader)))))


def _try_proposals(
    court: Court, rows: Indices, z: Floats, slack: Floats, image_slacks: tuple[float, ...], tries: int
) -> Candidates:
    """Those that hold, each at its better tolerance."""
    count, tries = MIRRORS_TRIED if z.shape[1] <= LARGE else 1, _affordable(tries, z.shape[1])
    proposals = propose_mirrors(court.batch.take(rows), z, slack, image_slacks, count, tries)
    which, ranks = np.nonzero(proposals.scores > WEAKEST_MIRROR * proposals.scores[:, :1])
    if not len(which):
        return court.unconstrained.take(which)
    put, rows, partners = court.backend.put, rows[which], proposals.partners[which, ranks]
    start = mirrored_depths(court.batch.take(rows), partners, proposals.planes[which, ranks], z[which])
    # In perspective a mirror settles the depth reversal, which the network may have got wrong.
    signs = np.where((start * z[which] * (partners != UNPAIRED)).sum(1, keepdims=True) < 0, -1.0, 1.0)
    belief = court.guess.take(put(rows))
    belief = Belief(belief.mean * put(signs), belief.covariance)
    tried = court.trial(rows, start, 1.5 * slack[which], [partners], belief=belief)
    loose, exact = np.where(tried.holds >= 0, tried.risk, np.inf).reshape(2, -1)
    return tried.take(
        (np.arange(len(rows)) + len(rows) * (exact <= loose))[np.minimum(loose, exact) < np.inf]
    )


def _completed(court: Court, leaders: Candidates) -> Candidates:
    """A mirror's own solution is a far better guess, in which its other pairs and a second plane show."""
    batch, known = court.batch.take(leaders.rows), leaders.partners[:, 0]
    slack = (leaders.depth_slack(batch) * 1.5).clip(0.06, 0.2)
    proposals = propose_mirrors(batch, leaders.z, slack, IMAGE_SLACKS, 2, _affordable(TRIES, known.shape[1]))
    same = ((proposals.partners == known[:, None]) & has_partner(known)[:, None]).any(2)
    rows = np.arange(len(known))
    fuller, other = proposals.partners[rows, same.argmax(1)], proposals.partners[rows, same.argmin(1)]
    free = (known == UNPAIRED) & (fuller != UNPAIRED) & (known[rows[:, None], fuller] == UNPAIRED)
    fuller = np.where(free & same.any(1, keepdims=True), fuller, known)
    scores = proposals.scores
    has_other = ~same.all(1) & (scores[rows, same.argmin(1)] > WEAKEST_MIRROR * scores[:, 0])
    grown, joint = np.flatnonzero((fuller != known).any(1)), np.flatnonzero(has_other)
    if not len(chosen := np.concatenate([grown, joint])):
        return leaders
    planes = [fuller[chosen], np.where(np.arange(len(chosen))[:, None] < len(grown), UNPAIRED, other[chosen])]
    tried = court.trial(leaders.rows[chosen], leaders.z[chosen], 2 * slack[chosen], planes)
    return Candidates.joined([leaders, tried]).best()


def _affordable(tries: int, size: int) -> int:
    return int(np.clip(MATCHING_CELLS / size**2, MIRRORS_TRIED, tries))


def try_with_mirrors(
    court: Court,
    mirrors: Candidates,
    so_far: Candidates,
    made: Sequence[Terms],
    hinted_belief: Callable[[Candidates], Belief],
) -> list[Candidates]:
    """Completes the best mirror, asks the network again for what it leaves free, and adds the rest."""
    # Where other regularities have fixed every depth, a mirror can add nothing.
    mirrors = mirrors.take(
        np.flatnonzero(~so_far.held.any(1)[mirrors.rows] | (so_far.spread[mirrors.rows] > 1e-3))
    )
    if not len(mirrors):
        return []
    first = _completed(court, mirrors.best())
    belief = hinted_belief(first)
    planes = [
        first.partners[:, p] for p in range(PLANES) if p == 0 or (first.partners[:, p] != UNPAIRED).any()
    ]
    found = [first, court.trial(first.rows, first.z, np.zeros(len(first)), planes, (), belief, hinted=True)]
    if len(chosen := np.flatnonzero(worth_trying(made)[first.rows])):
        rows, start = first.rows[chosen], found[-1].take(chosen)
        terms = [item.take(rows).packed() for item in made]
        planes = [partners[chosen] for partners in planes]
        found.append(
            court.trial(rows, start.z, 2 * start.spread, planes, terms, belief.take(chosen), hinted=True)
        )
    return found

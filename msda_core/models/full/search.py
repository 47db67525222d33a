"""The order in which regularities are tried on a batch."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Backend, to_numpy
from ...cues.faces import is_see_through
from ...cues.half_edges import HalfEdges, half_edges
from ...cues.mirrors import UNPAIRED, has_partner, propose_mirrors
from ...cues.vanishing import Vanishing, vanishing
from ...cues.vectors import dot, unit
from ...figures.batch import Batch
from ...formats.drawing import Floats, Indices, Mask
from ...priors.base import Terms
from ...priors.edges import parallel_terms
from ...priors.symmetry import mirrored_depths
from ..network import Parameters
from . import network
from .belief import Belief, make_hint
from .candidates import PLANES, Candidates, Court, Witness
from .compact import kept_compact
from .graph import make_graph
from .judge import logged
from .proposals import made_terms, uniform_terms

MIRRORS_TRIED = 4
TRIES, IMAGE_SLACKS = 12, (0.03, 0.012)  # planes, and the slack in spreads for each round of matching
KEEN_TRIES, KEEN_IMAGE_SLACKS, KEEN_DEPTH_SLACK = 64, (0.004, 0.002), 0.7
MATCHING_CELLS = 2e5  # planes × vertices²: large drawings get fewer tries
LARGE = 256  # vertices. A trial's cost grows with their cube, so above this only the best mirror gets one
DEFIANT_SHARE = 0.3
DOUBTFUL_ERROR = 0.25
WEAKEST_MIRROR = 0.3  # of the best proposal's score


@dataclass(frozen=True, eq=False)
class Findings:
    batch: Batch
    half: HalfEdges
    best: Candidates  # one for each drawing, in order
    mirrors: Candidates  # every single mirror that is judged to hold
    compacted: Mask


def search(
    batch: Batch,
    parameters: Parameters,
    judge: Parameters,
    sizes: network.Sizes,
    backend: Backend,
    without: Collection[str] = (),
    witness: Witness | None = None,
) -> Findings:
    half = half_edges(batch)
    cues = vanishing(batch, half)
    graph = make_graph(batch, half, cues, backend)
    before = network.first_rounds(parameters, sizes, graph)[-1]
    last = network.last_round(parameters, sizes, graph, before, None)
    chances = (1 + np.tanh(to_numpy(last.outputs[..., network.HOLDS]) / 2)) / 2
    roles = to_numpy(graph.mean_at_tails(before.outputs[..., network.ROLES]))
    converging = cues.agreeing & (batch.perspective[:, None] > 0)
    rises = np.where(converging, to_numpy(graph.vanishing_rise)[:, : converging.shape[1]], np.nan)
    facts = _drawing_facts(batch, half, cues, last.belief, chances, roles)
    court = Court(batch, half, rises, last.belief, facts, roles, judge, backend, witness)

    guess = court.unconstrained
    slack = guess.spread * np.sqrt(batch.mean(guess.z**2))[:, 0]
    made = [
        item.weighted(item.prior.name not in without)
        for item in made_terms(batch, half, cues, guess.z, chances)
    ]
    uniform = uniform_terms(batch, chances, batch.sda(guess.z))
    uniform = [item.weighted(item.prior.name not in without) for item in uniform]
    found = [guess, *_try_made(court, guess.z, slack, made, uniform)]
    if "parallel" not in without:
        found += _try_vanishing_points(court, cues, guess.z, flat=made[1])

    def hinted_belief(mirrored: Candidates) -> Belief:
        rows, own = backend.put(mirrored.rows), batch.take(mirrored.rows)
        hint = make_hint(own, list(mirrored.partners.swapaxes(0, 1)), mirrored.z, mirrored.noise, backend)
        return network.last_round(parameters, sizes, graph.take(rows), before.take(rows), hint).belief

    mirrors = guess.take(np.arange(0))
    if "symmetry" not in without:
        so_far = Candidates.joined(found).best()
        mirrors = _try_single_mirrors(court, so_far, slack)
        found += _try_with_mirrors(court, mirrors, so_far, made, hinted_belief)
    everything = Candidates.joined(found)
    best = everything.best()
    best, compacted = (
        replace(best, held=_held_by_any_alike(best, everything)),
        np.zeros(len(best), dtype=bool),
    )
    if "compactness" not in without:
        best, compacted = kept_compact(batch, best)
    return Findings(batch, half, best, mirrors, compacted)


def _held_by_any_alike(best: Candidates, everything: Candidates) -> Floats:
    """Several sets of regularities can give the one shape, and then all of them hold for it."""
    rows, held = everything.rows, best.held.copy()
    alike = (
        np.abs(everything.z - best.z[rows]).max(1)
        < 4 * np.maximum(best.noise[rows], everything.noise) + 0.003
    )
    chosen = alike & (everything.holds >= 0)
    np.maximum.at(held, rows[chosen], everything.held[chosen])
    return held


def _drawing_facts(
    batch: Batch, half: HalfEdges, cues: Vanishing, belief: Belief, chances: Floats, roles: Floats
) -> Floats:
    mask = half.mask
    variance = batch.mean(np.einsum("bii->bi", to_numpy(belief.covariance)))
    spread = np.sqrt(variance / (batch.mean(to_numpy(belief.mean) ** 2) + 1e-6))
    # Corners that the network calls square and could not make so betray a shape that it has misread.
    before, at, after = batch.points(to_numpy(belief.mean))[
        np.arange(len(batch))[:, None, None], half.paths[..., 1:]
    ].transpose(2, 0, 1, 3)
    squareness = chances[..., 0] * mask
    skew = (np.abs(dot(unit(before - at), unit(after - at))) * squareness).sum(1) / (squareness.sum(1) + 1)
    return np.column_stack([
        logged(spread, 1e-3) + 1, np.log(batch.vertex_mask.sum(1).clip(0, 80) / 16), batch.perspective == 0,
        is_see_through(half), batch.mean(np.tanh(roles[..., 0] / 2)),
        cues.agreeing.sum(1) / batch.edge_mask.sum(1), logged(skew, 1e-3) + 1,
        (chances * mask[..., None]).sum(1) / mask.sum(1, keepdims=True) * 2 - 0.5,
    ])  # fmt: skip


def _worth_trying(terms: Sequence[Terms]) -> Mask:
    return np.asarray(sum(item.weights.sum(1) for item in terms)) >= 1.5


def _try_made(
    court: Court, z: Floats, slack: Floats, made: Sequence[Terms], uniform: Sequence[Terms]
) -> list[Candidates]:
    """Made things' regularities alone, and again with equal edges or angles."""
    plain, even = np.flatnonzero(_worth_trying(made)), np.flatnonzero(_worth_trying(uniform))
    rows = np.concatenate([plain, even])
    if not len(rows):
        return []
    second = (np.arange(len(rows)) >= len(plain))[:, None]
    terms = [*(item.take(rows) for item in made), *(item.take(rows).weighted(second) for item in uniform)]
    return [court.trial(rows, z[rows], slack[rows], others=[item.packed() for item in terms])]


def _try_vanishing_points(court: Court, cues: Vanishing, z: Floats, flat: Terms) -> list[Candidates]:
    """Where the guess defies the drawing's vanishing points, they get a trial that barely heeds the guess."""
    rows = np.flatnonzero(court.defiance(np.arange(len(z)), z) > DEFIANT_SHARE)
    if not len(rows):
        return []
    parallel = parallel_terms(court.batch, 0 * z, cues.partner, cues.agreeing * 1.0)
    terms = [item.take(rows).packed() for item in (parallel, flat)]
    belief = court.guess.take(court.backend.put(rows)).widened(0.3)
    return [court.trial(rows, z[rows], np.ones(len(rows)), others=terms, belief=belief)]


def _try_single_mirrors(court: Court, so_far: Candidates, slack: Floats) -> Candidates:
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
    slack = (leaders.spread * np.sqrt(batch.mean(leaders.z**2))[:, 0] * 1.5).clip(0.06, 0.2)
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


def _try_with_mirrors(
    court: Court,
    mirrors: Candidates,
    so_far: Candidates,
    made: Sequence[Terms],
    hinted_belief: Callable[[Candidates], Belief],
) -> list[Candidates]:
    """Completes the best mirror, asks the network again for what they leave free, and adds the rest."""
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
    if len(chosen := np.flatnonzero(_worth_trying(made)[first.rows])):
        rows, start = first.rows[chosen], found[-1].take(chosen)
        terms = [item.take(rows).packed() for item in made]
        planes = [partners[chosen] for partners in planes]
        found.append(
            court.trial(rows, start.z, 2 * start.spread, planes, terms, belief.take(chosen), hinted=True)
        )
    return found

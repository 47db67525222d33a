"""Fits hypotheses of regularity to a batch, and has the judge verify each result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...array_types import Floats, Indices, Mask
from ...arrays import Array, Backend, to_numpy
from ...batching.batch import Batch
from ...cues.half_edges import HalfEdges
from ...cues.mirrors import FEWEST_PAIRED, UNPAIRED, has_partner
from ...geometry.vectors import lengths
from ...priors.base import Terms
from ...priors.symmetry import mirror_terms
from ...solving.problem import Problem
from ...solving.robust import LOOSE_TOLERANCE, RobustSolution, solve_robustly
from ..network import Parameters
from .belief import LEAST_VARIANCE, Belief
from .candidates import MOST_MIRRORS, Candidates
from .judge import run_judge
from .judge_features import (
    PRIOR_NAMES,
    MirrorFeatures,
    guess_features,
    judge_features,
    mirror_features,
    relative_error,
    solution_features,
)

INLIER_WEIGHT = 0.25  # the Geman–McClure weight of a term that misses by the whole tolerance
# The first tolerance is this many start errors, up to this many spreads.
START_ERRORS, WIDEST_TOLERANCE = 3, 0.5
# To the loose tolerance. A mirror's start is solved already, so it needs fewer.
MIRROR_STEPS, OTHER_STEPS = 3, 4
LEAST_REDUNDANCY = 0.5  # an exact fit with less is exact only because nothing in the image checks it
VANISHING_TOLERANCE = 0.03  # of an edge's length and rise: a larger miss violates its vanishing point
# "All equal" is reported only if nearly all are; the other priors may hold in just a part of the drawing.
LEAST_INLIER_SHARES = np.array([0.9 if name in ("equal", "msda") else 0 for name in PRIOR_NAMES])

CandidateCallback = Callable[[Candidates, Sequence[Terms]], None]


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """M sets of regularities, each proposed for one drawing of a batch. A drawing may have several."""

    rows: Indices  # (M,): each one's drawing
    start: Floats  # (M, N): the depths to begin at
    start_error: Floats  # (M,): how wrong those may be, in spreads
    mirrors: Sequence[Indices] = ()  # for each mirror plane, the vertices' partners (M, N)
    terms: Sequence[Terms] = ()  # of the other priors
    belief: Belief | None = None  # the prior on depth, if it is not the network's guess
    is_hinted: bool = False  # whether that belief comes from the network after it was told of the mirrors


@dataclass(frozen=True, eq=False)
class Fitter:
    """What all hypotheses on one batch share."""

    batch: Batch
    half: HalfEdges
    vanishing_rises: Floats  # (B, E), or NaN for an edge with no vanishing point
    guess: Belief  # the network's
    drawing_features: Floats  # (B, F)
    role_logits: Floats  # (B, N, 2): the network's view that a vertex has a partner, or is on a plane
    judge: Parameters  # on NumPy
    backend: Backend
    on_candidates: CandidateCallback | None = None  # gets all, with their inlier terms, to train the judge

    @cached_property
    def unconstrained(self) -> Candidates:
        """The network's own answer, which claims no regularity and so always holds."""
        rows, z = np.arange(len(self.batch)), self.batch.centred(to_numpy(self.guess.mean))
        error = relative_error(self.batch, z, np.einsum("bii->bi", to_numpy(self.guess.covariance)))
        no_terms, violations = np.zeros((len(rows), len(PRIOR_NAMES))), self.vanishing_violations(rows, z)
        features = judge_features(
            self.drawing_features, guess_features(error), MirrorFeatures(), no_terms, no_terms, violations
        )
        outputs = run_judge(self.judge, features)._replace(holds_logit=np.full(len(rows), np.inf))
        partners = _inlier_partners([], z.shape)
        return self._noted(
            Candidates(rows, z, partners, no_terms, np.zeros(len(rows)), error, features, *outputs), []
        )

    def fit(self, hypotheses: Hypotheses) -> Candidates:
        """Two candidates for each hypothesis: first all the loose fits, then all the exact ones."""
        terms = [*map(mirror_terms, hypotheses.mirrors), *(t for t in hypotheses.terms if t.weights.any())]
        solution = self._solve(hypotheses, terms)
        twice, planes = np.tile(np.arange(len(hypotheses.rows)), 2), len(hypotheses.mirrors)
        rows, is_exact = hypotheses.rows[twice], np.arange(len(twice)) >= len(hypotheses.rows)
        batch, terms = self.batch.take(rows), [item.take(twice) for item in terms]
        z = batch.centred(np.nan_to_num(solution.z))
        solution = replace(solution, z=z)

        inlier_terms = [
            t.weighted(w > INLIER_WEIGHT) for t, w in zip(terms, solution.inlier_weights, strict=True)
        ]
        proposed, inliers = _term_counts(terms), _term_counts(inlier_terms)
        partners = _inlier_partners(inlier_terms[:planes], z.shape)
        guess, start = to_numpy(self.guess.mean)[rows], hypotheses.start[twice]
        features = judge_features(
            self.drawing_features[rows],
            solution_features(batch, solution, guess, start, is_exact, hypotheses.is_hinted),
            self._mirror_features(rows, batch, z, partners[:, :planes]),
            proposed,
            inliers,
            self.vanishing_violations(rows, z),
        )
        admissible = inliers.any(1) & (~is_exact | (solution.redundancy > LEAST_REDUNDANCY))
        admissible &= _keeps_its_mirrors([proposal[twice] for proposal in hypotheses.mirrors], partners)
        outputs = run_judge(self.judge, features)
        outputs = outputs._replace(holds_logit=np.where(admissible, outputs.holds_logit, -np.inf))

        inliers = np.where(inliers >= LEAST_INLIER_SHARES * proposed, inliers, 0)
        noise, error = (
            np.minimum(solution.noise, LOOSE_TOLERANCE),
            relative_error(batch, z, solution.variance),
        )
        return self._noted(
            Candidates(rows, z, partners, inliers, noise, error, features, *outputs), inlier_terms
        )

    def vanishing_violations(self, rows: Indices, z: Floats) -> Floats:
        """The share of edges that have a vanishing point and, at depths `z`, do not point at it."""
        batch, edge_room = self.batch, self.vanishing_rises.shape[1]
        tail, head = z[np.arange(len(z))[:, None, None], batch.edges[rows]].transpose(2, 0, 1)
        wanted = self.vanishing_rises[rows] * (1 - batch.perspective[rows, None] * (tail + head) / 2)
        allowed = VANISHING_TOLERANCE * (lengths(self.half.step[rows, :edge_room]) + np.abs(wanted))
        return (np.abs(wanted - (head - tail)) > allowed).sum(1) / batch.edge_mask[rows].sum(1)

    def _solve(self, hypotheses: Hypotheses, terms: Sequence[Terms]) -> RobustSolution:
        """The loose solutions followed by the exact ones, on NumPy."""
        put = self.backend.put
        belief = hypotheses.belief or self.guess.take(put(hypotheses.rows))
        problem = Problem.build(self.batch.take(hypotheses.rows), terms, self.backend, np.float64)
        precision = self.backend.xp.linalg.inv(belief.widened(LEAST_VARIANCE).covariance)
        first = np.clip(START_ERRORS * hypotheses.start_error, LOOSE_TOLERANCE, WIDEST_TOLERANCE)[:, None]
        steps = OTHER_STEPS if hypotheses.terms else MIRROR_STEPS
        return _stacked(
            *solve_robustly(problem, put(hypotheses.start), belief.mean, precision, put(first), steps)
        )

    def _mirror_features(self, rows: Indices, batch: Batch, z: Floats, partners: Indices) -> MirrorFeatures:
        if not partners.shape[1]:
            return MirrorFeatures()
        return mirror_features(batch, self.half.take(rows), z, partners, self.role_logits[rows])

    def _noted(self, candidates: Candidates, inlier_terms: Sequence[Terms]) -> Candidates:
        if self.on_candidates is not None:
            self.on_candidates(candidates, inlier_terms)
        return candidates


def _stacked(loose: RobustSolution, exact: RobustSolution) -> RobustSolution:
    def both(first: Array, second: Array) -> Any:
        if isinstance(first, list):
            return list(map(both, first, second))
        return np.concatenate([to_numpy(first), to_numpy(second)])

    return RobustSolution(*map(both, vars(loose).values(), vars(exact).values()))


def _term_counts(terms: Sequence[Terms]) -> Floats:
    """(M, priors)."""
    counts = np.zeros((len(terms[0].weights), len(PRIOR_NAMES)))
    for item in terms:
        counts[:, PRIOR_NAMES.index(item.prior.name)] += (item.weights > 0).sum(1)
    return counts


def _inlier_partners(mirrors: Sequence[Terms], shape: tuple[int, ...]) -> Indices:
    """(M, MOST_MIRRORS, N), from each plane's terms and the depths' `shape` (M, N)."""
    partners = np.full((shape[0], MOST_MIRRORS, shape[1]), UNPAIRED)
    for plane, item in enumerate(mirrors):
        owner, term = np.nonzero(item.weights)
        partners[owner[:, None], plane, item.vertices[owner, term]] = item.vertices[owner, term, ::-1]
    return partners


def _keeps_its_mirrors(proposals: Sequence[Indices], partners: Indices) -> Mask:
    """Whether enough pairs of each proposed plane still fit."""
    kept = np.ones(len(partners), dtype=bool)
    for plane, proposal in enumerate(proposals):
        kept &= has_partner(partners[:, plane]).sum(1) >= np.minimum(
            has_partner(proposal).sum(1), FEWEST_PAIRED
        )
    return kept

"""Tries regularities on a batch, and has each result judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from ...array_types import Floats, Indices, Mask
from ...arrays import Backend, to_numpy
from ...batching.batch import Batch
from ...cues.faces import exposure
from ...cues.half_edges import HalfEdges
from ...cues.mirrors import FEWEST_PAIRED, UNPAIRED, has_partner
from ...geometry.vectors import dot, lengths, reflected
from ...priors.base import Terms
from ...priors.symmetry import fitted_planes, mirror_terms
from ...solving.anneal import LOOSE, Solution, anneal
from ...solving.problem import Problem
from ..network import Parameters
from .belief import LEAST_VARIANCE, Belief
from .judge import FACT_COUNT, MIRROR_FACTS, PRIOR_NAMES, SOLUTION_FACTS, logged, verdicts

FITTING = 0.25  # a term's fit when its misfit is the whole tolerance
PLANES = 2
# "All equal" is reported only if nearly all are; the other priors may hold in just a part of the drawing.
LEAST_SHARES = np.array([0.9 if name in ("equal", "msda") else 0 for name in PRIOR_NAMES])


@dataclass(frozen=True, eq=False)
class Candidates:
    """M answers, each for one drawing of a batch."""

    rows: Indices
    z: Floats  # (M, N)
    partners: Indices  # (M, PLANES, N), of the mirrors that fit
    held: Floats  # (M, priors): how many terms of each fit
    noise: Floats  # that the fit leaves in the image
    spread: Floats  # the error that the least squares expect, relative to the depth
    facts: Floats  # (M, FACT_COUNT)
    holds: Floats  # the judge's logit
    error: Floats  # the judge's, as `verdicts` gives it
    risk: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: Indices) -> "Candidates":
        return Candidates(*(getattr(self, column.name)[chosen] for column in fields(self)))

    @staticmethod
    def joined(parts: Sequence["Candidates"]) -> "Candidates":
        return Candidates(*(np.concatenate([getattr(p, c.name) for p in parts]) for c in fields(Candidates)))

    def depth_slack(self, batch: Batch) -> Floats:
        """The expected error of a depth, in spreads. `batch` has one drawing for each candidate."""
        return self.spread * np.sqrt(batch.mean(self.z**2))[:, 0]

    def best(self) -> "Candidates":
        """For each drawing that has one, the least risky of those whose regularities are judged to hold."""
        held = np.flatnonzero(self.holds >= 0)
        order = held[np.lexsort((self.risk[held], self.rows[held]))]
        return self.take(order[np.unique(self.rows[order], return_index=True)[1]])


Witness = Callable[[Candidates, Sequence[Terms]], None]


@dataclass(frozen=True, eq=False)
class Court:
    """What every trial on one batch needs."""

    batch: Batch
    half: HalfEdges
    vanishing_rises: Floats  # (B, E), or NaN for an edge with no vanishing point
    guess: Belief
    drawing_facts: Floats  # (B, DRAWING_FACTS)
    role_logits: Floats  # (B, N, 2): the network's view that a vertex has a partner, or is on a plane
    judge: Parameters  # on NumPy
    backend: Backend
    witness: Witness | None = None  # sees every candidate with the terms that fit it, to train the judge

    @cached_property
    def unconstrained(self) -> Candidates:
        """The network's own answer, which claims no regularity and so always holds."""
        rows, z = np.arange(len(self.batch)), self.batch.centred(to_numpy(self.guess.mean))
        spread = self.relative_spread(rows, z, np.einsum("bii->bi", to_numpy(self.guess.covariance)))
        facts = np.zeros((len(rows), FACT_COUNT - 1))
        facts[:, : self.drawing_facts.shape[1]] = self.drawing_facts
        facts[:, self.drawing_facts.shape[1]] = logged(spread, 1e-3) + 1
        partners = np.full((len(rows), PLANES, z.shape[1]), UNPAIRED)
        held = np.zeros((len(rows), len(PRIOR_NAMES)))
        return self._judged(rows, z, partners, held, np.zeros(len(rows)), spread, facts, [], rows >= 0)

    def trial(
        self,
        rows: Indices,
        start: Floats,
        slack: Floats,
        mirrors: Sequence[Indices] = (),
        others: Sequence[Terms] = (),
        belief: Belief | None = None,
        hinted: bool = False,
    ) -> Candidates:
        """Two candidates for each of `rows`: all the loose ones, then all the exact ones."""
        put, batch = self.backend.put, self.batch.take(rows)
        belief = belief or self.guess.take(put(rows))
        terms = [*map(mirror_terms, mirrors), *(item for item in others if item.weights.any())]
        problem = Problem.build(batch, terms, self.backend, np.float64)
        precision = self.backend.xp.linalg.inv(belief.widened(LEAST_VARIANCE).covariance)
        first = put(np.clip(3 * slack, LOOSE, 0.5)[:, None])
        loose, exact = anneal(problem, put(start), belief.mean, precision, first, 4 if others else 3)
        found = _both(loose, exact)
        twice = np.tile(np.arange(len(rows)), 2)
        rows, batch, terms = rows[twice], batch.take(twice), [item.take(twice) for item in terms]
        fitting = [item.weighted(fit > FITTING) for item, fit in zip(terms, found.fits, strict=True)]

        z = batch.centred(np.nan_to_num(found.z))
        proposed, held = _counts(terms), _counts(fitting)
        partners = np.full((len(rows), PLANES, z.shape[1]), UNPAIRED)
        for plane, item in enumerate(fitting[: len(mirrors)]):
            owner, term = np.nonzero(item.weights)
            partners[owner[:, None], plane, item.vertices[owner, term]] = item.vertices[owner, term, ::-1]
        spread = self.relative_spread(rows, z, found.variance)
        counts, guess = batch.vertex_mask.sum(1), to_numpy(self.guess.mean)[rows]
        exactly, narrowing = np.arange(len(rows)) >= len(rows) / 2, np.nan_to_num(found.narrowing)
        solution_facts = np.empty((SOLUTION_FACTS, len(rows)))
        solution_facts[:] = [
            logged(spread, 1e-3) + 1, twice * 0 + 1, exactly, twice * 0 + hinted,
            logged(found.checks, 0.2), found.checks / counts, logged(found.strain / counts, 1e-3),
            logged(found.misfit, 1e-6) + 2, found.fixed / counts, logged(found.surprise, 0.3),
            logged(found.surprise / np.maximum(found.fixed, 1), 0.05), narrowing / counts / 3,
            logged(self.relative_spread(rows, guess, (z - guess) ** 2), 3e-3) + 1,
            logged(self.relative_spread(rows, z, (z - start[twice]) ** 2), 3e-3) + 1,
            np.log(batch.mean(z**2) / batch.mean(guess**2) + 1e-3)[:, 0].clip(-3, 3),
        ]  # fmt: skip
        facts = np.hstack([
            self.drawing_facts[rows], solution_facts.T, held / np.maximum(proposed, 1), np.log1p(held) / 2,
            self._mirror_facts(rows, batch, z, partners[:, : len(mirrors)]),
        ])  # fmt: skip
        noise = np.minimum(found.misfit, LOOSE)
        # No verdict can save a fit that has lost its mirror, or is exact only because nothing checks it.
        admissible = held.any(1) & (~exactly | (found.checks > 0.5))
        for plane, proposal in enumerate(mirrors):
            needed = np.minimum(has_partner(proposal).sum(1), FEWEST_PAIRED)[twice]
            admissible &= has_partner(partners[:, plane]).sum(1) >= needed
        held = np.where(held >= LEAST_SHARES * proposed, held, 0)
        return self._judged(rows, z, partners, held, noise, spread, facts, fitting, admissible)

    def defiance(self, rows: Indices, z: Floats) -> Floats:
        """The share of edges that have a vanishing point and, at depths `z`, do not point at it."""
        batch, edge_room = self.batch, self.vanishing_rises.shape[1]
        tail, head = z[np.arange(len(z))[:, None, None], batch.edges[rows]].transpose(2, 0, 1)
        wanted = self.vanishing_rises[rows] * (1 - batch.perspective[rows, None] * (tail + head) / 2)
        off = np.abs(wanted - (head - tail)) > 0.03 * (
            lengths(self.half.step[rows, :edge_room]) + np.abs(wanted)
        )
        return off.sum(1) / batch.edge_mask[rows].sum(1)

    def relative_spread(self, rows: Indices, z: Floats, variance: Any) -> Floats:
        mask = self.batch.vertex_mask[rows]
        return np.sqrt((variance * mask).sum(1) / ((z**2).sum(1) + 1e-6))

    def _mirror_facts(self, rows: Indices, batch: Batch, z: Floats, partners: Indices) -> Floats:
        """How much the last mirror explains, and whether what it leaves unpaired would be hidden."""
        if not partners.shape[1]:
            return np.zeros((len(rows), MIRROR_FACTS))
        used = np.maximum((partners != UNPAIRED).any(2).sum(1), 1)
        own, mask, logits = (
            partners[np.arange(len(rows)), used - 1],
            batch.vertex_mask,
            self.role_logits[rows],
        )
        on_plane = own == np.arange(own.shape[1])
        paired, alone = has_partner(own), mask & (own == UNPAIRED)
        points = batch.points(z)
        planes = fitted_planes(points, own)
        beyond, before = exposure(batch, self.half.take(rows), z, reflected(points, planes))
        counts = mask.sum(1)
        facts = [
            used,
            np.log1p(paired.sum(1)) - 1,
            paired.sum(1) / counts,
            on_plane.sum(1) / counts,
            (logits[..., 0] * paired).sum(1) / (paired.sum(1) + 1) / 3,
            (logits[..., 1] * on_plane).sum(1) / (on_plane.sum(1) + 1) / 3,
            (logits.max(2) * alone).sum(1) / (alone.sum(1) + 1) / 3,
            np.tanh(4 * np.where(alone, beyond, -0.3).max(1)),
            np.tanh(4 * np.where(alone, before, -0.5).max(1)),
            np.tanh((alone & ((beyond > 0.05) | (before > -0.03))).sum(1) / 3),
            np.abs(dot(planes[:, :3], batch.rays[:, 0])).clip(0, 1),
        ]
        return np.stack(facts, axis=1)

    def _judged(
        self,
        rows: Indices,
        z: Floats,
        partners: Indices,
        held: Floats,
        noise: Floats,
        spread: Floats,
        facts: Floats,
        fitting: Sequence[Terms],
        admissible: Mask,
    ) -> Candidates:
        facts = np.nan_to_num(np.column_stack([facts, 2 * self.defiance(rows, z)])).clip(-5, 5)
        holds, error, risk = verdicts(self.judge, facts).T
        holds = np.where(admissible, holds if fitting else np.inf, -np.inf)
        candidates = Candidates(rows, z, partners, held, noise, spread, facts, holds, error, risk)
        if self.witness is not None:
            self.witness(candidates, fitting)
        return candidates


def _both(loose: Solution, exact: Solution) -> Solution:
    def stacked(a: Floats, b: Floats) -> Floats:
        return np.concatenate([to_numpy(a), to_numpy(b)])

    plain = {name: stacked(value, vars(exact)[name]) for name, value in vars(loose).items() if name != "fits"}
    return Solution(fits=list(map(stacked, loose.fits, exact.fits)), **plain)


def _counts(terms: Sequence[Terms]) -> Floats:
    counts = np.zeros((len(terms[0].weights), len(PRIOR_NAMES)))
    for item in terms:
        counts[:, PRIOR_NAMES.index(item.prior.name)] += (item.weights > 0).sum(1)
    return counts

"""Hypothesise and verify: the order in which regularities are tried on a batch."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...array_types import Mask
from ...arrays import Backend, to_numpy
from ...batching.batch import Batch
from ...cues.half_edges import HalfEdges, half_edges
from ...cues.vanishing import vanishing_cues
from ...priors.base import Terms
from ..network import Parameters
from . import network
from .belief import Belief, make_hint
from .candidates import Candidates, least_difference
from .carpentered_hypotheses import fit_carpentered, fit_vanishing_points
from .carpentered_terms import carpentered_terms, uniform_terms
from .compact import kept_compact
from .fitting import CandidateCallback, Fitter
from .graph import make_graph
from .judge_features import drawing_features
from .mirror_hypotheses import fit_single_mirrors, refine_mirrors
from .readout import HOLDS, ROLES


@dataclass(frozen=True, eq=False)
class SearchResult:
    batch: Batch
    half: HalfEdges
    best: Candidates  # one for each drawing, in order
    mirrors: Candidates  # every single mirror that is judged to hold
    compacted: Mask  # (B,): whether compactness had to stop runaway depth


def search_regularities(
    batch: Batch,
    parameters: Parameters,
    judge: Parameters,
    sizes: network.FullSizes,
    backend: Backend,
    without: Collection[str] = (),
    on_candidates: CandidateCallback | None = None,
) -> SearchResult:
    """`parameters` are the graph network's, on `backend`. The priors in `without` are never tried."""
    half = half_edges(batch)
    cues = vanishing_cues(batch, half)
    graph = make_graph(batch, half, cues, backend)
    before = network.first_rounds(parameters, sizes, graph)[-1]
    last = network.last_round(parameters, sizes, graph, before, None)
    chances = (1 + np.tanh(to_numpy(last.outputs[..., HOLDS]) / 2)) / 2  # the logistic function
    roles = to_numpy(graph.mean_at_tails(before.outputs[..., ROLES]))
    converging = cues.agreeing & (batch.perspective[:, None] > 0)
    rises = np.where(converging, to_numpy(graph.vanishing_rise)[:, : converging.shape[1]], np.nan)
    features = drawing_features(batch, half, cues, last.belief, chances, roles)
    fitter = Fitter(batch, half, rises, last.belief, features, roles, judge, backend, on_candidates)

    def allowed(terms: Sequence[Terms]) -> list[Terms]:
        return [item.weighted(item.prior.name not in without) for item in terms]

    def hinted_belief(mirrored: Candidates) -> Belief:
        rows, own = backend.put(mirrored.rows), batch.take(mirrored.rows)
        hint = make_hint(own, list(mirrored.partners.swapaxes(0, 1)), mirrored.z, mirrored.noise, backend)
        return network.last_round(parameters, sizes, graph.take(rows), before.take(rows), hint).belief

    guess = fitter.unconstrained
    _, flat_faces, _ = carpentered = allowed(carpentered_terms(batch, half, cues, guess.z, chances))
    uniform = allowed(uniform_terms(batch, chances, batch.sda(guess.z)))
    found = [guess, *fit_carpentered(fitter, carpentered, uniform)]
    if "parallel" not in without:
        found += fit_vanishing_points(fitter, cues, flat_faces)
    mirrors = guess.take(np.arange(0))
    if "symmetry" not in without:
        so_far = Candidates.joined(found).best()
        mirrors = fit_single_mirrors(fitter, so_far)
        found += refine_mirrors(fitter, mirrors, so_far, carpentered, hinted_belief)

    best = _best_with_all_its_priors(Candidates.joined(found))
    compacted = np.zeros(len(best), dtype=bool)
    if "compactness" not in without:
        best, compacted = kept_compact(batch, best)
    return SearchResult(batch, half, best, mirrors, compacted)


def _best_with_all_its_priors(candidates: Candidates) -> Candidates:
    """Several sets of regularities can give the one shape, and then all of them hold for it."""
    best, rows = candidates.best(), candidates.rows
    differences = np.abs(candidates.z - best.z[rows]).max(1)
    alike = (
        differences < least_difference(np.maximum(best.noise[rows], candidates.noise))
    ) & candidates.holds
    inliers = best.inliers.copy()
    np.maximum.at(inliers, rows[alike], candidates.inliers[alike])
    return replace(best, inliers=inliers)

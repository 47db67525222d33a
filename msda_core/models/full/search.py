"""Hypothesise and verify: the order in which regularities are tried on a batch."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...array_types import Floats, Mask
from ...arrays import Backend, to_numpy
from ...batching.batch import Batch
from ...cues.anchors import Anchors
from ...cues.faces import is_see_through
from ...cues.half_edges import HalfEdges, half_edges
from ...cues.impossible import cannot_close
from ...cues.vanishing import vanishing_cues
from ...priors.base import Terms
from ...solving.robust import EXACT_TOLERANCE
from ..network import Parameters
from . import network
from .belief import Belief, HintSource
from .camera_prior import camera_prior, with_real_cameras
from .candidates import NOISE_MARGIN, Candidates, least_difference
from .carpentered_hypotheses import fit_again, fit_carpentered, fit_vanishing_points
from .carpentered_terms import carpentered_terms, uniform_terms
from .compact import kept_compact
from .fitting import CandidateCallback, Fitter
from .graph import GraphSource, make_graph, with_nominal_cameras
from .judge_features import drawing_features
from .mirror_hypotheses import LARGE_DRAWING, fit_single_mirrors, refine_mirrors
from .readout import HOLDS, ROLES, ViewGuess

JUNCTION_GAP = 0.005  # in spreads: a loose end this near a line, besides any noise, is no corner


@dataclass(frozen=True, eq=False)
class SearchResult:
    batch: Batch  # with the best answers' cameras and images
    half: HalfEdges
    is_corner: Mask  # (B, N), as in `Fitter`
    best: Candidates  # one for each drawing, in order, with mean depth 0 over its listed vertices
    mirrors: Candidates  # every single mirror that is judged to hold
    compacted: Mask  # (B,): whether compactness had to stop runaway depth
    guessed_noise: Floats  # (B,), in spreads
    is_impossible: Mask


def search_regularities(
    batch: Batch,
    parameters: Parameters,
    judge: Parameters,
    sizes: network.FullSizes,
    backend: Backend,
    without: Collection[str] = (),
    on_candidates: CandidateCallback | None = None,
    reads_view: bool = True,
) -> SearchResult:
    """`parameters` are the graph network's, on `backend`. The priors in `without` are never tried.

    `reads_view` is False for weights that never learnt cameras, noise or the ends of lines.
    """
    batch = with_nominal_cameras(batch)
    half = half_edges(batch)
    cues = vanishing_cues(batch, half)
    source = GraphSource.of(batch, half, cues)
    graph = make_graph(source, backend)
    before = network.first_rounds(parameters, sizes, graph)[-1]
    last = network.last_round(parameters, sizes, network.seen_by(graph, before), before, None)
    chances = (1 + np.tanh(to_numpy(last.outputs[..., HOLDS]) / 2)) / 2  # the logistic function
    roles = to_numpy(graph.mean_at_tails(before.outputs[..., ROLES]))
    converging = cues.agreeing & (batch.perspective[:, None] > 0)
    rises = np.where(converging, source.vanishing_rise[:, : converging.shape[1]], np.nan)

    view = ViewGuess(*map(to_numpy, last.view))
    camera, noise = camera_prior(batch, view), view.noise * reads_view
    batch = batch.with_camera(camera.mean[:, 0], camera.mean[:, 1:])
    is_corner = batch.is_listed & ~(_ends_on_a_line(source.anchors, noise) & reads_view)
    features = drawing_features(batch, half, cues, last.belief, chances, roles, view)
    # Freeing the image triples the unknowns, so large drawings and exact exports go without.
    may_be_noisy = ((noise > 0) | ~batch.camera_known) & (batch.vertex_mask.shape[1] <= LARGE_DRAWING)
    fitter = Fitter(
        batch, half, camera.sd, noise, may_be_noisy if reads_view else None, is_corner, rises, last.belief,
        features, roles, judge, backend, on_candidates,
    )  # fmt: skip

    def allowed(terms: Sequence[Terms]) -> list[Terms]:
        return [item.weighted(item.prior.name not in without) for item in terms]

    def hinted_belief(mirrored: Candidates) -> Belief:
        put, planes = backend.put, list(mirrored.partners.swapaxes(0, 1))
        rows, own = put(mirrored.rows), mirrored.seen(batch)
        hint = HintSource.of(own, planes, mirrored.noise, backend).at(put(mirrored.z))
        seen = graph.take(rows)
        if camera.sd is not None:
            seen = seen.with_camera(put(own.perspective), put(own.lean))
        return network.last_round(parameters, sizes, seen, before.take(rows), hint).belief

    guess = fitter.unconstrained
    carpentered = allowed(carpentered_terms(batch, half, cues, source.anchors, guess.z, chances))
    uniform = allowed(uniform_terms(batch, chances, batch.sda(guess.z)))
    found = [guess, *fit_carpentered(fitter, carpentered, uniform)]
    if "parallel" not in without:
        found += fit_vanishing_points(fitter, cues, flat_faces=carpentered[1])
    mirrors = guess.take(np.arange(0))
    if "symmetry" not in without:
        so_far = Candidates.joined(found).best()
        mirrors = fit_single_mirrors(fitter, so_far)
        found += refine_mirrors(fitter, mirrors, so_far, carpentered, hinted_belief)
    if reads_view and may_be_noisy.any() and not {"perpendicular", "parallel"} & set(without):
        found += fit_again(fitter, Candidates.joined(found).best(), carpentered)

    best = _best_with_all_its_priors(Candidates.joined(found))
    is_proven = best.inliers.any(1) & (best.noise < EXACT_TOLERANCE)
    may_reverse = is_proven | (is_see_through(half) & ~batch.dashed.any(1))
    best = with_real_cameras(batch, best, camera.is_oblique, may_reverse)
    compacted = np.zeros(len(best), dtype=bool)
    if "compactness" not in without:
        best, compacted = kept_compact(batch, best)
    batch = best.seen(batch)
    best = replace(best, z=batch.centred(best.z, batch.is_listed))
    is_impossible = cannot_close(batch, half, source.anchors)
    return SearchResult(batch, half, is_corner, best, mirrors, compacted, noise, is_impossible)


def _ends_on_a_line(anchors: Anchors, noise: Floats) -> Mask:
    return anchors.is_occluded & (anchors.junction_gap < JUNCTION_GAP + NOISE_MARGIN * noise[:, None])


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

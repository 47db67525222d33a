"""The order in which regularities are tried on a batch."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ...array_types import Floats, Mask
from ...arrays import Backend, to_numpy
from ...batching.batch import Batch
from ...cues.half_edges import HalfEdges, half_edges
from ...cues.vanishing import vanishing
from ..network import Parameters
from . import network
from .belief import Belief, make_hint
from .candidates import Candidates, Court, Witness
from .compact import kept_compact
from .graph import make_graph
from .judge import drawing_facts
from .made_trials import try_made, try_vanishing_points
from .mirror_trials import try_single_mirrors, try_with_mirrors
from .proposals import made_terms, uniform_terms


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
    facts = drawing_facts(batch, half, cues, last.belief, chances, roles)
    court = Court(batch, half, rises, last.belief, facts, roles, judge, backend, witness)

    guess = court.unconstrained
    slack = guess.depth_slack(batch)
    made = [
        item.weighted(item.prior.name not in without)
        for item in made_terms(batch, half, cues, guess.z, chances)
    ]
    uniform = uniform_terms(batch, chances, batch.sda(guess.z))
    uniform = [item.weighted(item.prior.name not in without) for item in uniform]
    found = [guess, *try_made(court, guess.z, slack, made, uniform)]
    if "parallel" not in without:
        found += try_vanishing_points(court, cues, guess.z, flat=made[1])

    def hinted_belief(mirrored: Candidates) -> Belief:
        rows, own = backend.put(mirrored.rows), batch.take(mirrored.rows)
        hint = make_hint(own, list(mirrored.partners.swapaxes(0, 1)), mirrored.z, mirrored.noise, backend)
        return network.last_round(parameters, sizes, graph.take(rows), before.take(rows), hint).belief

    mirrors = guess.take(np.arange(0))
    if "symmetry" not in without:
        so_far = Candidates.joined(found).best()
        mirrors = try_single_mirrors(court, so_far, slack)
        found += try_with_mirrors(court, mirrors, so_far, made, hinted_belief)
    everything = Candidates.joined(found)
    best = everything.best()
    best = replace(best, held=_held_by_any_alike(best, everything))
    compacted = np.zeros(len(best), dtype=bool)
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

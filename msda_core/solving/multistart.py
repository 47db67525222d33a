"""Finds a low minimum from many starts, and settles the depth reversal by convexity."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..array_types import Floats
from ..arrays import Backend, to_numpy
from ..batching.batch import Batch
from ..batching.convexity import convexity_weights, made_convex
from ..priors.base import Terms
from .levenberg_marquardt import minimise
from .problem import Problem

# Each start is (size in spreads, smoothing passes over the edges). Most are near flat. Negative passes
# roughen, which folds the drawing like an accordion: on quadrilateral faces that is SDA's lowest minimum.
STARTS = (*[(0.05, 0)] * 4, (0.3, 0), (1.0, 3), (1.5, 6), (1.0, -3), (2.0, -20))
# (candidates for each drawing, steps): poor starts show early, so only the best are taken to the end.
ROUNDS = ((len(STARTS) + 1, 5), (2, 8), (1, 20))
TOLERANCE = 1e-4  # of the cost: a step that gains less changes no depth visibly


def starting_depths(batch: Batch, guess: Floats, seed: int) -> Floats:
    """(B, S, N): the guess, then random depths that depend on the seed and the drawing alone."""
    mask, adjacency = batch.vertex_mask, batch.adjacency()
    averaging = adjacency / np.maximum(adjacency.sum(2, keepdims=True), 1)
    noise = np.random.default_rng(seed).normal(size=(mask.shape[1], len(STARTS)))
    starts = [guess]
    for column, (size, passes) in zip(noise.T, STARTS, strict=True):
        z = column * mask
        for _ in range(abs(passes)):
            z = z + np.sign(passes) * (averaging @ z[..., None])[..., 0]
        z = (z - batch.mean(z)) * mask
        starts.append(size * z / np.sqrt(batch.mean(z * z) + 1e-12))
    return np.stack(starts, axis=1)


def lowest_cost(
    batch: Batch, terms: Sequence[Terms], starts: Floats, reversible: Any, backend: Backend
) -> Floats:
    """The best depths (B, N) that are reached from `starts` (B, S, N); convex where `reversible` (B,)."""
    rows = np.arange(len(batch))[:, None]
    convexity = (convexity_weights(batch) * reversible[:, None])[:, None]
    bound = batch.depth_bound[:, None, None]
    z, cost = starts.clip(-bound, bound), np.zeros(starts.shape[:2])
    for number, (candidates, steps) in enumerate(ROUNDS):
        if number:
            z = z[rows, np.argsort(cost, axis=1, kind="stable")[:, :candidates]]
        z, cost = _descend(batch, terms, z, steps, backend)
        # In perspective a reversal is not exact, so the next round settles into the nearest minimum.
        z = made_convex(z, convexity)
    best = z[:, 0].astype(np.float64)
    return (best - batch.mean(best)) * batch.vertex_mask


def _descend(
    batch: Batch, terms: Sequence[Terms], starts: Floats, steps: int, backend: Backend
) -> tuple[Floats, Floats]:
    count, candidates, size = starts.shape
    owners = np.repeat(np.arange(count), candidates)
    batch = batch.take(owners)
    terms = [item.take(owners) for item in terms]
    problem = Problem.build(batch, terms, backend, np.float32)
    state = problem.state_at(backend.put(starts.reshape(-1, size).astype(np.float32)))
    mask = np.zeros(state.shape, np.float32)
    mask[:, :size] = batch.vertex_mask
    bound = backend.put(batch.depth_bound[:, None].astype(np.float32))
    state, cost = minimise(problem, state, backend.put(mask), bound, steps, TOLERANCE)
    return to_numpy(state[:, :size]).reshape(starts.shape), to_numpy(cost).reshape(count, candidates)

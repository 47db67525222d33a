"""A small network that reads a candidate's evidence: do its regularities hold, and how wrong is it?"""

import numpy as np

from ...array_types import Floats
from ...arrays import Array, namespace, to_numpy
from ...batching.batch import Batch
from ...cues.faces import is_see_through
from ...cues.half_edges import HalfEdges
from ...cues.vanishing import Vanishing
from ...geometry.vectors import dot, unit
from ..network import Parameters, Shapes, dense, dense_shapes
from .belief import Belief

PRIOR_NAMES = ("symmetry", "perpendicular", "planarity", "parallel", "equal", "msda")
DRAWING_FACTS, SOLUTION_FACTS, MIRROR_FACTS = 11, 15, 11
FACT_COUNT = DRAWING_FACTS + SOLUTION_FACTS + 2 * len(PRIOR_NAMES) + MIRROR_FACTS + 1
WIDTH = 64
ERROR_FLOOR = 0.003  # added to errors in choosing a candidate: below it, all are as good as exact
LEAST_ERROR = 1e-5


def judge_shapes() -> Shapes:
    return (
        dense_shapes("judge1", FACT_COUNT, WIDTH)
        | dense_shapes("judge2", WIDTH, WIDTH)
        | dense_shapes("judge_out", WIDTH, 3)
    )


def verdicts(parameters: Parameters, facts: Array) -> Array:
    """(..., 3): the logit that it holds, then logarithms of its median error and its risk, a mean error."""
    xp = namespace(facts)
    hidden = xp.tanh(dense(parameters, "judge1", facts))
    hidden = hidden + xp.tanh(dense(parameters, "judge2", hidden))
    return dense(parameters, "judge_out", hidden)


def expected_error(median: Floats) -> Floats:
    return np.exp(median).clip(LEAST_ERROR, 3)


def logged(values: Floats, floor: float) -> Floats:
    """Brings a fact that spans orders of magnitude into about -2 to 2."""
    return np.log(np.maximum(values, 0) + floor) / 3


def drawing_facts(
    batch: Batch, half: HalfEdges, cues: Vanishing, belief: Belief, chances: Floats, roles: Floats
) -> Floats:
    mask = half.mask
    variance = batch.mean(np.einsum("bii->bi", to_numpy(belief.covariance)))
    spread = np.sqrt(variance / (batch.mean(to_numpy(belief.mean) ** 2) + 1e-6))
    # Corners that the network calls square and could not make so betray a shape that it has misread.
    corners = batch.points(to_numpy(belief.mean))[np.arange(len(batch))[:, None, None], half.paths[..., 1:]]
    before, at, after = corners.transpose(2, 0, 1, 3)
    squareness = chances[..., 0] * mask
    skew = (np.abs(dot(unit(before - at), unit(after - at))) * squareness).sum(1) / (squareness.sum(1) + 1)
    return np.column_stack([
        logged(spread, 1e-3) + 1, np.log(batch.vertex_mask.sum(1).clip(0, 80) / 16), batch.perspective == 0,
        is_see_through(half), batch.mean(np.tanh(roles[..., 0] / 2)),
        cues.agreeing.sum(1) / batch.edge_mask.sum(1), logged(skew, 1e-3) + 1,
        (chances * mask[..., None]).sum(1) / mask.sum(1, keepdims=True) * 2 - 0.5,
    ])  # fmt: skip

"""A small network that reads a candidate's evidence: do its regularities hold, and how wrong is it?"""

import numpy as np

from ...arrays import Array, namespace
from ...formats.drawing import Floats
from ..network import Parameters, Shapes, dense, dense_shapes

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

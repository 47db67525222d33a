"""The judge: a small network that verifies a candidate. Do its regularities hold, and how wrong is it?"""

from typing import NamedTuple

from ...arrays import Array, namespace
from ..network import Parameters, WeightShapes, dense, dense_shapes
from .judge_features import JUDGE_FEATURES

JUDGE_WIDTH = 64
LEAST_ERROR, GREATEST_ERROR = 1e-5, 3  # the range of depth errors that it learns and reports


class JudgeOutputs(NamedTuple):
    holds_logit: Array
    log_median_error: Array  # becomes the result's `uncertainty`
    log_risk: Array  # an error that weighs the bad cases more, by which candidates are chosen
    log_error_90: Array  # becomes its `uncertainty_90`


def judge_shapes() -> WeightShapes:
    return (
        dense_shapes("judge1", len(JUDGE_FEATURES), JUDGE_WIDTH)
        | dense_shapes("judge2", JUDGE_WIDTH, JUDGE_WIDTH)
        | dense_shapes("judge_out", JUDGE_WIDTH, len(JudgeOutputs._fields))
    )


def run_judge(parameters: Parameters, features: Array) -> JudgeOutputs:
    """From features (M, F) to outputs (M,)."""
    xp = namespace(features)
    hidden = xp.tanh(dense(parameters, "judge1", features))
    hidden = hidden + xp.tanh(dense(parameters, "judge2", hidden))
    return JudgeOutputs(*dense(parameters, "judge_out", hidden).T)

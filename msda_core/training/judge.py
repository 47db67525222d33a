"""Trains the judge, on candidates from drawings that the graph network has not seen."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm

from ..array_types import Floats, Indices
from ..arrays import choose_backend
from ..cues.mirrors import UNPAIRED
from ..models.full.candidates import Candidates
from ..models.full.judge import GREATEST_ERROR, LEAST_ERROR, judge_shapes, run_judge
from ..models.full.network import FullSizes
from ..models.full.search import search_regularities
from ..models.weight_module import WeightModule
from ..priors.base import Terms
from ..solving.problem import Problem
from .distortions import distorted
from .loop import Learner, Schedule, arrays_of, run_training
from .supervised_examples import TRUE_RESIDUAL, AugmentedBatch, Example, augment

# Which candidates arise depends on the judge, so it is trained on a part of the drawings, and then anew.
PASS_SHARES = (0.3, 1.0)
TRUE_SHARE = 0.75  # of a candidate's terms, for it to hold
BENT_SHARE = 0.12  # more than for the network, since the judge must see regularities that do not hold
ERROR_FLOOR = 0.003  # added to errors in the risk: below it, all candidates are as good as exact
STEPS, MOST_EPOCHS = 6000, 40  # a small set gets fewer steps, so as not to be learnt by heart
BATCH_SIZE, LEARNING_RATE = 512, 5e-3
SEARCH_BATCH = 48  # drawings whose candidates are made at once


def train_judge(
    examples: Sequence[Example], network: Mapping[str, Any], sizes: FullSizes, seed: int, progress: bool
) -> dict[str, Any]:
    rng, judge = np.random.default_rng(seed), arrays_of(_new_judge(seed))
    for share in PASS_SHARES:
        chosen = [example for example in examples if rng.random() < share] or examples
        chosen = [distorted(example, rng, BENT_SHARE) for example in chosen]
        chosen = sorted(chosen, key=lambda example: len(example.drawing.edges))
        cases: list[Floats] = []
        for start in tqdm(
            range(0, len(chosen), SEARCH_BATCH), "candidates", unit="batch", disable=not progress
        ):
            cases += _cases(augment(chosen[start : start + SEARCH_BATCH], rng), network, judge, sizes)
        learner = JudgeLearner(np.concatenate(cases), seed)
        epochs = min(MOST_EPOCHS, -(-STEPS * BATCH_SIZE // len(learner.cases)))
        run_training(
            learner, Schedule(epochs, BATCH_SIZE, LEARNING_RATE, seed), None, resume=False, progress=progress
        )
        judge = arrays_of(learner.network)
    return judge


class JudgeLearner(Learner):
    network: WeightModule

    def __init__(self, cases: Floats, seed: int) -> None:
        self.cases, self.network, self.about = torch.tensor(cases, dtype=torch.float32), _new_judge(seed), {}

    def __len__(self) -> int:
        return len(self.cases)

    def losses(self, examples: Indices, rng: np.random.Generator) -> Iterator[tuple[str, torch.Tensor]]:
        cases = self.cases[examples]
        holds, error = cases[:, -2], cases[:, -1]
        logit, median, risk = run_judge(self.network.weights, cases[:, :-2])
        ratio = (error + ERROR_FLOOR) / risk.exp()
        losses = (
            binary_cross_entropy_with_logits(logit, holds),
            (median - torch.log(error + LEAST_ERROR)).abs().mean() / 2,
            # This is least where the risk is E[√error]², which lies between the median and the mean.
            (2 * ratio.sqrt() + risk).mean(),
        )
        yield "loss", torch.stack(losses).sum()


def _new_judge(seed: int) -> WeightModule:
    return WeightModule(judge_shapes(), torch.Generator().manual_seed(seed))


def _cases(
    augmented: AugmentedBatch, network: Mapping[str, Any], judge: Mapping[str, Any], sizes: FullSizes
) -> list[Floats]:
    """Rows of features, then whether the candidate truly holds, then its true depth error."""
    cases = []

    def record(candidates: Candidates, inlier_terms: Sequence[Terms]) -> None:
        true_z = augmented.z[candidates.rows]
        error = np.sqrt(((candidates.z - true_z) ** 2).sum(1) / (true_z**2).sum(1)).clip(0, GREATEST_ERROR)
        rows = np.column_stack([candidates.features, _truly_hold(augmented, candidates, inlier_terms), error])
        cases.append(rows[candidates.holds_logit > -np.inf])

    search_regularities(augmented.batch, network, judge, sizes, choose_backend(), on_candidates=record)
    return cases


def _truly_hold(augmented: AugmentedBatch, candidates: Candidates, inlier_terms: Sequence[Terms]) -> Floats:
    rows, holds = candidates.rows, np.ones(len(candidates), dtype=bool)
    true_partners = np.stack(augmented.partners, axis=1)[rows]
    for partners in candidates.partners.swapaxes(0, 1):
        matched = partners != UNPAIRED
        agreeing = ((partners[:, None] == true_partners) & matched[:, None]).sum(2).max(1)
        holds &= agreeing >= TRUE_SHARE * matched.sum(1)
    if others := [item for item in inlier_terms if item.prior.name != "symmetry"]:
        problem = Problem.build(augmented.clean.take(rows), others, choose_backend(), np.float64)
        true = used = np.zeros(len(rows))
        for item, measure in zip(others, problem.measure(problem.state_at(augmented.z[rows])), strict=True):
            exact = np.abs(measure.residuals).max(0) < TRUE_RESIDUAL
            true, used = true + (exact * item.weights).sum(1), used + item.weights.sum(1)
        holds &= true >= TRUE_SHARE * used
    return holds * 1.0

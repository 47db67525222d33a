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
from ..models.full.judge import ERROR_FLOOR, LEAST_ERROR, judge_shapes, verdicts
from ..models.full.network import Sizes
from ..models.full.search import search
from ..models.learned import Learned
from ..priors.base import Terms
from ..solving.problem import Problem
from .distortions import distorted
from .loop import Course, Schedule, arrays_of, run
from .supervised_examples import EXACT, Example, Shown, show

# Which candidates arise depends on the judge, so it is trained on a part of the drawings, and then anew.
PASS_SHARES = (0.3, 1.0)
TRUE_SHARE = 0.75  # of a candidate's terms, for it to hold
BENT_SHARE = 0.12
STEPS = 6000
BATCH_SIZE = 512


def train_judge(
    examples: Sequence[Example], network: Mapping[str, Any], sizes: Sizes, seed: int, progress: bool
) -> dict[str, Any]:
    rng, judge = np.random.default_rng(seed), arrays_of(_new_judge(seed))
    for share in PASS_SHARES:
        chosen = [example for example in examples if rng.random() < share] or examples
        chosen = [distorted(example, rng, BENT_SHARE) for example in chosen]
        chosen = sorted(chosen, key=lambda example: len(example.drawing.edges))
        cases: list[Floats] = []
        for start in tqdm(range(0, len(chosen), 48), "candidates", unit="batch", disable=not progress):
            cases += _cases(show(chosen[start : start + 48], rng), network, judge, sizes)
        course = JudgeCourse(np.concatenate(cases), seed)
        epochs = min(40, -(-STEPS * BATCH_SIZE // len(course.cases)))
        run(course, Schedule(epochs, BATCH_SIZE, 5e-3, seed), None, resume=False, progress=progress)
        judge = arrays_of(course.network)
    return judge


class JudgeCourse(Course):
    network: Learned

    def __init__(self, cases: Floats, seed: int) -> None:
        self.cases, self.network, self.about = torch.tensor(cases, dtype=torch.float32), _new_judge(seed), {}

    def __len__(self) -> int:
        return len(self.cases)

    def losses(self, examples: Indices, rng: np.random.Generator) -> Iterator[tuple[str, torch.Tensor]]:
        cases = self.cases[examples]
        holds, error = cases[:, -2], cases[:, -1]
        logit, median, mean = verdicts(self.network.weights, cases[:, :-2]).T
        ratio = (error + ERROR_FLOOR) / mean.exp()
        losses = (
            binary_cross_entropy_with_logits(logit, holds),
            (median - torch.log(error + LEAST_ERROR)).abs().mean() / 2,
            (2 * ratio.sqrt() + mean).mean(),  # least at the squared mean root: between mean and median
        )
        yield "loss", torch.stack(losses).sum()


def _new_judge(seed: int) -> Learned:
    return Learned(judge_shapes(), torch.Generator().manual_seed(seed))


def _cases(shown: Shown, network: Mapping[str, Any], judge: Mapping[str, Any], sizes: Sizes) -> list[Floats]:
    """Rows of facts, then whether the candidate truly holds, then its true depth error."""
    cases = []

    def witness(candidates: Candidates, fitting: Sequence[Terms]) -> None:
        true_z = shown.z[candidates.rows]
        error = np.sqrt(((candidates.z - true_z) ** 2).sum(1) / (true_z**2).sum(1)).clip(0, 3)
        rows = np.column_stack([candidates.facts, _truly_hold(shown, candidates, fitting), error])
        cases.append(rows[candidates.holds > -np.inf])

    search(shown.batch, network, judge, sizes, choose_backend(), witness=witness)
    return cases


def _truly_hold(shown: Shown, candidates: Candidates, fitting: Sequence[Terms]) -> Floats:
    rows, holds = candidates.rows, np.ones(len(candidates), dtype=bool)
    true_partners = np.stack(shown.partners, axis=1)[rows]
    for partners in candidates.partners.swapaxes(0, 1):
        matched = partners != UNPAIRED
        agreeing = ((partners[:, None] == true_partners) & matched[:, None]).sum(2).max(1)
        holds &= agreeing >= TRUE_SHARE * matched.sum(1)
    if others := [item for item in fitting if item.prior.name != "symmetry"]:
        problem = Problem.build(shown.clean.take(rows), others, choose_backend(), np.float64)
        true = used = np.zeros(len(rows))
        for item, measure in zip(others, problem.measure(problem.state_at(shown.z[rows])), strict=True):
            exact = np.abs(measure.residuals).max(0) < 10 * EXACT
            true, used = true + (exact * item.weights).sum(1), used + item.weights.sum(1)
        holds &= true >= TRUE_SHARE * used
    return holds * 1.0

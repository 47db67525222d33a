"""The training loop that every network shares: schedule, progress, checkpoints and resume."""

import math
import pickle
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.optim import Optimizer
from tqdm import tqdm

from ..array_types import Indices
from ..errors import MsdaError, errors_at
from ..io.files import replacing
from ..io.weights import with_feature_names
from ..versions import CHECKPOINT_FORMAT, check_format
from .options import History

CHECKPOINT_SECONDS = 60
WARM_UP_SHARE, FIRST_RATE_SHARE = 0.03, 0.01  # of the steps, and of the peak rate: early gradients are wild
ADAM_BETAS = (0.9, 0.98)  # a short memory suits runs of a few thousand steps
LONGEST_GRADIENT = 1.0


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int = 0


class Learner(ABC):
    """A network, its examples and what it is to learn from them."""

    network: torch.nn.Module
    about: Mapping[str, Any]  # stored with the weights; also tells one run's checkpoint from another's
    workers = 0  # processes that prepare batches, so that a GPU does not wait for them

    @abstractmethod
    def __len__(self) -> int:
        """How many examples it has."""

    def learning_paths(self) -> Mapping[str, list[Optimizer]]:
        """Each path has its own loss and its own optimisers."""
        return {"loss": [adam(self.network.parameters())]}

    def order(self, rng: np.random.Generator) -> Indices:
        """The examples' numbers for one epoch. Neighbours share a batch."""
        return rng.permutation(len(self))

    def prepare(self, examples: Indices, rng: np.random.Generator) -> Any:
        """All the work on one batch that needs neither the network nor its device."""
        return examples, rng

    @abstractmethod
    def losses(self, prepared: Any) -> Iterator[tuple[str, torch.Tensor]]:
        """Each path's loss on one batch."""


def adam(parameters: Iterable[torch.nn.Parameter]) -> Optimizer:
    return torch.optim.Adam(parameters, betas=ADAM_BETAS, fused=True)


def run_training(
    learner: Learner, schedule: Schedule, path: Path | None, *, resume: bool, progress: bool
) -> History:
    """Trains, keeps a checkpoint at `path` and returns each path's loss at every step.

    Each step draws its random numbers from the seed and its own number, so a resumed run ends the same.
    """
    optimisers = learner.learning_paths()
    about = {**learner.about, "schedule": asdict(schedule)}
    parts = {f"{name} {index}": part for name, own in optimisers.items() for index, part in enumerate(own)}
    checkpoint = _Checkpoint(path, about, {"network": learner.network, **parts})
    history: History = checkpoint.restore() if resume else {name: [] for name in optimisers}
    plan = [examples for epoch in range(schedule.epochs) for examples in _batches(learner, schedule, epoch)]
    done = min(map(len, history.values()))
    checkpoint.save(history)  # shows now, not in an hour, whether the folder can be written
    with tqdm(total=len(plan), initial=done, unit="batch", disable=not progress, mininterval=1) as bar:
        for step, prepared in enumerate(_prepared(learner, plan, done, schedule.seed), done):
            for name, loss in learner.losses(prepared):
                _descend(optimisers[name], loss, schedule.learning_rate * _rate_share(step / len(plan)))
                history[name].append(loss.item())
            if time.monotonic() - checkpoint.saved_at > CHECKPOINT_SECONDS:
                checkpoint.save(history)
            bar.set_postfix({name: np.mean(path[-100:]) for name, path in history.items()}, refresh=False)
            bar.update()
    checkpoint.save(history)
    return history


def arrays_of(network: torch.nn.Module) -> dict[str, Any]:
    """Under the names that the pure functions read."""
    return {name.rpartition(".")[2]: value.cpu().numpy() for name, value in network.state_dict().items()}


def _batches(learner: Learner, schedule: Schedule, epoch: int) -> list[Indices]:
    rng = np.random.default_rng([schedule.seed, 0, epoch])
    order = learner.order(rng)
    starts = rng.permutation(range(0, len(order), schedule.batch_size))
    return [order[start : start + schedule.batch_size] for start in starts]


class _Steps(torch.utils.data.Dataset[Any]):
    def __init__(self, learner: Learner, plan: list[Indices], seed: int) -> None:
        self.learner, self.plan, self.seed = learner, plan, seed

    def __getitem__(self, step: int) -> Any:
        return self.learner.prepare(self.plan[step], np.random.default_rng([self.seed, 1, step]))


def _prepared(learner: Learner, plan: list[Indices], first: int, seed: int) -> Iterable[Any]:
    """Only a forked worker shares the examples without a copy, so elsewhere this process does the work."""
    workers = learner.workers if sys.platform == "linux" else 0
    return torch.utils.data.DataLoader(
        _Steps(learner, plan, seed),
        batch_size=None,
        sampler=range(first, len(plan)),
        num_workers=workers,
        collate_fn=_unchanged,
        pin_memory=workers > 0,  # for its thread, which receives the next batch while the GPU works
        multiprocessing_context="fork" if workers else None,
    )


def _unchanged(prepared: Any) -> Any:
    return prepared


def _rate_share(progress: float) -> float:
    """A linear warm-up, and a cosine decay."""
    return min(1.0, FIRST_RATE_SHARE + progress / WARM_UP_SHARE) * (1 + math.cos(math.pi * progress)) / 2


def _descend(optimisers: list[Optimizer], loss: torch.Tensor, rate: float) -> None:
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    torch.autograd.backward(loss)
    size = torch.nn.utils.clip_grad_norm_(
        [p for group in groups for p in group["params"]], LONGEST_GRADIENT, foreach=True
    )
    for group in groups:
        group["lr"] = rate
    for optimiser in optimisers:
        if size.isfinite():
            optimiser.step()
        optimiser.zero_grad()


class _Checkpoint:
    def __init__(self, path: Path | None, about: Mapping[str, Any], parts: Mapping[str, Any]) -> None:
        self.path, self.about, self.parts = path, about, parts
        self.saved_at = time.monotonic()

    def save(self, history: History) -> None:
        if self.path is None:
            return
        states = {name: part.state_dict() for name, part in self.parts.items()}
        with replacing(self.path) as scratch, scratch.open("wb") as file:
            torch.save({"format": CHECKPOINT_FORMAT, "about": self.about, "history": history, **states}, file)
        self.saved_at = time.monotonic()

    def restore(self) -> History:
        assert self.path is not None
        try:
            stored = torch.load(self.path, map_location="cpu", weights_only=True)
            with errors_at(self.path):
                check_format(stored["format"], CHECKPOINT_FORMAT)
            about = with_feature_names(stored["about"])
            if changed := [key for key, value in self.about.items() if about.get(key) != value]:
                raise MsdaError(f"{self.path} is from a run with other {' and '.join(changed)}")
            for name, part in self.parts.items():
                part.load_state_dict(stored[name])
            return stored["history"]
        except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, TypeError, ValueError, OSError):
            raise MsdaError(f"{self.path} is damaged: delete it and train again") from None

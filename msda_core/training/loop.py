"""The training loop that every network shares: schedule, progress, checkpoints and resume."""

import math
import pickle
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from .. import __version__
from ..errors import MsdaError
from ..formats.drawing import Indices
from ..formats.files import replacing
from ..formats.weights import write_weights

CHECKPOINT_FORMAT = "msda-checkpoint/1"
CHECKPOINT_SECONDS = 60
WARM_UP_SHARE = 0.03

History = dict[str, list[float]]


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int = 0


class Course(ABC):
    """A network, its examples and what it is to learn from them."""

    network: torch.nn.Module
    about: Mapping[str, Any]  # stored with the weights; also tells one run's checkpoint from another's

    @abstractmethod
    def learning_paths(self) -> Mapping[str, list[torch.nn.Parameter]]:
        """Each path has its own loss and its own optimiser."""

    @abstractmethod
    def batches(self, size: int, rng: np.random.Generator) -> list[Indices]:
        """One epoch's batches, as the numbers of their examples."""

    @abstractmethod
    def losses(self, examples: Indices, rng: np.random.Generator) -> Iterator[tuple[str, torch.Tensor]]:
        """Each path's loss on one batch."""


def checkpoint_path(out: Path) -> Path:
    return out.with_name(out.name + ".checkpoint")


def run(course: Course, schedule: Schedule, out: Path, *, resume: bool, progress: bool) -> History:
    """Trains, writes the weights to `out` and returns each path's loss at every step.

    Each step draws its random numbers from the seed and its own number, so a resumed run ends the same.
    """
    optimisers = {
        name: torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0, fused=True)
        for name, parameters in course.learning_paths().items()
    }
    about = {**course.about, "version": __version__, "schedule": asdict(schedule)}
    checkpoint = _Checkpoint(checkpoint_path(out), about, {"network": course.network, **optimisers})
    history: History = checkpoint.restore() if resume else {name: [] for name in optimisers}
    plan = [
        examples
        for epoch in range(schedule.epochs)
        for examples in course.batches(schedule.batch_size, np.random.default_rng([schedule.seed, 0, epoch]))
    ]
    done = min(map(len, history.values()))
    checkpoint.save(history)  # shows now, not in an hour, whether the folder can be written
    with tqdm(total=len(plan), initial=done, unit="batch", disable=not progress, mininterval=1) as bar:
        for step in range(done, len(plan)):
            rng = np.random.default_rng([schedule.seed, 1, step])
            for name, loss in course.losses(plan[step], rng):
                _descend(optimisers[name], loss, schedule.learning_rate * _rate_share(step / len(plan)))
                history[name].append(loss.item())
            if time.monotonic() - checkpoint.saved_at > CHECKPOINT_SECONDS:
                checkpoint.save(history)
            bar.set_postfix({name: np.mean(path[-100:]) for name, path in history.items()}, refresh=False)
            bar.update()
    arrays = {
        name.rpartition(".")[2]: value.cpu().numpy() for name, value in course.network.state_dict().items()
    }
    write_weights(out, arrays, about)
    checkpoint.path.unlink()
    return history


def _rate_share(progress: float) -> float:
    return min(1.0, 0.01 + progress / WARM_UP_SHARE) * (1 + math.cos(math.pi * progress)) / 2


def _descend(optimiser: torch.optim.Optimizer, loss: torch.Tensor, rate: float) -> None:
    (group,) = optimiser.param_groups
    group["lr"] = rate
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    if torch.nn.utils.clip_grad_norm_(group["params"], 1.0, foreach=True).isfinite():
        optimiser.step()


class _Checkpoint:
    def __init__(self, path: Path, about: Mapping[str, Any], parts: Mapping[str, Any]) -> None:
        self.path, self.about, self.parts = path, about, parts
        self.saved_at = time.monotonic()

    def save(self, history: History) -> None:
        states = {name: part.state_dict() for name, part in self.parts.items()}
        with replacing(self.path) as scratch, scratch.open("wb") as file:
            torch.save({"format": CHECKPOINT_FORMAT, "about": self.about, "history": history, **states}, file)
        self.saved_at = time.monotonic()

    def restore(self) -> History:
        if not self.path.is_file():
            raise MsdaError(f"there is nothing to resume: {self.path} does not exist")
        try:
            stored = torch.load(self.path, map_location="cpu", weights_only=True)
            if changed := [key for key, value in self.about.items() if stored["about"].get(key) != value]:
                raise MsdaError(f"{self.path} is from a run with other {' and '.join(changed)}")
            for name, part in self.parts.items():
                part.load_state_dict(stored[name])
            return stored["history"]
        except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, TypeError, ValueError, OSError):
            raise MsdaError(f"{self.path} is damaged: delete it and train again") from None

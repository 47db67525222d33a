"""What a training run is asked to do. These are checked without torch, which is slow to load or missing."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import MsdaError
from ..priors.catalogue import Theory
from ..settings import check_seed

MOST_PAPER_VERTICES = 256  # the reverse mapping grows with their cube

History = dict[str, list[float]]  # each learning path's loss at every step


@dataclass(frozen=True)
class TrainingOptions:
    model: str
    theory: Theory | None
    schedule: Mapping[str, Any]  # the fields of the model's `Schedule` that the user changed
    max_vertices: int | None
    seed: int
    resume: bool
    progress: bool
    start: Path | None  # weights to go on from

    def __post_init__(self) -> None:
        if self.model not in ("paper", "full"):
            raise MsdaError(f"the networks that can be trained are paper and full, not {self.model!r}")
        if self.model == "full" and (self.theory or self.max_vertices):
            raise MsdaError("--priors and --max-vertices are for the paper's network, not for full")
        for name, value in self.schedule.items():
            if not 0 < value < math.inf:
                raise MsdaError(f"{name} must be above 0, not {value}")
        check_seed(self.seed)
        if self.max_vertices is not None and not 3 <= self.max_vertices <= MOST_PAPER_VERTICES:
            raise MsdaError(f"max_vertices must be 3 to {MOST_PAPER_VERTICES}, not {self.max_vertices}")


def checkpoint_of(weights: Path) -> Path:
    return weights.with_name(weights.name + ".checkpoint")

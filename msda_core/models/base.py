"""What every model offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from ..array_types import Floats
from ..arrays import Backend
from ..batching.batch import Batch
from ..recovery import Structure


@dataclass(frozen=True, eq=False)
class Estimate:
    """Depths (B, N) with mean 0, in a batch's order and units. `structures` is in the drawings' own."""

    z: Floats
    uncertainty: Floats | None = None
    structures: list[Structure] | None = None
    tied: Any | None = None  # (B, N): vertices that a mirror holds together, whether or not edges do
    free: Any | None = None  # (B, N): vertices that the model has nothing to say about


class Model(ABC):
    name: str
    supervised: bool = False
    weights_hash: str | None = None
    max_vertices: int = 1500

    @abstractmethod
    def estimate(self, batch: Batch, backend: Backend, seed: int) -> Estimate: ...

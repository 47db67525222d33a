"""What every model offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from ..arrays import Backend
from ..figures.batch import Batch
from ..formats.drawing import Floats
from ..formats.recovery import Structure


@dataclass(frozen=True, eq=False)
class Estimate:
    """Depths (B, N) with mean 0, in a batch's order and units. `structures` is in the drawings' own."""

    z: Floats
    uncertainty: Floats | None = None
    structures: list[Structure] | None = None


class Model(ABC):
    name: str
    supervised: bool = False
    weights_hash: str | None = None
    max_vertices: int = 2000

    @abstractmethod
    def estimate(self, batch: Batch, backend: Backend, seed: int) -> Estimate: ...

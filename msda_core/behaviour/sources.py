"""The sources of a prediction: a model's recovered shapes, or a control that does without them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..array_types import Floats
from ..drawing import Drawing
from ..models.loading import ModelChoice
from ..recovering import recover_stream
from ..recovery import Failure, Recovery
from .constancy import Changes, Depths, SharedCorners
from .matching import Wireframe, wireframe_distance
from .stimuli import StimulusSet

Pairs = Sequence[tuple[int, int]]


class Percept(ABC):
    """What one simulation makes of a whole stimulus set."""

    @abstractmethod
    def changes(self, stimuli: StimulusSet, shared: SharedCorners) -> Changes:
        """Each turned view against its base view."""

    @abstractmethod
    def distances(self, stimuli: StimulusSet, pairs: Pairs) -> Floats:
        """How unlike each pair of views seems, and NaN where it cannot tell."""


class Shapes(Percept):
    def __init__(self, depths: Depths) -> None:
        self.depths = depths

    @classmethod
    def of(cls, results: Iterable[Recovery | Failure]) -> "Shapes":
        return cls([result.z if isinstance(result, Recovery) else None for result in results])

    def changes(self, stimuli: StimulusSet, shared: SharedCorners) -> Changes:
        return shared.changes(self.depths)

    def distances(self, stimuli: StimulusSet, pairs: Pairs) -> Floats:
        def wireframe(view: int) -> Wireframe | None:
            z = self.depths[view]
            return None if z is None else Wireframe.seen(stimuli.drawings[view], z)

        return compared(pairs, wireframe, wireframe_distance)


def compared(pairs: Pairs, describe: Callable[[int], object], distance: Callable[..., float]) -> Floats:
    """Describes each view once and compares each pair once. A description of None gives NaN."""
    described = cache(describe)

    @cache
    def between(first: int, second: int) -> float:
        one, other = described(first), described(second)
        return np.nan if one is None or other is None else distance(one, other)

    return np.array([between(*sorted(pair)) for pair in pairs], dtype=np.float64)


@dataclass(frozen=True)
class Source:
    """`simulate` gives the percept of each run, by its number."""

    name: str
    simulate: Callable[[int], Percept]
    runs: int = 1
    control: bool = False


def model_source(
    name: str, drawings: Sequence[Drawing], model: ModelChoice, seed: int, runs: int = 1
) -> Source:
    return Source(name, lambda run: Shapes.of(recover_stream(drawings, model, seed=seed + run)), runs)

"""What a prior is: a unit that gives residuals, which are zero where a shape obeys it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from ..array_types import Floats
from ..arrays import Array, zeros
from ..batching.batch import Batch


class Measure(NamedTuple):
    """R residuals for each of T terms in B drawings, and their derivatives."""

    residuals: Array  # (R, B, T)
    by_point: Array  # (3, K, R, B, T): by x, y and z of each of the term's K vertices
    by_parameter: Array | None = None  # (Q, R, B, T)


class Prior(ABC):
    """Each term ties K vertices together. Vectors have x, y and z on the first axis, which is fastest.

    A prior may have Q parameters that its terms share, such as a common angle. The solver finds them too.
    """

    name: ClassVar[str]
    parameter_count: ClassVar[int] = 0
    strength: ClassVar[float] = 1.0  # scales its cost, so that weight 1 is a fair match for the others
    reversible: ClassVar[bool] = True  # False if, in perspective, it tells a shape from its depth reversal
    needs_guess: ClassVar[bool] = False  # True to get the other priors' answer as its guess

    @abstractmethod
    def terms(self, batch: Batch, guess: Floats) -> list["Terms"]:
        """Where it applies, judged from the drawings and a rough guess (B, N) at their depth."""

    @abstractmethod
    def measure(self, points: Array, parameters: Array) -> Measure:
        """`points` is (3, K, B, T) and `parameters` is (Q, B, 1)."""

    def fit_parameters(self, points: Array, weights: Array) -> Array:
        """(B, Q) parameters that suit `points`, given each term's weight (B, T)."""
        return zeros(weights, (weights.shape[0], 0))


@dataclass(frozen=True, eq=False)
class Terms:
    """A prior, applied to some vertices of each drawing in a batch. Padding has weight 0."""

    prior: Prior
    vertices: Array  # (B, T, K)
    weights: Array  # (B, T): multiplies the squared residuals
    start: Array | None = None  # (B, N) depths that meet the terms, if the prior can tell them outright

    def take(self, rows: Array) -> "Terms":
        return Terms(self.prior, self.vertices[rows], self.weights[rows])

    def packed(self) -> "Terms":
        """Without the padding that all drawings share."""
        used = self.weights > 0
        order = np.argsort(~used, axis=1, kind="stable")[:, : max(1, used.sum(1).max())]
        rows = np.arange(len(order))[:, None]
        return Terms(self.prior, self.vertices[rows, order], self.weights[rows, order])

    def weighted(self, factor: Array) -> "Terms":
        return replace(self, weights=self.weights * factor)


def joined_terms(parts: Sequence[Terms]) -> Terms:
    """Terms of one prior, side by side."""
    vertices, weights = zip(*((item.vertices, item.weights) for item in parts), strict=True)
    return Terms(parts[0].prior, np.concatenate(vertices, axis=1), np.concatenate(weights, axis=1))

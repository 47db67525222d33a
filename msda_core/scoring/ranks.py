"""Spearman's rank correlation. Importing SciPy's would double the time of `evaluate` on a small set."""

import numpy as np
from numpy.typing import ArrayLike

from ..array_types import Floats


def standard_ranks(values: ArrayLike) -> Floats:
    """Ranks with mean 0 and length 1, in which ties share their mean rank. All NaN if all values tie."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[places] - len(places) / 2
    return ranks / (np.linalg.norm(ranks) or np.nan)


def spearman(first: ArrayLike, second: ArrayLike) -> float:
    """NaN if either side has no order."""
    return float(standard_ranks(first) @ standard_ranks(second))

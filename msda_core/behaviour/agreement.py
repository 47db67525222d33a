"""Do predictions rank conditions as people do? The measures and their directions are fixed here, unfitted."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from ..array_types import Floats, Indices
from ..scoring.ranks import spearman, standard_ranks
from .predictions import Predictions

# +1 where more of the measure should mean better performance.
DIRECTIONS = {"paper_measure": -1, "rms_angle": -1, "accuracy": 1}
MOST_EXACT = 9  # levels, whose 362,880 orders can all be counted
SAMPLED_ORDERS, ORDER_CELLS = 10_000, 20_000_000  # past that; orders × levels bounds the memory
TIE = 6  # decimals: closer values differ only by rounding
ALPHA = 0.05

People = Mapping[str, Mapping[str, float]]  # by factor, then level; higher is better


class Correlation(NamedTuple):
    rho: float
    p: float
    levels: int


def spearman_test(first: Floats, second: Floats) -> Correlation:
    """Spearman's ρ, and the share of all orders with as large a |ρ|; of a sample past `MOST_EXACT` levels.

    Both are NaN if either side has no order, or there are under three levels.
    """
    known = ~(np.isnan(first) | np.isnan(second))
    count = int(known.sum())
    if count < 3:
        return Correlation(np.nan, np.nan, count)
    one, other = (standard_ranks(np.round(values[known], TIE)) for values in (first, second))
    rho = round(spearman(one, other), 12) + 0.0
    if np.isnan(rho):
        return Correlation(np.nan, np.nan, count)
    return Correlation(rho, float(np.mean(np.abs(other[_orders(count)] @ one) >= abs(rho) - 1e-9)), count)


def rounded_spearman(first: Floats, second: Floats) -> float:
    """Values that differ only by rounding count as tied."""
    return spearman(np.round(first, TIE), np.round(second, TIE))


def least_significant_rho(count: int) -> float:
    """The smallest |ρ| with p ≤ `ALPHA` among `count` untied levels, or NaN if none is."""
    ranks = standard_ranks(np.arange(count, dtype=np.float64))
    sizes, ways = np.unique(np.abs(ranks[_orders(count)] @ ranks).round(9), return_counts=True)
    rare = sizes[np.cumsum(ways[::-1])[::-1] / ways.sum() <= ALPHA]
    return float(rare[0]) if len(rare) else np.nan


@cache
def _orders(count: int) -> Indices:
    if count <= MOST_EXACT:
        return np.fromiter(permutations(range(count)), np.dtype((np.int8, count)), math.factorial(count))
    orders = np.tile(np.arange(count, dtype=np.int32), (min(SAMPLED_ORDERS, ORDER_CELLS // count), 1))
    orders[1:] = np.random.default_rng(0).permuted(orders[1:], axis=1)  # the observed order counts too
    return orders


def agreements(predictions: Sequence[Predictions], people: People) -> list[dict[str, Any]]:
    """A row for each source, measure and factor. ρ is above 0 where the source agrees with people."""
    rows = list(_agreements(predictions, people))
    tested = sorted((row for row in rows if not np.isnan(row["p"])), key=lambda row: row["p"])
    adjusted = 0.0
    for place, row in enumerate(tested):
        row["p_holm"] = adjusted = max(adjusted, min(1.0, row["p"] * (len(tested) - place)))
    return rows


def _agreements(predictions: Sequence[Predictions], people: People) -> Iterator[dict[str, Any]]:
    for by, observed in people.items():
        for measure, direction in DIRECTIONS.items():
            for found in predictions:
                if (by, measure) not in found.measures:
                    continue
                predicted = direction * found.measures[by, measure].at(list(observed))
                if np.isnan(predicted).all():
                    continue
                rho, p, count = spearman_test(predicted, np.array(list(observed.values())))
                yield {
                    "by": by,
                    "measure": measure,
                    "source": found.name,
                    "kind": "control" if found.is_control else "model",
                    "levels": count,
                    "rho": rho,
                    "p": p,
                    "p_holm": np.nan,
                }

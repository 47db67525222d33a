"""Signal detection theory for this task: how an observer decides, and d′ and the criterion."""

import numpy as np
from scipy.special import ndtr, ndtri

from ....array_types import Floats, Mask
from ...levels import Factor, ratio
from ...sittings import Pooled
from .trials import DIFFERENT, SAME

BISECTIONS = 50  # enough for double precision
SUREST_RATE = 0.999  # keeps the d′ of a predicted rate finite
SAME_RATE = 1e-12  # rates that differ by less differ only by rounding


def chance_of_yes(distances: Floats, noise: float) -> Floats:
    """It says "same" if the noisy distance is below one criterion, set so that it does on half of all trials.

    Where the distance is NaN, because a shape could not be recovered, it guesses.
    """
    known = distances[~np.isnan(distances)]
    if not len(known):
        return np.full(len(distances), 0.5)
    low, high = known.min(), known.max()
    for _ in range(BISECTIONS):
        criterion = (low + high) / 2
        excess = ndtr((criterion - known) / noise).mean() - 0.5
        if abs(excess) < SAME_RATE:
            break
        low, high = (low, criterion) if excess > 0 else (criterion, high)
    return np.nan_to_num(ndtr((criterion - distances) / noise), nan=0.5)


def d_prime_and_criterion(hits: Floats, false_alarms: Floats) -> tuple[Floats, Floats]:
    """d′ and the criterion (the paper's Equation 3), from rates of "yes" on same and on different trials."""
    return ndtri(hits) - ndtri(false_alarms), -(ndtri(hits) + ndtri(false_alarms)) / 2


def predicted_detection(distances: Floats, correct: Floats, same: Mask, factor: Factor) -> dict[str, Floats]:
    """An observer's d′ at each level, and its mean distance in same and in different trials."""

    def within(values: Floats, chosen: Mask) -> Floats:
        return factor.mean(np.where(chosen, values, np.nan))

    rates = np.clip([within(correct, same), within(1 - correct, ~same)], 1 - SUREST_RATE, SUREST_RATE)
    return {
        "d_prime": d_prime_and_criterion(*rates)[0],
        "same_distance": within(distances, same),
        "different_distance": within(distances, ~same),
    }


def observed_detection(pooled: Pooled, cells: Factor) -> tuple[Floats, Floats]:
    """People's d′ and criterion. The log-linear correction, 0.5 more in every count, keeps them finite."""
    yes = np.where(pooled.responded, pooled.response == SAME, np.nan)
    kinds = [np.where(pooled.answer == answer, yes, np.nan) for answer in (SAME, DIFFERENT)]
    rates = [ratio(cells.sum(own) + 0.5, (cells.count(own) + 1) * (cells.count(own) > 0)) for own in kinds]
    return d_prime_and_criterion(*rates)

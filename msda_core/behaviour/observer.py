"""A simulated observer of the same/different task. It is given one distance a trial, and never the answer."""

import numpy as np
from scipy.special import ndtr, ndtri

from ..array_types import Floats, Mask
from ..errors import MsdaError
from .levels import Factor

NOISE = 0.05  # the standard deviation of what is added to a distance, in RMS radii
SUREST_RATE = 0.999  # keeps the d′ of a predicted rate finite


def chance_of_yes(distances: Floats, noise: float = NOISE) -> Floats:
    """It says "same" if the noisy distance is below one criterion, set so that it does on half of all trials.

    Where the distance is NaN, because a shape could not be recovered, it guesses.
    """
    if not 0 < noise < np.inf:
        raise MsdaError(f"the observer's noise must be above 0, not {noise}")
    known = distances[~np.isnan(distances)]
    if not len(known):
        return np.full(len(distances), 0.5)
    low, high = known.min(), known.max()
    for _ in range(50):
        criterion = (low + high) / 2
        excess = ndtr((criterion - known) / noise).mean() - 0.5
        if abs(excess) < 1e-12:
            break
        low, high = (low, criterion) if excess > 0 else (criterion, high)
    return np.nan_to_num(ndtr((criterion - distances) / noise), nan=0.5)


def chance_correct(distances: Floats, same: Mask, noise: float = NOISE) -> Floats:
    yes = chance_of_yes(distances, noise)
    return np.where(same, yes, 1 - yes)


def sensitivity(hits: Floats, false_alarms: Floats) -> tuple[Floats, Floats]:
    """d′ and the criterion (the paper's Equation 3), from rates of "yes" on same and on different trials."""
    return ndtri(hits) - ndtri(false_alarms), -(ndtri(hits) + ndtri(false_alarms)) / 2


def summarised(distances: Floats, correct: Floats, same: Mask, factor: Factor) -> dict[str, Floats]:
    def within(values: Floats, chosen: Mask) -> Floats:
        return factor.mean(np.where(chosen, values, np.nan))

    rates = np.clip([within(correct, same), within(1 - correct, ~same)], 1 - SUREST_RATE, SUREST_RATE)
    return {
        "accuracy": factor.mean(correct),
        "d_prime": sensitivity(*rates)[0],
        "same_distance": within(distances, same),
        "different_distance": within(distances, ~same),
    }

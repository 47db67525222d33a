"""Section 3.1's statistics, apart from the mixed model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import binom, binomtest, linregress

from ..array_types import Floats, Mask
from .agreement import ALPHA, standard_ranks
from .levels import Factor, column_deviations, column_means, ratio
from .mixed_model import Fit
from .observer import sensitivity
from .responses import Response
from .sittings import Sitting

SPLITS = 500


def chance_limit(trials: int) -> int:
    """The most right answers that guessing gives 95% of the time. A participant needs more."""
    return int(binom.ppf(1 - ALPHA, trials, 0.5))


def right_answers(sitting: Sitting) -> int:
    """No response counts as wrong, as in the paper."""
    return sum(trial.yes == trial.same for trial in sitting.trials.values())


def exclude_guessers(sittings: Sequence[Sitting]) -> None:
    for sitting in sittings:
        if not sitting.left_out and right_answers(sitting) <= chance_limit(len(sitting.trials)):
            sitting.left_out = "not above chance"


@dataclass(frozen=True, eq=False)
class Pooled:
    """Every trial of the participants who count."""

    trials: list[Response]
    participant: Factor
    block: Factor
    rotation: Factor
    same: Mask
    correct: Mask
    yes: Floats  # NaN where no key was pressed

    @classmethod
    def of(cls, sittings: Sequence[Sitting]) -> "Pooled":
        trials = [trial for sitting in sittings for trial in sitting.trials.values()]
        numbers = np.arange(len(sittings)).repeat([len(sitting.trials) for sitting in sittings])
        same, yes = np.array([t.same for t in trials]), np.array([t.yes for t in trials], dtype=np.float64)
        return cls(
            trials,
            Factor([sitting.origin.participant for sitting in sittings], numbers),
            Factor.of(trial.block for trial in trials),
            Factor.of(trial.rotation for trial in trials),
            same,
            yes == same,
            yes,
        )

    def cells(self, factor: Factor) -> Factor:
        """Each participant's share of each level."""
        count = len(self.participant.levels) * len(factor.levels)
        return Factor([""] * count, self.participant.codes * len(factor.levels) + factor.codes)

    def accuracy(self, factor: Factor) -> Floats:
        """(participants, levels)."""
        return self.cells(factor).mean(self.correct).reshape(-1, len(factor.levels))

    def detection(self, cells: Factor) -> tuple[Floats, Floats]:
        """d′ and criterion. The log-linear correction, 0.5 more in every count, keeps them finite."""
        kinds = [np.where(kind, self.yes, np.nan) for kind in (self.same, ~self.same)]
        rates = [
            ratio(cells.sum(yes) + 0.5, (cells.count(yes) + 1) * (cells.count(yes) > 0)) for yes in kinds
        ]
        return sensitivity(*rates)

    def by_level(self, name: str, factor: Factor) -> list[dict[str, Any]]:
        """Means over participants, with their standard errors."""
        d_prime, criterion = (v.reshape(-1, len(factor.levels)) for v in self.detection(self.cells(factor)))
        columns = {}
        for key, values in {
            "error": 1 - self.accuracy(factor),
            "d_prime": d_prime,
            "criterion": criterion,
        }.items():
            columns[key] = column_means(values)
            columns[f"{key}_se"] = ratio(column_deviations(values), np.sqrt((~np.isnan(values)).sum(0)))
        counts = np.bincount(factor.codes)
        return [
            {name: level, "trials": int(counts[place])} | {key: columns[key][place] for key in columns}
            for place, level in enumerate(factor.levels)
        ]

    def true_angles(self) -> Floats:
        """Each rotation's mean, in same trials: between two objects an angle may mean little."""
        angles = np.array([trial.angle for trial in self.trials], dtype=np.float64)
        return self.rotation.mean(np.where(self.same, angles, np.nan))


def sign_test(values: Floats) -> dict[str, Any]:
    """Two-sided. Zeros are left out."""
    signs = np.sign(values[~np.isnan(values)].round(9))
    above, count = int((signs > 0).sum()), int((signs != 0).sum())
    return {"above_zero": above, "of": count, "p": float(binomtest(above, count).pvalue) if count else np.nan}


def angle_series(whole: Fit, true_angles: Floats) -> Iterator[tuple[str, Floats, Floats, Floats]]:
    """Names, angles, estimates and errors to regress: for each axis of views named like Y36, then for all.

    As in the paper's Figure 9, an axis leaves out the reference level, which has no estimate of its own.
    """
    rows = [(level, *values) for (factor, level), values in whole.terms.items() if factor == "rotation"]
    axes: dict[str, list[tuple[float, float, float]]] = {}
    for level, estimate, error in rows:
        if (match := re.fullmatch(r"([XYZxyz])([+-]?\d+(\.\d+)?)", level)) and np.isfinite(error):
            axes.setdefault(f"{match[1].upper()}, by name", []).append((float(match[2]), estimate, error))
    axes["all, by true angle"] = [(angle, *row[1:]) for angle, row in zip(true_angles, rows, strict=True)]
    for name, points in axes.items():
        usable = np.array([point for point in points if np.isfinite(point[:2]).all()]).reshape(-1, 3)
        if len(usable) >= 3 and np.ptp(usable[:, 0]) > 1 and np.ptp(usable[:, 1]) > 0:
            yield name, usable[:, 0], usable[:, 1], usable[:, 2]


def regression(angles: Floats, estimates: Floats) -> dict[str, Any]:
    line = linregress(angles, estimates)
    return {
        "points": len(angles),
        "intercept": line.intercept,
        "slope_per_10_degrees": 10 * line.slope,
        "r_squared": line.rvalue**2,
        "p": line.pvalue,
    }


def noise_ceiling(accuracy: Floats, seed: int) -> dict[str, float]:
    """The rank correlation between random halves of the participants, stepped up by Spearman and Brown.

    Its root is about the most that a perfect model could correlate with these data.
    """
    rng, halves = np.random.default_rng(seed), []
    for _ in range(SPLITS if len(accuracy) > 1 else 0):
        means = np.array([column_means(half) for half in np.array_split(rng.permutation(accuracy), 2)])
        first, second = means[:, ~np.isnan(means).any(0)]
        halves.append(standard_ranks(first) @ standard_ranks(second) if len(first) >= 3 else np.nan)
    split_half = float(column_means(np.array(halves).reshape(-1, 1))[0])
    reliability = 2 * np.maximum(split_half, 0) / (1 + np.maximum(split_half, 0))
    return {"split_half": split_half, "reliability": reliability, "ceiling": np.sqrt(reliability)}

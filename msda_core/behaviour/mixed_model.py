"""The paper's logistic model: block and rotation, with a random intercept for each participant.

The package glmm fits it by Laplace's approximation, as lme4's `glmer` does.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from warnings import catch_warnings

import numpy as np
from scipy.special import chdtrc

from ..array_types import Indices, Mask
from ..errors import STATS_ADVICE, optional_package
from .levels import Factor

Coefficient = tuple[str, str]  # a factor and one of its levels


@dataclass(frozen=True)
class LogisticFit:
    """`terms` has each estimate and its standard error. The first factor's are logits; the others' are
    differences from their first level, which has 0 and no error. A level with no variation is infinite."""

    terms: dict[Coefficient, tuple[float, float]]
    log_likelihood: float
    parameters: int
    observations: int
    participant_sd: float  # NaN for one participant, whose model has no random part
    converged: bool

    def criteria(self) -> dict[str, float]:
        deviance = -2 * self.log_likelihood
        return {
            "df": self.parameters,
            "aic": deviance + 2 * self.parameters,
            "bic": deviance + np.log(self.observations) * self.parameters,
            "log_likelihood": self.log_likelihood,
            "deviance": deviance,
        }

    def against(self, smaller: "LogisticFit") -> dict[str, float]:
        """The likelihood-ratio test."""
        statistic = max(0.0, 2 * (self.log_likelihood - smaller.log_likelihood))
        freedom = self.parameters - smaller.parameters
        p = float(chdtrc(freedom, statistic)) if freedom and self.converged and smaller.converged else np.nan
        return {"chi_squared": statistic, "chi_df": freedom, "p": p}


def fit_with_tests(
    correct: Mask, participant: Factor, block: Factor, rotation: Factor
) -> tuple[LogisticFit, dict[str, LogisticFit]]:
    """The whole model, and the model without each factor that has several levels."""
    factors = {"block": block, "rotation": rotation}
    whole = _fit(correct, participant, factors)
    return whole, {
        name: _fit(correct, participant, {other: kept for other, kept in factors.items() if other != name})
        for name, factor in factors.items()
        if len(factor.levels) > 1
    }


def _fit(correct: Mask, participant: Factor, factors: Mapping[str, Factor]) -> LogisticFit:
    # Like trials as one weighted row give the same fit as single trials, several times sooner.
    every = (participant, *factors.values())
    shape = [2, *(len(factor.levels) for factor in every)]
    cells = np.ravel_multi_index([correct.astype(np.int64), *(factor.codes for factor in every)], shape)
    cells, trials = np.unique(cells, return_counts=True)
    right, people, *codes = np.unravel_index(cells, shape)
    mixed = len(participant.levels) > 1
    members = {
        (name, level): column == code
        for (name, factor), column in zip(factors.items(), codes, strict=True)
        for code, level in enumerate(factor.levels)
    }
    parameters = int(np.linalg.matrix_rank(np.array(list(members.values()), dtype=float))) + mixed
    terms, kept = _infinite_terms(members, right)
    for name in list(factors)[1:]:
        if reference := next((term for term in members if term[0] == name and term not in terms), None):
            terms[reference] = (0.0, np.nan)
    free = [term for term in members if term not in terms]
    likelihood, deviation, converged = 0.0, np.nan, True
    if kept.any():
        right, trials, people = right[kept], trials[kept], people[kept]
        data = {f"x{place}": members[term][kept].astype(float) for place, term in enumerate(free)}
        random = len(set(people)) > 1
        formula = f"y ~ 0 + {' + '.join(data)}" + " + (1 | who)" * random
        with catch_warnings(action="ignore"):  # the result's own flags say the same
            result = optional_package("glmm", STATS_ADVICE).fit(
                data | {"y": right.astype(float), "who": [f"p{n}" for n in people]},
                formula,
                "binomial",
                weights=trials.astype(float),
            )
        terms |= {term: (float(b), float(e)) for term, b, e in zip(free, result.beta, result.se, strict=True)}
        likelihood, converged = float(result.loglik), bool(result.converged)
        deviation = float(np.sqrt(result.varcorr[0][0])) if random and converged else np.nan
    return LogisticFit(
        {term: terms[term] for term in members}, likelihood, parameters, len(correct), deviation, converged
    )


def _infinite_terms(
    members: Mapping[Coefficient, Mask], right: Indices
) -> tuple[dict[Coefficient, tuple[float, float]], Mask]:
    """Levels where every answer is right, or none. In the limit they fit exactly, so they are set aside."""
    terms: dict[Coefficient, tuple[float, float]] = {}
    kept, before = np.ones(len(right), dtype=bool), -1
    while len(terms) > before:
        before = len(terms)
        for term, member in members.items():
            got, of = right[member & kept].sum(), (member & kept).sum()
            if term not in terms and got in (0, of):
                terms[term] = ((np.inf if got else -np.inf) if of else np.nan, np.nan)
                kept &= ~member
    return terms, kept

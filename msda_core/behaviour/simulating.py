"""Simulated participants, and the power of the paper's two tests."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from ..array_types import Floats, Mask
from ..errors import MsdaError
from ..io.spreadsheets import csv_bytes
from ..settings import by_known_names
from ..versions import RESPONSES_FORMAT
from .agreement import ALPHA
from .design import Design
from .levels import Factor
from .mixed_model import fit_with_tests
from .observers import Observer
from .predictions import Study
from .statistics import chance_limit


@dataclass(frozen=True, eq=False)
class Population:
    """`logits` holds each trial's accuracy for a typical participant, and `spread` their SD about that."""

    design: Design
    name: str
    logits: Floats
    spread: float

    def answers(self, count: int, rng: np.random.Generator) -> Mask:
        """(participants, trials): whether each is right."""
        chances = expit(self.logits + rng.normal(0, self.spread, (count, 1)))
        return rng.random(chances.shape) < chances


def observer_population(design: Design, observer: Observer, noise: float, spread: float) -> Population:
    study = Study(design.stimuli, design.task, design.trials, noise)
    chances = study.chance_correct(study.dissimilarities(observer))
    return Population(design, f"observer with {observer.name} and noise {noise:g}", logit(chances), spread)


def stated_population(design: Design, name: str, effects: Mapping[str, Any], spread: float) -> Population:
    """`effects` has the logit of each level under "block", and what each "rotation" adds to it."""
    effects = by_known_names(effects, ["block", "rotation"], "the table of effects")
    rows, logits = design.rows(), np.zeros(len(design.trials))
    for by in ("block", "rotation"):
        factor, given = Factor.of(row[by] for row in rows), effects.get(by, {})
        if not isinstance(given, Mapping) or not all(map(_is_number, given.values())):
            raise MsdaError(f"[{by}] must give a number for each level")
        given = by_known_names(given, factor.levels, by)
        if by == "block" and (missing := [level for level in factor.levels if level not in given]):
            raise MsdaError(f"{name} gives no logit for block {missing[0]}")
        logits += np.array([given.get(level, 0.0) for level in factor.levels])[factor.codes]
    return Population(design, f"effects of {name}", logits, spread)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def simulated_files(population: Population, count: int, seed: int) -> dict[str, bytes]:
    """A response file for each of `count` participants. A wrong answer is any of the others, at random."""
    task, rng = population.design.task, np.random.default_rng([seed, 0])
    rows, answers, files = population.design.rows(), list(task.answer_keys), {}
    right = np.array([answers.index(row["answer"]) for row in rows])
    for number, correct in enumerate(population.answers(count, rng), 1):
        name = f"simulated-{number:03}"
        origin = {"format": RESPONSES_FORMAT, "task": task.name, "participant": name}
        origin |= {"simulated": population.name, "phase": "test"}
        given = np.where(correct, right, (right + rng.integers(1, len(answers), len(rows))) % len(answers))
        responses = ({"response": answers[a], "correct": int(c)} for a, c in zip(given, correct, strict=True))
        files[f"{name}.csv"] = csv_bytes(
            [origin | row | own for row, own in zip(rows, responses, strict=True)]
        )
    return files


def estimate_power(population: Population, count: int, runs: int, seed: int) -> list[dict[str, Any]]:
    """How often each test reaches p ≤ `ALPHA` when `count` people take part and guessers are excluded."""
    rows, rng = population.design.rows(), np.random.default_rng([seed, 1, count])
    factors = {name: Factor.of(row[name] for row in rows) for name in ("block", "rotation")}
    found = {name: 0 for name, factor in factors.items() if len(factor.levels) > 1}
    limit, analysed = chance_limit(len(rows), population.design.task.chance), 0
    for _ in range(runs):
        answers = population.answers(count, rng)
        if not len(answers := answers[answers.sum(1) > limit]):
            continue
        analysed += len(answers)
        people = Factor([""] * len(answers), np.arange(len(answers)).repeat(len(rows)))
        tiled = (Factor(factor.levels, np.tile(factor.codes, len(answers))) for factor in factors.values())
        whole, smaller = fit_with_tests(answers.ravel(), people, *tiled)
        for name, without in smaller.items():
            found[name] += whole.against(without)["p"] <= ALPHA
    return [
        {
            "participants": count,
            "mean_analysed": analysed / runs,
            "test": name,
            "power": hits / runs,
            "se": math.sqrt(hits * (runs - hits) / runs**3),
        }
        for name, hits in found.items()
    ]

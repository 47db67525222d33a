"""Simulated participants, and the power of the paper's two tests."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logit

from ..array_types import Floats, Mask
from ..errors import MsdaError
from ..io.spreadsheets import csv_bytes
from ..paper.published import published
from ..report.runs import run_models
from .agreement import ALPHA
from .design import DIFFERENT, RESPONSES_FORMAT, SAME, Design
from .levels import Factor
from .mixed_model import fit_with_tests
from .observer import chance_correct
from .settings import read_toml, refuse_unknown
from .statistics import chance_limit

TABLE_1 = "table1"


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


def observer_population(design: Design, model: str, noise: float, spread: float, seed: int) -> Population:
    (run,) = run_models(design.stimuli.drawings, [model], seed)
    distances = run.source().simulate(0).distances(design.stimuli, [trial[:2] for trial in design.trials])
    chances = chance_correct(distances, np.array([trial.same for trial in design.trials]), noise)
    return Population(design, f"observer with {run.name} and noise {noise:g}", logit(chances), spread)


def stated_population(design: Design, effects: str, spread: float) -> Population:
    """`effects` is `TABLE_1`, or a TOML file with logits under [block] and differences under [rotation]."""
    stated = published()["people"] if effects.lower() == TABLE_1 else read_toml(Path(effects))
    refuse_unknown(stated, ["block", "rotation"], "table of effects")
    rows, logits = design.rows(), np.zeros(len(design.trials))
    for name in ("block", "rotation"):
        factor, given = Factor.of(row[name] for row in rows), stated.get(name, {})
        if not isinstance(given, Mapping) or not all(map(_is_number, given.values())):
            raise MsdaError(f"[{name}] must give a number for each level")
        refuse_unknown(given, factor.levels, name)
        if name == "block" and (missing := [level for level in factor.levels if level not in given]):
            raise MsdaError(f"{effects} gives no logit for block {missing[0]}")
        logits += np.array([given.get(level, 0.0) for level in factor.levels])[factor.codes]
    return Population(design, f"effects of {Path(effects).name}", logits, spread)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def response_files(population: Population, count: int, seed: int) -> dict[str, bytes]:
    rows, files = population.design.rows(), {}
    for number, answers in enumerate(population.answers(count, np.random.default_rng([seed, 0])), 1):
        name = f"simulated-{number:03}"
        origin = {
            "format": RESPONSES_FORMAT,
            "participant": name,
            "simulated": population.name,
            "phase": "test",
        }
        files[f"{name}.csv"] = csv_bytes(
            [
                origin
                | row
                | {"response": SAME if right == (row["answer"] == SAME) else DIFFERENT, "correct": int(right)}
                for row, right in zip(rows, answers, strict=True)
            ]
        )
    return files


def power(population: Population, count: int, runs: int, seed: int) -> list[dict[str, Any]]:
    """How often each test reaches p ≤ `ALPHA` when `count` people take part and guessers are excluded."""
    rows, rng = population.design.rows(), np.random.default_rng([seed, 1, count])
    factors = {name: Factor.of(row[name] for row in rows) for name in ("block", "rotation")}
    found = {name: 0 for name, factor in factors.items() if len(factor.levels) > 1}
    limit, analysed = chance_limit(len(rows)), 0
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

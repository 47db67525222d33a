"""Tests a source's constancy and its observer, and sums up by object, block and rotation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..array_types import Floats
from ..arrays import choose_backend
from . import constancy, observer
from .levels import Factor, column_deviations, column_means
from .sources import Source
from .stimuli import StimulusSet
from .trials import Trial


@dataclass(frozen=True, eq=False)
class Measured:
    """One measure at each level, in each simulation: `runs` is (simulations, levels)."""

    levels: list[str]
    runs: Floats

    @property
    def mean(self) -> Floats:
        return column_means(self.runs)

    @property
    def deviation(self) -> Floats:
        return column_deviations(self.runs)

    def at(self, levels: Sequence[str]) -> Floats:
        means = dict(zip(self.levels, self.mean, strict=True))
        return np.array([means.get(level, np.nan) for level in levels])


@dataclass(frozen=True, eq=False)
class Findings:
    """`measures` is by (factor, measure). The factor "trial" has each trial's number as its level."""

    source: Source
    measures: dict[tuple[str, str], Measured]
    uncompared: int  # turned views with no recovery or no shared corner, in the worst simulation
    guessed: int  # trials on which the observer had nothing to go by


class Study:
    def __init__(self, stimuli: StimulusSet, trials: Sequence[Trial], noise: float = observer.NOISE) -> None:
        self.stimuli, self.trials, self.noise = stimuli, trials, noise
        self.shared = constancy.SharedCorners(stimuli)
        self._same = np.array([trial.same for trial in trials], dtype=bool)
        turned = [view for _, view in stimuli.turned]
        self.view_factors = {
            "object": Factor.of(map(stimuli.object, turned)),
            "block": Factor.of(map(stimuli.block, turned)),
            "rotation": Factor.of(stimuli.rotations[view] for view in turned),
        }
        self.trial_factors = {
            "block": Factor.of(stimuli.block(trial.first) for trial in trials),
            "rotation": Factor.of(stimuli.rotations.get(trial.second, "") for trial in trials),
            "trial": Factor.of(map(str, range(len(trials)))),
        }

    def findings(self, source: Source) -> Findings:
        runs: dict[tuple[str, str], list[Floats]] = {}
        levels: dict[tuple[str, str], list[str]] = {}
        uncompared = guessed = 0

        def keep(by: str, factor: Factor, summary: dict[str, Floats]) -> None:
            for measure, values in summary.items():
                runs.setdefault((by, measure), []).append(values)
                levels[by, measure] = factor.levels

        for run in range(source.runs):
            percept = source.simulate(run)
            changes = percept.changes(self.stimuli, self.shared)
            uncompared = max(uncompared, int(np.isnan(changes.distance).sum()))
            for by, factor in self.view_factors.items():
                keep(by, factor, constancy.summarised(changes, self.view_factors["object"], factor, by))
            with choose_backend().one_thread():
                distances = percept.distances(self.stimuli, [trial[:2] for trial in self.trials])
            guessed = max(guessed, int(np.isnan(distances).sum()))
            correct = observer.chance_correct(distances, self._same, self.noise)
            for by, factor in self.trial_factors.items():
                keep(by, factor, observer.summarised(distances, correct, self._same, factor))
        measures = {key: Measured(levels[key], np.array(values)) for key, values in runs.items()}
        return Findings(source, measures, uncompared, guessed)

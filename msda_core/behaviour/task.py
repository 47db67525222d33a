"""What a task is. Each one is a folder under `tasks/`, and all else here serves every task."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from ..array_types import Floats, Labels
from ..document import Section
from .levels import Factor
from .settings import ExperimentSettings
from .sittings import Pooled
from .stimuli import StimulusSet

# Settings that leave the experiment the same.
COSMETIC = "texts", "break_every", "distance_cm", "fullscreen", "return_url"


class Trial(NamedTuple):
    views: tuple[int, ...]  # places in the stimulus set: the first gives the block, and the last the rotation
    answer: str  # the right one


class Task(ABC):
    """A kind of experiment: its trials, its page, how an observer decides, and the analysis of responses.

    Calibration, saving, resuming, JATOS, reading responses, exclusion, simulation and the comparison with
    models are shared.
    """

    name: str
    title: str  # of its analysis
    view_names: tuple[str, ...]  # a trial's views, as the columns NAME_view and NAME_image call them
    answer_keys: Mapping[str, str]  # each possible answer, and the setting that holds its key
    synonyms: Mapping[str, str] = MappingProxyType(
        {}
    )  # other words for the answers, in other programs' files
    settings_class: type[ExperimentSettings]
    script: Path  # JavaScript that defines the jsPsych plugin `TrialPlugin`: see page/presenting.js
    decision_rule: str  # says in the report how an observer answers

    @property
    def chance(self) -> float:
        """The accuracy of guessing."""
        return 1 / len(self.answer_keys)

    @abstractmethod
    def trials(self, stimuli: StimulusSet, settings: Any) -> Iterable[Trial]:
        """The test trials. Raises `MsdaError` if these stimuli cannot make them."""

    @abstractmethod
    def chance_correct(self, dissimilarities: Floats, answers: Labels, noise: float) -> Floats:
        """(T,): how often an observer is right on each trial.

        `dissimilarities` (T, P) are between every two views of a trial, in the order of
        `itertools.combinations`, and NaN where the observer cannot tell. `answers` (T,) are the right ones.
        """

    @abstractmethod
    def analysis(self, pooled: Pooled) -> list[Section]:
        """The report's sections on people's responses, of which the command prints the table "by-block"."""

    def settled(self, stimuli: StimulusSet, settings: Any) -> ExperimentSettings:
        """The settings, with a value for each one whose default depends on the stimuli."""
        return settings

    def as_practice(self, trial: Trial) -> Trial:
        """A practice trial, made from a test trial."""
        return trial

    def identity(self, trials: Sequence[Trial], settings: Any) -> tuple[Any, Any]:
        """The trials and settings that define an experiment, as JSON. Responses to two are never pooled."""
        return [self.name, trials], {
            key: value for key, value in vars(settings).items() if key not in COSMETIC
        }

    def observer_measures(
        self, dissimilarities: Floats, correct: Floats, answers: Labels, factor: Factor
    ) -> dict[str, Floats]:
        """What to report of an observer at each level of a factor, besides its accuracy."""
        return {}

    def participant_measures(self, pooled: Pooled) -> dict[str, float]:
        """What to list for one participant, besides their accuracy."""
        return {}

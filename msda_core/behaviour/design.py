"""An export, a task and its settings as a checked list of trials."""

import hashlib
import json
import logging
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from ..array_types import Floats
from ..errors import MsdaError
from ..geometry.congruence import same_shape
from ..io.export_folder import read_manifest, stream_objects
from ..io.files import json_line
from .settings import ExperimentSettings
from .stimuli import StimulusSet
from .task import Task, Trial

STIMULI = "stimuli.jsonl"
MOST_TRIALS = 20_000  # far more than anyone can sit through


@dataclass(frozen=True, eq=False)
class Design:
    task: Task
    stimuli: StimulusSet
    trials: list[Trial]
    settings: ExperimentSettings
    images: dict[str, Any]  # as the manifest describes them

    @classmethod
    def of(cls, export: Path, task: Task, settings: ExperimentSettings) -> "Design":
        images, stimuli = read_manifest(export).get("images") or {}, StimulusSet.read(export)
        settings = task.settled(stimuli, settings)
        trials = list(islice(task.trials(stimuli, settings), MOST_TRIALS + 1))
        if len(trials) > MOST_TRIALS:
            raise MsdaError(
                f"that makes over the limit of {MOST_TRIALS:,} trials: use fewer objects or trials of each"
            )
        design = cls(task, stimuli, trials, settings, images)
        _check_objects_differ(export, design)
        _name_unused_views(design)
        return design

    @cached_property
    def id(self) -> str:
        """Another id means another experiment. The letter keeps it text in a spreadsheet."""
        trials, settings = self.task.identity(self.trials, self.settings)
        look = [self.images.get(key) for key in ("style", "width_degrees")]
        defining = json.dumps([self.stimuli.fingerprint, trials, look, settings])
        return "e" + hashlib.sha256(defining.encode()).hexdigest()[:12]

    def contrasts(self) -> list[tuple[int, int]]:
        """The pairs of views that stand in one trial and show different objects."""
        pairs = {pair for trial in self.trials for pair in combinations(trial.views, 2)}
        return sorted((a, b) for a, b in pairs if self.stimuli.object(a) != self.stimuli.object(b))

    def columns(self, trial: Trial, number: int | None) -> dict[str, Any]:
        """What a response file says of one trial. No name is one that PsychoPy's Builder uses itself."""
        stimuli, first, last = self.stimuli, trial.views[0], trial.views[-1]
        views = zip(self.task.view_names, trial.views, strict=True)
        return {
            "experiment_id": self.id,
            "stimuli_id": stimuli.fingerprint,
            "trial_count": len(self.trials),
            "trial_id": number,
            "block": stimuli.block(first),
            "rotation": stimuli.rotations.get(last),
            "angle": round(stimuli.angle(first, last), 2),
            **{f"{name}_view": stimuli.drawings[view].id for name, view in views},
            "answer": trial.answer,
        }

    def rows(self) -> list[dict[str, Any]]:
        return [self.columns(trial, number) for number, trial in enumerate(self.trials, 1)]

    def practice(self) -> list[Trial]:
        """Made from random test trials, with each answer in turn."""
        rng = np.random.default_rng(self.settings.seed)
        numbers = ([n for n, t in enumerate(self.trials) if t.answer == a] for a in self.task.answer_keys)
        kinds = [cycle(rng.permutation(own)) for own in numbers if own]
        chosen = (next(kind) for kind in islice(cycle(kinds), self.settings.practice))
        return [self.task.as_practice(self.trials[number]) for number in chosen]

    def stimuli_file(self) -> dict[str, bytes]:
        """The drawings, by which `analyze` runs models on these very stimuli."""
        return {STIMULI: "".join(json_line(drawing.to_json()) for drawing in self.stimuli.drawings).encode()}


def _name_unused_views(design: Design) -> None:
    """Foils that take no part at all are not named, since the task says why they do not."""
    stimuli, used = design.stimuli, {view for trial in design.trials for view in trial.views}
    idle_foils = set(stimuli.foil_of) - set(map(stimuli.object, used))
    unused = [
        n for n in range(len(stimuli.drawings)) if n not in used and stimuli.object(n) not in idle_foils
    ]
    counts = Counter(map(stimuli.view, unused))
    places = {stimuli.view(n): stimuli.drawings[n].id for n in unused}
    if names := [
        f"{view} of {count} objects" if count > 1 else places[view] for view, count in counts.items()
    ]:
        logging.getLogger(__name__).warning(f"these views are in no trial: {', '.join(map(str, names))}")


def _check_objects_differ(export: Path, design: Design) -> None:
    try:
        shapes = {str(record["id"]): _landmarks(record) for record in stream_objects(export)}
        pairs = {tuple(sorted(map(design.stimuli.object, views))) for views in design.contrasts()}
        twins = [
            (first, second) for first, second in sorted(pairs) if same_shape(shapes[first], shapes[second])
        ]
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise MsdaError(
            f"the objects of {export} are damaged, or do not fit its drawings ({error})"
        ) from None
    if twins:
        raise MsdaError("{} and {} are one shape, so nobody could tell them apart".format(*twins[0]))


def _landmarks(record: dict[str, Any]) -> Floats:
    """The middles of the edges too, since two solids may share their vertices."""
    vertices = np.array(record["vertices"], dtype=np.float64).reshape(-1, 3)
    return np.concatenate([vertices, vertices[np.array(record["edges"], np.int64).reshape(-1, 2)].mean(1)])

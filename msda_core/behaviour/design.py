"""An export and settings as a checked list of trials."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..array_types import Floats
from ..errors import MsdaError
from ..geometry.congruence import same_shape
from ..io.export_folder import read_manifest, stream_objects
from ..io.files import json_line
from .settings import Settings
from .stimuli import StimulusSet
from .trials import Trial, design, groups_of

RESPONSES_FORMAT = "msda-responses/1"
STIMULI = "stimuli.jsonl"
MOST_TRIALS = 20_000
SAME, DIFFERENT = "same", "different"
# Changing one of these makes another experiment, whose responses are not to be pooled with this one's.
DEFINING = ("practice", "shuffle_blocks", "blank_ms", "stimulus_ms", "feedback", "seed")


@dataclass(frozen=True, eq=False)
class Design:
    stimuli: StimulusSet
    trials: list[Trial]
    settings: Settings
    images: dict[str, Any]  # as the manifest describes them

    @classmethod
    def of(cls, export: Path, settings: Settings) -> "Design":
        images, stimuli = read_manifest(export).get("images") or {}, StimulusSet.read(export)
        _check_groups(stimuli, settings)
        trials = design(stimuli, settings.pair, settings.repeats)
        _check_differences(export, stimuli, trials)
        return cls(stimuli, trials, settings, images)

    @cached_property
    def id(self) -> str:
        look = [self.images.get(key) for key in ("style", "width_degrees")]
        facts = [
            self.stimuli.fingerprint,
            self.trials,
            look,
            [getattr(self.settings, key) for key in DEFINING],
        ]
        return "e" + hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]

    def columns(self, trial: Trial, number: int | None) -> dict[str, Any]:
        """What a response file says of one trial. No name is one that PsychoPy's Builder uses itself."""
        stimuli = self.stimuli
        return {
            "experiment_id": self.id,
            "stimuli_id": stimuli.fingerprint,
            "trial_count": len(self.trials),
            "trial_id": number,
            "block": stimuli.block(trial.first),
            "rotation": stimuli.rotations.get(trial.second),
            "angle": round(stimuli.angle(trial.first, trial.second), 2),
            "first_view": stimuli.drawings[trial.first].id,
            "second_view": stimuli.drawings[trial.second].id,
            "answer": SAME if trial.same else DIFFERENT,
        }

    def rows(self) -> list[dict[str, Any]]:
        return [self.columns(trial, number) for number, trial in enumerate(self.trials, 1)]

    def practice(self) -> list[Trial]:
        """Same and different in turn. Each runs a test trial backwards, so that none is seen beforehand."""
        rng = np.random.default_rng(self.settings.seed)
        kinds = [
            rng.permutation([n for n, t in enumerate(self.trials) if t.same == same])
            for same in (True, False)
        ]
        chosen = (self.trials[kinds[n % 2][n // 2 % len(kinds[0])]] for n in range(self.settings.practice))
        return [Trial(trial.second, trial.first, trial.same) for trial in chosen]

    def stimuli_file(self) -> dict[str, bytes]:
        """The drawings, by which `analyze` runs models on these very stimuli."""
        return {STIMULI: "".join(json_line(drawing.to_json()) for drawing in self.stimuli.drawings).encode()}


def _check_groups(stimuli: StimulusSet, settings: Settings) -> None:
    groups = groups_of(stimuli, settings.pair)
    if not groups:
        raise MsdaError("its drawings name no object and no true pose, so they make no experiment")
    for name, members in groups.items():
        if len(members) == 1 and settings.pair == "foil":
            raise MsdaError(
                f"{name} has no foil: export with --foils 1 or --mirror-foils, or use --pair block"
            )
        if len(members) == 1:
            raise MsdaError(f"block {name} has one object, {members[0]}, and so none to differ from")
        for member in members:
            if len(stimuli.views[member]) == 1:
                raise MsdaError(
                    f"{member} has one view, and a trial needs two: export with --views 2 or more"
                )
    if (count := 2 * settings.repeats * sum(map(len, groups.values()))) > MOST_TRIALS:
        raise MsdaError(
            f"that makes {count:,} trials, and the limit is {MOST_TRIALS:,}: export fewer objects"
        )


def _check_differences(export: Path, stimuli: StimulusSet, trials: list[Trial]) -> None:
    try:
        shapes = {str(record["id"]): _landmarks(record) for record in stream_objects(export)}
        pairs = {tuple(sorted(map(stimuli.object, trial[:2]))) for trial in trials if not trial.same}
        twins = [
            (first, second) for first, second in sorted(pairs) if same_shape(shapes[first], shapes[second])
        ]
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise MsdaError(
            f"the objects of {export} are damaged, or do not fit its drawings ({error})"
        ) from None
    if twins:
        raise MsdaError("{} and {} are one shape, so they cannot make a 'different' pair".format(*twins[0]))


def _landmarks(record: dict[str, Any]) -> Floats:
    """The middles of the edges too, since two solids may share their vertices."""
    vertices = np.array(record["vertices"], dtype=np.float64).reshape(-1, 3)
    return np.concatenate([vertices, vertices[np.array(record["edges"], np.int64).reshape(-1, 2)].mean(1)])

"""People's accuracy beside what observers predict for the very same trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import MsdaError
from .agreement import People
from .design import STIMULI
from .levels import Factor, column_means
from .sittings import Pooled, Response, Sitting
from .statistics import noise_ceiling
from .stimuli import StimulusSet
from .task import Trial


def find_stimuli(
    export: Path | None, sources: Sequence[Path], sittings: Sequence[Sitting]
) -> StimulusSet | None:
    """`export`, or the copy of it that `build` or `simulate` left in or above the responses' folder."""
    wanted = {sitting.origin.stimuli_id for sitting in sittings} - {""}
    if export:
        stimuli = StimulusSet.read(export)
        if wanted - {stimuli.fingerprint}:
            raise MsdaError(f"{export} is not the export that these participants saw")
        return stimuli
    folders = (folder for source in sources for folder in (source, *source.resolve().parents[:2]))
    nearby = (StimulusSet.read(folder / STIMULI) for folder in folders if (folder / STIMULI).is_file())
    return next((stimuli for stimuli in nearby if wanted == {stimuli.fingerprint}), None)


@dataclass(frozen=True, eq=False)
class PeoplesAccuracy:
    """By block and by rotation, and by trial if the responses name their views."""

    means: People
    ceilings: dict[str, dict[str, float]]  # by factor, as `noise_ceiling` gives them
    trials: list[Response]  # one response to each distinct trial, in the order of the factor "trial"

    @classmethod
    def of(cls, pooled: Pooled, seed: int) -> "PeoplesAccuracy":
        factors = {"block": pooled.block, "rotation": pooled.rotation}
        distinct: dict[object, tuple[int, Response]] = {}
        if all(all(trial.views) for trial in pooled.trials):
            found = (
                distinct.setdefault((t.trial_id, t.views, t.answer), (len(distinct), t))
                for t in pooled.trials
            )
            factors["trial"] = Factor.of(str(number) for number, _ in found)
        accuracies = {by: pooled.accuracy(factor) for by, factor in factors.items()}
        return cls(
            {by: dict(zip(factors[by].levels, column_means(accuracies[by]), strict=True)) for by in factors},
            {by: noise_ceiling(accuracy, seed) for by, accuracy in accuracies.items()},
            [trial for _, trial in distinct.values()],
        )

    def trials_on(self, stimuli: StimulusSet) -> list[Trial]:
        places = {stimuli.drawings[view].id: view for view in stimuli.vertex_ids}
        if unknown := [name for trial in self.trials for name in trial.views if name not in places]:
            raise MsdaError(f"the responses name the view {unknown[0]!r}, which the export lacks")
        return [Trial(tuple(places[name] for name in trial.views), trial.answer) for trial in self.trials]

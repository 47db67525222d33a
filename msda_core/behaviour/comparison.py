"""The sections that hold these participants against each model and control."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import MsdaError
from ..report.document import Notice, Section, Table
from ..report.people import agreement_parts
from ..report.predictions import constancy_section, observer_section
from ..report.runs import run_models
from .controls import controls
from .design import STIMULI
from .levels import Factor, column_means
from .sittings import Sitting
from .statistics import SPLITS, Pooled, noise_ceiling
from .stimuli import StimulusSet
from .study import Study
from .trials import Trial

TITLE = "People against models and controls"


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


def comparison_sections(
    pooled: Pooled, stimuli: StimulusSet | None, models: Sequence[str], noise: float, seed: int
) -> list[Section]:
    factors = {"block": pooled.block, "rotation": pooled.rotation}
    numbers: dict[tuple[str, tuple[str, str], bool], int] = {}
    if all(all(trial.views) for trial in pooled.trials):
        codes = [numbers.setdefault((t.trial_id, t.views, t.same), len(numbers)) for t in pooled.trials]
        factors["trial"] = Factor.of(map(str, codes))
    accuracies = {by: pooled.accuracy(factor) for by, factor in factors.items()}
    ceilings = {by: noise_ceiling(accuracy, seed) for by, accuracy in accuracies.items()}
    ceiling_table = Table(
        "noise-ceiling",
        f"The noise ceiling. Accuracy is rank-correlated between {SPLITS} random halves of the "
        "participants and stepped up by the Spearman–Brown formula. The root of that is about the most that "
        "a model could reach.",
        [{"by": by, "levels": len(factors[by].levels), **row} for by, row in ceilings.items()],
    )
    if stimuli is None or not numbers:
        need = (
            "--export, with the export that they saw" if numbers else "the columns first_view and second_view"
        )
        return [Section(TITLE, [ceiling_table, Notice(f"To run models on these trials, it needs {need}.")])]
    places = {stimuli.drawings[view].id: view for view in stimuli.vertex_ids}
    if unknown := [name for _, views, _ in numbers for name in views if name not in places]:
        raise MsdaError(f"the responses name the view {unknown[0]!r}, which the export lacks")
    study = Study(stimuli, [Trial(places[a], places[b], same) for _, (a, b), same in numbers], noise)
    sources = [run.source() for run in run_models(stimuli.drawings, models, seed)] + controls(stimuli, seed)
    findings = [study.findings(source) for source in sources]
    people = {by: dict(zip(factors[by].levels, column_means(accuracies[by]), strict=True)) for by in factors}
    parts = [
        *agreement_parts(findings, people, {by: row["ceiling"] for by, row in ceilings.items()}),
        "Trials share objects, so the p-values by trial are too small. Hold their ρ against the ceiling.",
        ceiling_table,
    ]
    return [
        Section(TITLE, parts),
        constancy_section(study, findings),
        observer_section(study, findings, len(study.trials)),
    ]

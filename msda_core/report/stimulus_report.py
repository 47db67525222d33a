"""The report on a set of drawings and its recoveries."""

from ..behaviour.controls import controls
from ..behaviour.observer import NOISE
from ..behaviour.study import Study
from ..behaviour.trials import design, even_sample
from ..paper.published import is_paper_set
from .accuracy import accuracy_section
from .document import Document, Notice, Section
from .gallery import gallery_section
from .people import published_people_section
from .predictions import constancy_section, observer_section
from .runs import Gathered

MOST_TRIALS = 544  # matching two shapes takes a millisecond, for each model and control


def stimulus_report(
    title: str, gathered: Gathered, *, pairing: str = "block", noise: float = NOISE, seed: int = 0
) -> Document:
    stimuli, runs = gathered.stimuli, gathered.runs
    sections = [accuracy_section(stimuli.drawings, runs), gallery_section(stimuli.drawings, runs)]
    notices = []
    if not gathered.has_edges:
        notices.append("Recoveries hold no edges or truth. To see those, name their drawings as well.")
    if unreadable := gathered.unreadable:
        notices.append(f"{len(unreadable):,} drawings could not be read, such as {unreadable[0].id}.")
    if notices:
        sections.insert(0, Section("Input", [Notice(text) for text in notices]))
    if not stimuli.turned:
        reason = "Constancy and the simulated observer need an export with two or more views of each object."
        return Document(title, [*sections, Section("Shape constancy", [reason])])
    trials = design(stimuli, pairing)
    study = Study(stimuli, even_sample(trials, MOST_TRIALS), noise)
    findings = [
        study.findings(source) for source in (*(run.source() for run in runs), *controls(stimuli, seed))
    ]
    sections += [constancy_section(study, findings), observer_section(study, findings, len(trials))]
    if is_paper_set(stimuli):
        sections.append(published_people_section(findings))
    return Document(title, sections)

"""The sections on shape constancy and the simulated observer, for models and controls side by side."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from ..behaviour.controls import MEANINGS
from ..behaviour.study import Findings, Study
from ..io.spreadsheets import Row
from .document import Notice, Part, Plot, Section, Table
from .plots import MOST_LEVELS, label_levels, legend_beside, line_styles, panels

FACTORS = ("block", "rotation")
CONSTANCY = ("paper_measure", "mean_distance", "rms_angle")
OBSERVER = ("accuracy", "d_prime", "same_distance", "different_distance")
LABELS = {
    "paper_measure": "Section 3.2's measure",
    "rms_angle": "RMS angle difference (rad)",
    "accuracy": "Observer's accuracy",
    "d_prime": "Observer's d′",
}


def constancy_section(study: Study, findings: Sequence[Findings]) -> Section:
    views = len(study.stimuli.turned)
    parts: list[Part] = [
        "Each view is compared with its object's base view, over the corners that both show. The distance is "
        "the Euclidean one between the two lists of angles, in radians. The paper's measure (section 3.2) is "
        "the standard deviation of an object's distances; for one rotation, which has no such spread, it is "
        "the mean distance. It grows with the number of corners, and scores views that are all equally wrong "
        "as perfect, so the mean RMS angle difference per corner stands beside it. Lower is more constant.",
        Table("sources", "The models and controls.", [_described(found, views) for found in findings]),
    ]
    if unshared := int((study.shared.counts == 0).sum()):
        parts.append(Notice(f"{unshared:,} of {views:,} views share no corner with their base view."))
    parts += _plots(
        findings, "paper_measure", "The paper's measure. Controls without depth have their own units."
    )
    parts += _plots(findings, "rms_angle", "The mean RMS angle difference per corner.")
    for by in ("object", *FACTORS):
        parts.append(Table(f"constancy-by-{by}", f"Constancy by {by}.", list(_rows(findings, by, CONSTANCY))))
    return Section("Shape constancy", parts)


def observer_section(study: Study, findings: Sequence[Findings], of_trials: int) -> Section:
    if not study.trials:
        return Section(
            "Simulated observer", ["No object has another in its block, or a foil for --pair foil."]
        )
    sample = f"an even sample of {len(study.trials):,} of " * (len(study.trials) < of_trials)
    parts: list[Part] = [
        f"A simulated observer does {sample}the {of_trials:,} same/different trials. It gets two recovered "
        "shapes, and no word of which vertex is which. It turns, shifts and scales one onto the other, and "
        "measures the gap that is left, in RMS radii. Normal noise with a standard deviation of "
        f"{study.noise:g} is added. It says “same” below one criterion, at which it does so on half of all "
        "trials. Nothing is fitted to people, so compare its order of conditions with theirs, not its level.",
        *(
            Notice(
                f"With {found.source.name} it had to guess on {found.guessed:,} trials, for want of a shape."
            )
            for found in findings
            if found.guessed
        ),
        *_plots(findings, "accuracy", "Predicted accuracy. Chance is 0.5."),
        *_plots(findings, "d_prime", "Predicted d′, with rates kept within 0.001 of 0 and 1."),
    ]
    for by in FACTORS:
        caption = f"The observer by {by}, with the mean distance in same and in different trials."
        parts.append(Table(f"observer-by-{by}", caption, list(_rows(findings, by, OBSERVER))))
    return Section("Simulated observer", parts)


def _described(found: Findings, views: int) -> Row:
    source = found.source
    return {
        "source": source.name,
        "kind": "control" if source.control else "model",
        "simulations": source.runs,
        "views_compared": views - found.uncompared,
        "what_it_is": MEANINGS[source.name] if source.control else "depth recovered from each drawing alone",
    }


def _rows(findings: Sequence[Findings], by: str, measures: Sequence[str]) -> Iterator[Row]:
    """`…_sd` is across simulations."""
    for found in findings:
        columns = {measure: found.measures[by, measure].mean for measure in measures}
        if np.isnan(columns[measures[0]]).all() and np.isnan(columns[measures[1]]).all():
            continue
        first = found.measures[by, measures[0]]
        columns[f"{measures[0]}_sd"] = first.deviation
        for place, level in enumerate(first.levels):
            yield {"source": found.source.name, by: level} | {key: columns[key][place] for key in columns}


def _plots(findings: Sequence[Findings], measure: str, caption: str) -> list[Plot]:
    factors = [by for by in FACTORS if 1 < len(findings[0].measures[by, measure].levels) <= MOST_LEVELS]
    draw = partial(_draw, findings=findings, measure=measure, factors=factors)
    return [Plot(measure.replace("_", "-"), caption, draw)] if factors else []


def _draw(figure: Figure, findings: Sequence[Findings], measure: str, factors: Sequence[str]) -> None:
    all_axes = panels(figure, len(factors), sharey=measure != "paper_measure")
    for axes, by in zip(all_axes, factors, strict=True):
        for found, style in zip(findings, line_styles([found.source for found in findings]), strict=True):
            if not np.isnan(values := found.measures[by, measure].mean).all():
                axes.plot(values, label=found.source.name, **style)
        label_levels(axes, findings[0].measures[by, measure].levels, by)
    all_axes[0].set_ylabel(LABELS[measure])
    legend_beside(figure, all_axes)

"""The report on people's responses: the paper's Tables 1 to 3 and Figures 8 to 11."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtr

from ..array_types import Floats
from ..io.spreadsheets import Row
from ..report.document import Notice, Part, Plot, Section, Table
from ..report.plots import COLOURS, GREY, MOST_LEVELS, bars, panels
from . import statistics
from .levels import natural_order
from .mixed_model import Fit, fit_with_tests
from .sittings import Sitting
from .statistics import Pooled

MOST_TERMS = 300
SINGULAR = 1e-4  # lme4's own limit
BLOCK_FIGURES = {
    "error": (8, "Error rate"),
    "d_prime": (10, "d′"),
    "criterion": (11, "Criterion"),
}


def participants_section(
    sittings: Sequence[Sitting], unreadable: Mapping[str, str], excluding: bool
) -> Section:
    trials = max(len(sitting.trials) for sitting in sittings)
    limit, used = statistics.chance_limit(trials), sum(not sitting.left_out for sitting in sittings)
    order = {name: n for n, name in enumerate(natural_order(s.origin.participant for s in sittings))}
    parts: list[Part] = [
        f"{used} of {len(sittings)} sittings are analysed. Guessing gives at most {limit} of {trials} right "
        f"({limit / max(trials, 1):.0%}) in 95% of cases. "
        + ("A participant needs more than that. " if excluding else "Nobody is excluded for that here. ")
        + "A trial with no response counts as wrong, and is left out of d′ and the criterion.",
        *map(Notice, notes(sittings, unreadable)),
        Table(
            "participants",
            "Every sitting.",
            [_sitting_row(s) for s in sorted(sittings, key=lambda s: order[s.origin.participant])],
        ),
    ]
    if source := sittings[0].origin.simulated:
        parts.insert(
            0, Notice(f"These participants are simulated ({source}). No person gave these responses.")
        )
    return Section("Participants", parts)


def notes(sittings: Sequence[Sitting], unreadable: Mapping[str, str]) -> list[str]:
    """All that an experimenter should know of what was left out."""
    return [
        *(f"{name} could not be read: {cause}" for name, cause in unreadable.items()),
        *(f"{sitting.name} is left out: {sitting.left_out}" for sitting in sittings if sitting.left_out),
        *(f"{sitting.name}: {remark}" for sitting in sittings for remark in sitting.remarks),
    ]


def _sitting_row(sitting: Sitting) -> Row:
    trials = sitting.trials.values()
    row = {"participant": sitting.origin.participant, "analysed": not sitting.left_out, "trials": len(trials)}
    if trials:
        pooled = Pooled.of([sitting])
        (d_prime,), (criterion,) = pooled.detection(pooled.participant)
        row |= {"accuracy": pooled.correct.mean(), "d_prime": d_prime, "criterion": criterion}
    return row | {
        "practice_trials": len(sitting.practice),
        "missed": sum(trial.yes is None for trial in trials),
        "interrupted": sum(trial.interrupted for trial in trials),
        "note": "; ".join(filter(None, [sitting.left_out, *sitting.remarks])),
        "files": ", ".join(sitting.files),
    }


def performance_section(pooled: Pooled) -> Section:
    blocks = pooled.by_level("block", pooled.block)
    criteria = {
        "blocks": np.array([row["criterion"] for row in blocks]),
        "participants": pooled.detection(pooled.participant)[1],
    }
    plots = [
        Plot(
            f"figure-{number}",
            f"Figure {number}. {label} by block: the mean over participants, and its standard error.",
            partial(_draw_blocks, rows=blocks, column=column, label=label),
            (5.5, 2.6),
        )
        for column, (number, label) in BLOCK_FIGURES.items()
    ]
    return Section(
        "Errors, sensitivity and bias",
        [
            "d′ = z(H) − z(F) and the criterion is −(z(H) + z(F)) / 2, where H and F are the rates of “same” "
            "responses in same and in different trials. A criterion above 0 is a bias toward “different”. To "
            "keep perfect scores finite, every rate is (count + 0.5) / (trials + 1): the log-linear "
            "correction.",
            Table("by-block", "By block.", blocks),
            Table("by-rotation", "By rotation.", pooled.by_level("rotation", pooled.rotation)),
            *(plots if len(blocks) <= MOST_LEVELS else []),
            Table(
                "sign-tests",
                "Sign tests of whether the criterion differs from 0.",
                [{"across": name, **statistics.sign_test(values)} for name, values in criteria.items()],
            ),
        ],
    )


def _draw_blocks(figure: Figure, rows: Sequence[Row], column: str, label: str) -> None:
    (axes,) = panels(figure, 1)
    values, errors = (np.array([row[key] for row in rows]) for key in (column, f"{column}_se"))
    bars(axes, [row["block"] for row in rows], values, errors)
    axes.axhline(0, color=GREY, lw=0.6)
    axes.set_ylabel(label)


def model_section(pooled: Pooled) -> Section:
    title = "The logistic mixed model"
    if (terms := len(pooled.block.levels) + len(pooled.rotation.levels)) > MOST_TERMS:
        return Section(
            title, [Notice(f"There are {terms:,} blocks and rotations, and it takes {MOST_TERMS}.")]
        )
    whole, smaller = fit_with_tests(pooled.correct, pooled.participant, pooled.block, pooled.rotation)
    if not whole.converged:
        return Section(
            title, [Notice("It did not converge, most likely for too few trials or too few errors.")]
        )
    parts: list[Part] = [
        "correct ~ 0 + block + rotation + (1 | participant), by maximum likelihood with Laplace's "
        "approximation. A block's estimate is the logit of accuracy at the reference rotation, which has 0."
    ]
    if len(pooled.participant.levels) == 1:
        parts.append(
            Notice("With one participant there is no random intercept: this is a plain logistic model.")
        )
    if whole.participant_sd < SINGULAR:
        parts.append(Notice("The fit is singular: participants differ no more than chance would make them."))
    if perfect := [" ".join(term) for term, (estimate, _) in whole.terms.items() if np.isinf(estimate)]:
        parts.append(
            Notice(
                f"All answers are right, or all wrong, in {', '.join(perfect)}: no estimate is finite there."
            )
        )
    overall = {"observations": whole.observations, "participant_sd": whole.participant_sd, **whole.criteria()}
    parts += [
        Table("table-1", "Table 1. Coefficients, with Wald tests.", _coefficients(whole)),
        Table("table-1-fit", "The model's fit.", [overall]),
    ]
    for name, without in smaller.items():
        number = 2 if name == "block" else 3
        rows = [
            {"model": f"without {name}", **without.criteria()},
            {"model": "whole", **whole.criteria(), **whole.against(without)},
        ]
        parts.append(Table(f"table-{number}", f"Table {number}. The likelihood-ratio test of {name}.", rows))
    if series := list(statistics.angle_series(whole, pooled.true_angles())):
        caption = "Figure 9. The rotations' coefficients against their angle, with standard errors."
        rows = [{"rotations": name, **statistics.regression(x, y)} for name, x, y, _ in series]
        parts += [
            Plot("figure-9", caption, partial(_draw_angles, series=series), (1 + 3 * len(series), 2.8)),
            Table(
                "regression",
                "The regressions. As in the paper, an axis leaves out the reference rotation.",
                rows,
            ),
        ]
    return Section(title, parts)


def _coefficients(whole: Fit) -> list[Row]:
    return [
        {
            "factor": factor,
            "level": level,
            "estimate": b,
            "se": e,
            "z": b / e,
            "p": float(2 * ndtr(-abs(b / e))),
        }
        for (factor, level), (b, e) in whole.terms.items()
    ]


def _draw_angles(figure: Figure, series: Sequence[tuple[str, Floats, Floats, Floats]]) -> None:
    all_axes = panels(figure, len(series), sharey=True)
    for axes, (name, angles, estimates, errors) in zip(all_axes, series, strict=True):
        line, ends = statistics.regression(angles, estimates), np.array([angles.min(), angles.max()])
        axes.errorbar(angles, estimates, np.nan_to_num(errors), fmt="o", color=COLOURS[0], ms=4, lw=1)
        axes.plot(ends, line["intercept"] + line["slope_per_10_degrees"] * ends / 10, color=COLOURS[1])
        axes.set(title=f"{name} (R² = {line['r_squared']:.2f})", xlabel="Angle (degrees)")
    all_axes[0].set_ylabel("Coefficient (logit)")

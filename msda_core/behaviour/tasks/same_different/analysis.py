"""The report on people's responses: the paper's Tables 1 to 3 and Figures 8 to 11."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtr

from ....array_types import Floats
from ....document import (
    MOST_LEVELS,
    BarChart,
    Notice,
    Part,
    Plot,
    RegressionChart,
    RegressionPanel,
    Row,
    Section,
    Table,
)
from ...levels import Factor
from ...mixed_model import LogisticFit, fit_with_tests
from ...sittings import Pooled
from ...statistics import regression, sign_test
from .decision import observed_detection
from .trials import SAME

MOST_TERMS = 300  # blocks and rotations: the fit slows with their square
SINGULAR = 1e-4  # lme4's own limit
FEWEST_POINTS = 3  # of a regression: any line fits two
LEAST_SPAN = 1  # degrees: rotations that differ by less have no slope to speak of
BLOCK_FIGURES = {"error": (8, "Error rate"), "d_prime": (10, "d′"), "criterion": (11, "Criterion")}


def performance_section(pooled: Pooled) -> Section:
    blocks = detection_by_level(pooled, "block", pooled.block)
    criteria = {
        "blocks": np.array([row["criterion"] for row in blocks]),
        "participants": observed_detection(pooled, pooled.participant)[1],
    }
    plots = [_block_figure(blocks, column, *names) for column, names in BLOCK_FIGURES.items()]
    return Section(
        "Errors, sensitivity and bias",
        [
            "d′ = z(H) − z(F) and the criterion is −(z(H) + z(F)) / 2, where H and F are the rates of “same” "
            "responses in same and in different trials. A criterion above 0 is a bias toward “different”. To "
            "keep perfect scores finite, every rate is (count + 0.5) / (trials + 1): the log-linear "
            "correction. A trial with no response is left out of both.",
            Table("by-block", "By block.", blocks),
            Table("by-rotation", "By rotation.", detection_by_level(pooled, "rotation", pooled.rotation)),
            *(plots if len(blocks) <= MOST_LEVELS else []),
            Table(
                "sign-tests",
                "Sign tests of whether the criterion differs from 0.",
                [{"across": name, **sign_test(values)} for name, values in criteria.items()],
            ),
        ],
    )


def detection_by_level(pooled: Pooled, name: str, factor: Factor) -> list[Row]:
    d_prime, criterion = observed_detection(pooled, pooled.cells(factor))
    return pooled.by_level(name, factor, d_prime=d_prime, criterion=criterion)


def _block_figure(rows: Sequence[Row], column: str, number: int, label: str) -> Plot:
    values, errors = (np.array([row[key] for row in rows]) for key in (column, f"{column}_se"))
    return Plot(
        f"figure-{number}",
        f"Figure {number}. {label} by block: the mean over participants, and its standard error.",
        BarChart("block", [row["block"] for row in rows], label, values, errors),
        (5.5, 2.6),
    )


def mixed_model_section(pooled: Pooled) -> Section:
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
    # Between two objects an angle may mean little, so each rotation's is the mean over same trials.
    angles = np.array([trial.angle for trial in pooled.trials], dtype=np.float64)
    true_angles = pooled.rotation.mean(np.where(pooled.answer == SAME, angles, np.nan))
    parts += _figure_9(list(angle_series(whole, true_angles)))
    return Section(title, parts)


def _coefficients(whole: LogisticFit) -> list[Row]:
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


def angle_series(whole: LogisticFit, true_angles: Floats) -> Iterator[tuple[str, Floats, Floats, Floats]]:
    """Names, angles, estimates and errors to regress: for each axis of views named like Y36, then for all.

    As in the paper's Figure 9, an axis leaves out the reference level, which has no estimate of its own.
    """
    rows = [(level, *values) for (factor, level), values in whole.terms.items() if factor == "rotation"]
    axes: dict[str, list[tuple[float, float, float]]] = {}
    for level, estimate, error in rows:
        if (match := re.fullmatch(r"([XYZxyz])([+-]?\d+(\.\d+)?)", level)) and np.isfinite(error):
            axes.setdefault(f"{match[1].upper()}, by name", []).append((float(match[2]), estimate, error))
    axes["all, by true angle"] = [(angle, *row[1:]) for angle, row in zip(true_angles, rows, strict=True)]
    for name, points in axes.items():
        usable = np.array([point for point in points if np.isfinite(point[:2]).all()]).reshape(-1, 3)
        if len(usable) >= FEWEST_POINTS and np.ptp(usable[:, 0]) > LEAST_SPAN and np.ptp(usable[:, 1]) > 0:
            yield name, usable[:, 0], usable[:, 1], usable[:, 2]


def _figure_9(series: Sequence[tuple[str, Floats, Floats, Floats]]) -> list[Part]:
    if not series:
        return []
    rows = [{"rotations": name, **regression(x, y)} for name, x, y, _ in series]
    lines = [
        RegressionPanel(
            f"{name} (R² = {row['r_squared']:.2f})",
            x,
            y,
            errors,
            row["intercept"],
            row["slope_per_10_degrees"] / 10,
        )
        for (name, x, y, errors), row in zip(series, rows, strict=True)
    ]
    caption = "Figure 9. The rotations' coefficients against their angle, with standard errors."
    chart = RegressionChart("Angle (degrees)", "Coefficient (logit)", lines)
    return [
        Plot("figure-9", caption, chart, (1 + 3 * len(series), 2.8)),
        Table(
            "regression", "The regressions. As in the paper, an axis leaves out the reference rotation.", rows
        ),
    ]

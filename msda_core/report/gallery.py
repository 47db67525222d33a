"""The section that shows each drawing beside its true and recovered shapes."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..array_types import Floats
from ..document import Markup, Section
from ..drawing import Drawing
from ..errors import DrawingError
from ..recovery import Failure, Recovery
from ..scoring.depth import aligned
from ..scoring.runs import ModelRun
from ..scoring.scores import Score
from .html import asset

STEPS = 2000  # across a drawing: whole numbers keep the page small, and this is finer than a pixel


def gallery_section(drawings: Sequence[Drawing], runs: Sequence[ModelRun]) -> Section:
    drawing_rows, results = [], []
    for index, drawing in enumerate(drawings):
        truth = None
        with suppress(DrawingError):
            truth = drawing.true_z()
        size = np.ptp(drawing.vertices, axis=0).max() if len(drawing.vertices) else 0
        scale = STEPS / max(size, 1e-100) if size else 1.0
        drawing_rows.append(_drawing_row(drawing, truth, scale))
        for run in runs:
            results.append(
                [index, run.name, *_result_row(drawing, run.results[index], run.scores[index], truth, scale)]
            )
    data = json.dumps({"drawings": drawing_rows, "results": results}, separators=(",", ":")).replace(
        "<", "\\u003c"
    )
    scripts = f'<script id="gallery-data" type="application/json">{data}</script>'
    scripts += f"<script>{asset('gallery.js')}</script>"
    return Section("Drawings", [Markup(asset("gallery.html") + scripts)])


def _drawing_row(drawing: Drawing, truth: Floats | None, scale: float) -> list[Any]:
    return [
        str(drawing.id),
        drawing.block,
        drawing.view,
        drawing.distance and drawing.distance * scale,
        _whole_numbers(drawing.vertices, scale),
        drawing.edges.ravel().tolist(),
        _whole_numbers(_stretches(drawing), scale),
        None if truth is None else _whole_numbers(truth, scale),
    ]


def _result_row(
    drawing: Drawing, result: Recovery | Failure, score: Score | None, truth: Floats | None, scale: float
) -> list[Any]:
    if isinstance(result, Failure):
        return [None] * 5 + [f"Failed: {result.message}"]
    numbers = (score and score.depth_error, score and score.angle_error, result.sda, result.uncertainty)
    z = result.z if truth is None else aligned(result.z, truth, drawing.distance)
    rounded = (
        round(value, 4) if isinstance(value, float) and np.isfinite(value) else None for value in numbers
    )
    return [*rounded, _whole_numbers(z, scale), result.ambiguity]


def _stretches(drawing: Drawing) -> Floats:
    """What shows of the partly hidden edges."""
    return np.concatenate([np.empty((0, 2, 2)), *(edge.segments for edge in drawing.partial_edges or ())])


def _whole_numbers(values: Floats, scale: float) -> list[int]:
    return np.rint(np.nan_to_num(values.ravel() * scale).clip(-1e15, 1e15)).astype(np.int64).tolist()

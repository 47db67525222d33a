"""One recovery's scores, and their summary over a set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..drawing import Drawing
from ..geometry.corners import angles_at, corners
from ..recovery import Recovery
from .depth import depth_error
from .structure import StructureScore, score_structure, summarise_structure


@dataclass(frozen=True)
class Score:
    """Angles are in radians. `angle_error` is the RMS difference from the true angle, over the corners."""

    id: str | None
    depth_error: float
    angle_error: float
    sda: float
    true_sda: float
    uncertainty: float | None = None
    structure: StructureScore | None = None


def score(drawing: Drawing, recovery: Recovery) -> Score:
    """Raises `DrawingError` if the drawing has no usable truth."""
    true_z, rows = drawing.true_z(), corners(drawing.edges)
    angles, true_angles = (angles_at(drawing.points(z), rows) for z in (recovery.z, true_z))
    return Score(
        drawing.id,
        depth_error(recovery.z, true_z, drawing.distance, np.ptp(drawing.vertices, axis=0).max()),
        float(np.sqrt(np.mean((angles - true_angles) ** 2))),
        float(angles.std()),
        float(true_angles.std()),
        recovery.uncertainty,
        score_structure(drawing, recovery),
    )


def summarise(scores: Sequence[Score]) -> dict[str, Any]:
    """Medians, and the tail of the depth error."""
    if not scores:
        return {}
    errors = np.array([item.depth_error for item in scores])
    summary: dict[str, Any] = {
        "depth_error": float(np.median(errors)),
        "depth_error_p90": float(np.percentile(errors, 90)),
        "worse_than_flat": float(np.mean(errors > 1)),
        **{
            name: float(np.median([getattr(item, name) for item in scores]))
            for name in ("angle_error", "sda", "true_sda")
        },
    }
    if structures := [item.structure for item in scores if item.structure is not None]:
        summary |= summarise_structure(structures)
    if all(item.uncertainty is not None for item in scores):
        summary["uncertainty_rank_correlation"] = _rank_correlation(
            [item.uncertainty for item in scores], errors
        )
    return summary


def _rank_correlation(first: Any, second: Any) -> float | None:
    """Spearman's. SciPy's would double the time that `evaluate` takes on a small set, just to import."""
    ranks = []
    for values in (first, second):
        _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        if len(counts) < 3:
            return None
        ranks.append((np.cumsum(counts) - counts / 2)[places])
    return float(np.corrcoef(ranks)[0, 1])

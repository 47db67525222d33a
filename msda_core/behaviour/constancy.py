"""Shape constancy (section 3.2): each view's angles against the base view's, where both show a corner."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..array_types import Floats, Indices
from ..geometry.corners import angles_at, corners
from .levels import Factor, ratio
from .stimuli import StimulusSet

CONSTANCY_MEASURES = ("paper_measure", "mean_distance", "rms_angle")

Depths = Sequence[Floats | None]  # for each drawing; None where it could not be recovered


class Changes(NamedTuple):
    """For each of `StimulusSet.turned`, and NaN where there is nothing to compare."""

    distance: Floats  # Euclidean, between the two lists of angles, in radians
    rms_angle: Floats  # the same for each corner

    @classmethod
    def without_angles(cls, distances: Floats) -> "Changes":
        return cls(distances, np.full(len(distances), np.nan))


class SharedCorners:
    def __init__(self, stimuli: StimulusSet) -> None:
        self._drawings = drawings = stimuli.drawings
        starts = np.cumsum([0, *(len(drawing.vertices) for drawing in drawings)])
        rows: list[Indices] = []
        for base, *others in stimuli.views.values():
            known = _named_corners(stimuli, base) if others else {}
            for view in others:
                shared = [(known[k], row) for k, row in _named_corners(stimuli, view).items() if k in known]
                rows.append(np.array(shared, np.int64).reshape(-1, 2, 3) + starts[[base, view], None])
        self.counts = np.array([len(shared) for shared in rows], np.int64)
        self._rows = np.concatenate([np.empty((0, 2, 3), np.int64), *rows])

    def changes(self, depths: Depths) -> Changes:
        pairs = zip(self._drawings, depths, strict=True)
        points = np.concatenate(
            [np.full((len(item.vertices), 3), np.nan) if z is None else item.points(z) for item, z in pairs]
        )
        squares = (angles_at(points, self._rows[:, 0]) - angles_at(points, self._rows[:, 1])) ** 2
        sums = np.bincount(np.arange(len(self.counts)).repeat(self.counts), squares, len(self.counts))
        return Changes(np.sqrt(np.where(self.counts > 0, sums, np.nan)), np.sqrt(ratio(sums, self.counts)))


def _named_corners(stimuli: StimulusSet, view: int) -> dict[tuple[int, ...], list[int]]:
    """By the mesh's own vertices, which are the same in every view."""
    rows = corners(stimuli.drawings[view].edges)
    names = stimuli.vertex_ids[view][rows]
    names[:, 1:].sort(axis=1)
    return dict(zip(map(tuple, names.tolist()), rows.tolist(), strict=True))


def constancy_measures(changes: Changes, objects: Factor, factor: Factor, by: str) -> dict[str, Floats]:
    """`paper_measure` is the standard deviation of an object's distances, averaged over a block's objects.

    One rotation has one distance for each object, and so no such spread: there it is the mean distance.
    """
    distance = factor.mean(np.abs(changes.distance))
    once = np.full(len(objects.codes), np.nan)
    once[np.unique(objects.codes, return_index=True)[1]] = objects.deviation(changes.distance)
    return {
        "paper_measure": distance if by == "rotation" else factor.mean(once),
        "mean_distance": distance,
        "rms_angle": factor.mean(changes.rms_angle),
    }

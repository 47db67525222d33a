"""Scores the mirror planes and hidden vertices that a recovery reports."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..array_types import Floats
from ..drawing import Drawing
from ..geometry.vectors import reflected
from ..recovery import MirrorPlane, Recovery
from .depth import aligned_points

# As shares of the true visible shape's RMS radius.
PAIR_TOLERANCE = 0.05
HIDDEN_TOLERANCE = 0.15
RIGHT_PAIRS = 0.75  # the share of a reported plane's pairs that must be true for it to count as right


@dataclass(frozen=True)
class StructureScore:
    """Counts. Those that need the whole object, from an export folder, are None without it."""

    planes: int
    right_planes: int
    symmetric: bool | None
    hidden: int
    right_hidden: int | None
    true_hidden: int | None
    found_hidden: int | None


def score_structure(drawing: Drawing, recovery: Recovery) -> StructureScore | None:
    if (structure := recovery.structure) is None:
        return None
    true_z = drawing.true_z()
    assert drawing.truth is not None
    planes, true_hidden = drawing.truth.mirror_planes, drawing.truth.hidden_vertices
    points = drawing.points(true_z)
    radius = np.sqrt(points.var(0).sum())
    right = sum(
        _is_right(mirror, points, planes, PAIR_TOLERANCE * radius) for mirror in structure.mirror_planes
    )
    counts = len(structure.mirror_planes), right
    if planes is None or true_hidden is None:
        return StructureScore(*counts, None, len(structure.hidden_vertices), None, None, None)
    hidden = aligned_points(
        np.reshape(structure.hidden_vertices, (-1, 3)), recovery.z, true_z, drawing.assumed_camera
    )
    near = np.linalg.norm(hidden[:, None] - true_hidden, axis=2) < HIDDEN_TOLERANCE * radius
    right_hidden, found = int(near.any(1).sum()), int(near.any(0).sum())
    return StructureScore(*counts, len(planes) > 0, len(hidden), right_hidden, len(true_hidden), found)


def _is_right(mirror: MirrorPlane, truth: Floats, planes: Floats | None, tolerance: float) -> bool:
    """Most of its pairs are pairs of a true plane: the object's, or else the bisector of one of the pairs."""
    first, second = truth[np.array(mirror.pairs).T]
    if planes is None:
        apart = np.linalg.norm(first - second, axis=1, keepdims=True)
        normals = ((first - second) / np.maximum(apart, 1e-300))[apart[:, 0] > 0]
        planes = np.column_stack([normals, (normals * ((first + second) / 2)[apart[:, 0] > 0]).sum(1)])
    images = reflected(first, planes)
    return bool(((np.linalg.norm(images - second, axis=2) < tolerance).mean(1) >= RIGHT_PAIRS).any())


def summarise_structure(scores: Sequence[StructureScore]) -> dict[str, float | None]:
    known = [item for item in scores if item.symmetric is not None]

    def share(part: str, whole: str, among: Sequence[StructureScore]) -> float | None:
        total = sum(getattr(item, whole) for item in among)
        return sum(getattr(item, part) for item in among) / total if total else None

    symmetric = [item.right_planes > 0 for item in known if item.symmetric]
    return {
        "with_mirror": float(np.mean([item.planes > 0 for item in scores])),
        "mirror_precision": share("right_planes", "planes", scores),
        "mirror_recall": float(np.mean(symmetric)) if symmetric else None,
        "hidden_precision": share("right_hidden", "hidden", known),
        "hidden_recall": share("found_hidden", "true_hidden", known),
    }

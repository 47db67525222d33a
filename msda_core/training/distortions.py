"""Examples with their regularities broken. The presets are mostly regular, and no model may count on that."""

from dataclasses import replace

import numpy as np

from ..array_types import Floats
from .supervised_examples import Example

SHEARED_BOXY, SHEARED_OTHER = 0.25, 0.04


def distorted(example: Example, rng: np.random.Generator, bent_share: float) -> Example:
    """Some are sheared, some are bent, and most stay as they are."""
    if rng.random() < (SHEARED_BOXY if example.boxy else SHEARED_OTHER):
        return _sheared(example, rng)
    return _bent(example, rng) if rng.random() < bent_share else example


def _sheared(example: Example, rng: np.random.Generator) -> Example:
    """Keeps flat faces and parallel edges. The map leaves the eye in place, so the same vertices show."""
    drawing, amounts = example.drawing, rng.normal(0, _between(0.04, 0.35, rng), (2, 3)).clip(-0.45, 0.45)
    points = drawing.points(example.z)
    points = points + points[:, :2] @ amounts
    shrink = 1 if drawing.distance is None else 1 - points[:, 2:] / drawing.distance
    return example if np.min(shrink) < 0.1 else _asymmetric(example, points[:, :2] / shrink, points[:, 2])


def _bent(example: Example, rng: np.random.Generator) -> Example:
    """Smoothly, across the line of sight, so that nothing holds any more."""
    drawing = example.drawing
    size = drawing.vertices.std(0).max()
    waves = np.sin(
        drawing.points(example.z) / size @ rng.normal(0, 1.2, (3, 4)) + rng.uniform(0, 2 * np.pi, 4)
    )
    shifts = waves @ rng.normal(0, size * _between(0.03, 0.2, rng), (4, 2))
    return _asymmetric(example, drawing.vertices + shifts, example.z)


def _asymmetric(example: Example, vertices: Floats, z: Floats) -> Example:
    return Example(replace(example.drawing, vertices=vertices), z, example.partners[:, :0], boxy=False)


def _between(low: float, high: float, rng: np.random.Generator) -> float:
    return low * (high / low) ** rng.random()

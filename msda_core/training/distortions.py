"""Examples with their regularities broken. The presets are mostly regular, and no model may count on that."""

from dataclasses import replace

import numpy as np

from ..array_types import Floats
from .supervised_examples import Example

SHEARED_BOXY, SHEARED_OTHER = 0.25, 0.04  # boxes get more, or the network would call every box square
SHEAR_RANGE, MOST_SHEAR = (0.04, 0.35), 0.45  # the standard deviation of a slope, and its limit
LEAST_SHRINK = 0.1  # a shear that brings a vertex this near the eye is not used
BEND_RANGE, BEND_FREQUENCY = (0.03, 0.2), 1.2  # in spreads, and in radians a spread: about one wave an object


def distorted(example: Example, rng: np.random.Generator, bent_share: float) -> Example:
    """Some are sheared, some are bent, and most stay as they are."""
    if rng.random() < (SHEARED_BOXY if example.boxy else SHEARED_OTHER):
        return _sheared(example, rng)
    return _bent(example, rng) if rng.random() < bent_share else example


def _sheared(example: Example, rng: np.random.Generator) -> Example:
    """Keeps flat faces and parallel edges. The map leaves the eye in place, so the same vertices show."""
    drawing = example.drawing
    amounts = rng.normal(0, _log_uniform(*SHEAR_RANGE, rng), (2, 3)).clip(-MOST_SHEAR, MOST_SHEAR)
    points = drawing.points(example.z)
    points = points + points[:, :2] @ amounts
    shrink = 1 if drawing.distance is None else 1 - points[:, 2:] / drawing.distance
    return (
        example
        if np.min(shrink) < LEAST_SHRINK
        else _asymmetric(example, points[:, :2] / shrink, points[:, 2])
    )


def _bent(example: Example, rng: np.random.Generator) -> Example:
    """Smoothly, across the line of sight, so that nothing holds any more."""
    drawing = example.drawing
    size = drawing.vertices.std(0).max()
    waves = np.sin(
        drawing.points(example.z) / size @ rng.normal(0, BEND_FREQUENCY, (3, 4))
        + rng.uniform(0, 2 * np.pi, 4)
    )
    shifts = waves @ rng.normal(0, size * _log_uniform(*BEND_RANGE, rng), (4, 2))
    return _asymmetric(example, drawing.vertices + shifts, example.z)


def _asymmetric(example: Example, vertices: Floats, z: Floats) -> Example:
    return Example(replace(example.drawing, vertices=vertices), z, example.partners[:, :0], boxy=False)


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return low * (high / low) ** rng.random()

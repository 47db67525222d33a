"""How finely a mesh was stored, read from its coordinates, so that the same mesh in a scene counts too."""

import math

import numpy as np

from msda_core.array_types import Floats, Mask

USUAL_STEP = 1e-6  # Blender and most other programs write six decimals
# Other programs' steps. Coarser ones are not tried, since people type such numbers and mean them exactly.
OTHER_STEPS = (1e-4, 1e-5)
SIGNIFICANT_DIGITS = (6, 7)  # of C's %g and %e
BOX_SIZES = 3  # so few different numbers are a box as it was typed, and show no rounding
MAX_ROUNDING = 2e-3  # of the radius: half a pixel in a default image, so no visible flaw passes for rounding


def rounding_of(points: Floats) -> float:
    """The farthest that a file's digits and Blender's single precision can have moved a point (n, 3)."""
    values = np.abs(points[np.isfinite(points) & (points != 0)])
    if not len(values):
        return 0.0
    precision = np.spacing(values.astype(np.float32)).astype(np.float64)

    def are_multiples(step: float | Floats) -> Mask:
        return np.abs(values - np.round(values / step) * step) <= precision

    decades = 10 ** np.floor(np.log10(values))
    candidates = [*OTHER_STEPS, *(decades * 10.0 ** (1 - digits) for digits in SIGNIFICANT_DIGITS)]
    # Rounding leaves a last digit on most numbers, whereas a deliberate nudge leaves one on few.
    steps = [
        float(np.max(step))
        for step in candidates
        if are_multiples(step).all() and are_multiples(10 * step).mean() < 0.5
    ]
    if len(np.unique(values)) <= BOX_SIZES:
        steps = []
    coarsest = max([USUAL_STEP * bool(are_multiples(USUAL_STEP).all()), *steps])
    return math.sqrt(3) * (coarsest + float(precision.max())) / 2

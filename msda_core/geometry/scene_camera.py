"""A camera with a place in a scene and a frame of pixels. A drawing keeps only its projection."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..array_types import Floats


@dataclass(frozen=True, eq=False)
class SceneCamera:
    """It looks along its own -z, as Blender's do. `to_world` (4, 4) is rigid.

    `window` is the frame's (left, right, bottom, top): at distance 1 in perspective, else in scene units.
    """

    to_world: Floats
    perspective: bool
    window: tuple[float, float, float, float]
    width: int
    height: int
    clip: tuple[float, float] = (0.0, math.inf)

    @cached_property
    def from_world(self) -> Floats:
        return np.linalg.inv(self.to_world)

    def degrees(self, distance: float) -> float:
        """The angle that the frame's width spans. An orthographic frame is taken to be `distance` away."""
        width = (self.window[1] - self.window[0]) / (1 if self.perspective else distance)
        return math.degrees(2 * math.atan(width / 2))

    def to_json(self) -> dict[str, Any]:
        return {
            "projection": "perspective" if self.perspective else "orthographic",
            "camera_to_world": self.to_world.tolist(),
            "window": dict(zip(("left", "right", "bottom", "top"), self.window, strict=True)),
            "width": self.width,
            "height": self.height,
        }

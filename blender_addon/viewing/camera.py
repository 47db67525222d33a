"""A camera, from a preset or from Blender."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from msda_core.errors import MsdaError
from msda_core.formats.drawing import Floats

from ..presets.schema import CameraSettings, ImageSettings
from .rotations import rotation_matrix

MARGIN = 1.05  # of a fitted frame, around the set's bounding sphere
SENSOR = 36.0


@dataclass(frozen=True, eq=False)
class Camera:
    """It looks along its own -z, as Blender's do. `to_world` (4, 4) is rigid.

    `window` is the frame's (left, right, bottom, top): at distance 1 in perspective, else in scene units.
    """

    to_world: Floats
    perspective: bool
    window: tuple[float, float, float, float]
    width: int
    height: int
    clip: tuple[float, float] = (0.0, math.inf)

    @classmethod
    def from_settings(cls, settings: CameraSettings, images: ImageSettings, radius: float) -> "Camera":
        """Without a lens or scale of its own, it frames a sphere of `radius` about the origin."""
        if settings.distance <= radius * MARGIN:
            raise MsdaError(
                f"the camera's distance, {settings.distance:g}, must be above {radius * MARGIN:.3g} "
                "to keep it outside the objects"
            )
        to_world = rotation_matrix((90 - settings.elevation, 0, settings.azimuth))
        to_world[:3, 3] = to_world[:3, 2] * settings.distance
        perspective = settings.projection == "perspective"
        frame = _frame(images.width / images.height, settings.sensor_fit, settings.shift_x, settings.shift_y)
        span = (settings.lens and settings.sensor / settings.lens) if perspective else settings.ortho_scale
        if not span:
            room = (frame * [-1, 1, -1, 1]).min()
            if room <= 0.01:
                raise MsdaError("the lens shift moves the objects' centre out of the frame")
            span = (
                MARGIN * radius / room / (math.sqrt(settings.distance**2 - radius**2) if perspective else 1)
            )
        return cls(to_world, perspective, tuple((frame * span).tolist()), images.width, images.height)

    @classmethod
    def from_blender(cls, camera: bpy.types.Object | None, scene: bpy.types.Scene) -> "Camera":
        """What `camera` would render in `scene`. Pass the evaluated object if it is animated."""
        if camera is None or not isinstance(camera.data, bpy.types.Camera):
            raise MsdaError("the scene has no camera")
        lens, render = camera.data, scene.render
        if lens.type not in ("PERSP", "ORTHO"):
            raise MsdaError(f"{camera.name} must be a perspective or an orthographic camera")
        width = max(1, render.resolution_x * render.resolution_percentage // 100)
        height = max(1, render.resolution_y * render.resolution_percentage // 100)
        aspect = width * render.pixel_aspect_x / (height * render.pixel_aspect_y)
        sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
        span = sensor / lens.lens if lens.type == "PERSP" else lens.ortho_scale
        window = _frame(aspect, lens.sensor_fit.lower(), lens.shift_x, lens.shift_y) * span
        to_world = np.array(camera.matrix_world, dtype=np.float64)
        left, _, right = np.linalg.svd(to_world[:3, :3])  # a camera's scale does not show in its picture
        to_world[:3, :3] = left @ right
        clip = (lens.clip_start, lens.clip_end)
        return cls(to_world, lens.type == "PERSP", tuple(window.tolist()), width, height, clip)

    def to_blender(self, camera: bpy.types.Object) -> None:
        """Sets a camera object to match this one, for a render of `width` by `height` square pixels."""
        lens: Any = camera.data
        left, right, bottom, top = self.window
        camera.matrix_world = Matrix(self.to_world.tolist())
        lens.type = "PERSP" if self.perspective else "ORTHO"
        lens.sensor_fit, lens.sensor_width = "HORIZONTAL", SENSOR
        if self.perspective:
            lens.lens = SENSOR / (right - left)
        else:
            lens.ortho_scale = right - left
        lens.shift_x, lens.shift_y = (left + right) / 2 / (right - left), (bottom + top) / 2 / (right - left)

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


def _frame(aspect: float, fit: str, shift_x: float, shift_y: float) -> Floats:
    """The window when the side that the sensor spans has length 1."""
    horizontal = fit == "horizontal" or (fit == "auto" and aspect >= 1)
    x, y = (0.5, 0.5 / aspect) if horizontal else (0.5 * aspect, 0.5)
    return np.array([shift_x - x, shift_x + x, shift_y - y, shift_y + y])

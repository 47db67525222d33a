"""Scene cameras from a preset's settings, and to and from Blender's camera objects."""

import math
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from msda_core.array_types import Floats
from msda_core.errors import MsdaError
from msda_core.geometry.rotations import rotation_matrix
from msda_core.geometry.scene_camera import SceneCamera

from ..presets.schema import CameraSettings, ImageSettings

MARGIN = 1.05  # of a fitted frame, around the set's bounding sphere
SENSOR = 36.0  # mm, Blender's default


def preset_camera(settings: CameraSettings, images: ImageSettings, radius: float) -> SceneCamera:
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
        span = MARGIN * radius / room / (math.sqrt(settings.distance**2 - radius**2) if perspective else 1)
    return SceneCamera(to_world, perspective, tuple((frame * span).tolist()), images.width, images.height)


def read_camera(camera: bpy.types.Object | None, scene: bpy.types.Scene) -> SceneCamera:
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
    return SceneCamera(to_world, lens.type == "PERSP", tuple(window.tolist()), width, height, clip)


def write_camera(target: bpy.types.Object, camera: SceneCamera) -> None:
    """Sets a camera object to match `camera`, for a render of its `width` by `height` square pixels."""
    lens: Any = target.data
    left, right, bottom, top = camera.window
    target.matrix_world = Matrix(camera.to_world.tolist())
    lens.type = "PERSP" if camera.perspective else "ORTHO"
    lens.sensor_fit, lens.sensor_width = "HORIZONTAL", SENSOR
    if camera.perspective:
        lens.lens = SENSOR / (right - left)
    else:
        lens.ortho_scale = right - left
    lens.shift_x, lens.shift_y = (left + right) / 2 / (right - left), (bottom + top) / 2 / (right - left)


def _frame(aspect: float, fit: str, shift_x: float, shift_y: float) -> Floats:
    """The window when the side that the sensor spans has length 1."""
    horizontal = fit == "horizontal" or (fit == "auto" and aspect >= 1)
    x, y = (0.5, 0.5 / aspect) if horizontal else (0.5 * aspect, 0.5)
    return np.array([shift_x - x, shift_x + x, shift_y - y, shift_y + y])

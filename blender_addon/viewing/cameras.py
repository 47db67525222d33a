"""Scene cameras from a preset's settings, and to and from Blender's camera objects."""

import math
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from msda_core.array_types import Floats
from msda_core.errors import MsdaError
from msda_core.geometry.rotations import rotation_matrix
from msda_core.geometry.scene_camera import SceneCamera

from ..presets.schema import CameraSettings, ImageSettings, Preset

MARGIN = 1.05  # of a fitted frame, around the set's bounding sphere
DEFAULT_DISTANCE = 11.0  # about that of the paper's camera; the shipped weights were trained at it
DEFAULT_DEGREES = 10.0  # of an image's longer side: 14 cm at 80 cm, where a 15-inch screen is 19 cm high
MIN_ROOM = 0.01  # of the frame; with less, the objects would be a few pixels wide
SENSOR = 36.0  # mm, Blender's default


def preset_camera(settings: CameraSettings, images: ImageSettings, radius: float) -> SceneCamera:
    """Without a lens or scale of its own, it frames a sphere of `radius` about the origin."""
    distance = camera_distance(settings, images, radius)
    if distance <= radius * MARGIN:
        raise MsdaError(
            f"the camera's distance, {distance:g}, must be above {radius * MARGIN:.3g} "
            "to keep it outside the objects"
        )
    to_world = rotation_matrix((90 - settings.elevation, 0, settings.azimuth))
    to_world[:3, 3] = to_world[:3, 2] * distance
    perspective = settings.projection == "perspective"
    frame = _preset_frame(settings, images)
    span = (settings.lens and settings.sensor / settings.lens) if perspective else settings.ortho_scale
    if not span:
        span = MARGIN * radius / _room(frame) / (math.sqrt(distance**2 - radius**2) if perspective else 1)
    return SceneCamera(to_world, perspective, tuple((frame * span).tolist()), images.width, images.height)


def camera_distance(settings: CameraSettings, images: ImageSettings, radius: float) -> float:
    """Unless it is set, that at which the frame spans `images.degrees`, so that the perspective is true."""
    if settings.distance or not images.degrees or settings.lens or settings.projection != "perspective":
        return settings.distance or DEFAULT_DISTANCE
    frame = _preset_frame(settings, images)
    span = 2 * math.tan(math.radians(images.degrees / 2)) / (frame[1] - frame[0])
    distance = math.hypot(radius, MARGIN * radius / _room(frame) / span)
    if distance <= radius * MARGIN:
        raise MsdaError(f"at {images.degrees:g} degrees the camera would touch the objects: choose fewer")
    return distance


def sized_for_screen(preset: Preset) -> Preset:
    """With the default size for images that people will see, unless its camera has an angle of its own."""
    camera, images = preset.camera, preset.images
    if images.degrees or (camera.projection == "perspective" and (camera.distance or camera.lens)):
        return preset
    half_width = math.tan(math.radians(DEFAULT_DEGREES / 2)) * min(1, images.width / images.height)
    degrees = round(math.degrees(2 * math.atan(half_width)), 2)
    return replace(preset, images=replace(images, degrees=degrees))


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


def _preset_frame(settings: CameraSettings, images: ImageSettings) -> Floats:
    return _frame(images.width / images.height, settings.sensor_fit, settings.shift_x, settings.shift_y)


def _room(frame: Floats) -> float:
    """From the optical axis to the frame's nearest side."""
    room = float((frame * [-1, 1, -1, 1]).min())
    if room <= MIN_ROOM:
        raise MsdaError("the lens shift moves the objects' centre out of the frame")
    return room


def _frame(aspect: float, fit: str, shift_x: float, shift_y: float) -> Floats:
    """The window when the side that the sensor spans has length 1."""
    horizontal = fit == "horizontal" or (fit == "auto" and aspect >= 1)
    x, y = (0.5, 0.5 / aspect) if horizontal else (0.5 * aspect, 0.5)
    return np.array([shift_x - x, shift_x + x, shift_y - y, shift_y + y])

"""The three eyes that a subject can be seen from: its own camera, the scene's, and the viewport."""

from dataclasses import replace
from typing import Any

import numpy as np

from msda_core.errors import MsdaError
from msda_core.geometry.scene_camera import SceneCamera

from ...viewing.cameras import read_camera, write_camera
from .reading import evaluated, preset_of
from .stage import DRAWING, STIMULUS, camera_of, in_scene, role
from .viewport import main_viewport


def place_camera(context: Any, item: Any, camera: SceneCamera) -> None:
    """Sets the subject's own camera, from one that looks at the origin. Render settings stay as they are."""
    to_world = camera.to_world.copy()
    distance = float(np.linalg.norm(to_world[:3, 3]))
    context.view_layer.update()
    to_world[:3, 3] += item.matrix_world.translation
    target = camera_of(context, item)
    write_camera(target, replace(camera, to_world=to_world))
    lens, render = target.data, context.scene.render
    lens.clip_start, lens.clip_end, lens.display_size = distance / 1000, distance * 100, distance / 25
    ratio = camera.height / camera.width
    if render.resolution_y / render.resolution_x < ratio:  # so that the scene's wider frame holds all of ours
        lens.sensor_fit, lens.sensor_height = "VERTICAL", lens.sensor_width * ratio
        lens.ortho_scale *= ratio
        lens.shift_x, lens.shift_y = lens.shift_x / ratio, lens.shift_y / ratio


def uses_own_camera(context: Any, item: Any) -> bool:
    return role(item) == DRAWING or (role(item) == STIMULUS and context.scene.msda.eye == "PRESET")


def camera_for(context: Any, item: Any) -> SceneCamera:
    scene = context.scene
    if uses_own_camera(context, item):
        return _own_camera(context, item)
    if scene.msda.eye == "VIEWPORT":
        return _viewport_camera(context)
    if scene.camera is None:
        raise MsdaError("the scene has no camera: add one, or choose Viewport under View")
    return read_camera(evaluated(context, scene.camera), scene)


def _own_camera(context: Any, item: Any) -> SceneCamera:
    """With the preset's frame and pixels in place of the scene's."""
    target, preset = item.msda.camera, preset_of(item)
    if not in_scene(target, context.scene):
        raise MsdaError(f"the camera of {item.name} was deleted: choose a view under View to get it back")
    camera = read_camera(evaluated(context, target), context.scene)
    if preset is None:
        return camera
    width, height = preset.images.width, preset.images.height
    left, right, bottom, top = camera.window
    pixel = (top - bottom) / height if target.data.sensor_fit == "VERTICAL" else (right - left) / width
    x, y, across, up = (left + right) / 2, (bottom + top) / 2, pixel * width / 2, pixel * height / 2
    return replace(camera, window=(x - across, x + across, y - up, y + up), width=width, height=height)


def _viewport_camera(context: Any) -> SceneCamera:
    viewport = main_viewport(context)
    if viewport is None:
        raise MsdaError("no 3D Viewport is open: choose a camera under View")
    view = viewport.view
    to_world, projection = np.linalg.inv(view.view_matrix), np.array(view.window_matrix)
    if view.is_perspective:
        middle = projection[:2, 2]
    else:  # Blender keeps an orthographic eye in the midst of the scene, and sees behind it too
        middle = -projection[:2, 3]
        to_world[:3, 3] += to_world[:3, 2] / abs(projection[2, 2])
    (left, bottom), (right, top) = (
        ((middle + side) / projection.diagonal()[:2]).tolist() for side in (-1, 1)
    )
    size = viewport.region.width, viewport.region.height
    return SceneCamera(to_world, view.is_perspective, (left, right, bottom, top), *size)

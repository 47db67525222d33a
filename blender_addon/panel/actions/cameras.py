"""The three eyes that a subject can be seen from: its own camera, the scene's, and the viewport."""

from dataclasses import replace
from typing import Any

import numpy as np

from msda_core.drawing import Drawing
from msda_core.errors import MsdaError
from msda_core.geometry.rotations import rotation_matrix
from msda_core.geometry.scene_camera import SceneCamera

from ...viewing.cameras import preset_camera, read_camera, write_camera
from .reading import evaluated, parsed_drawing, preset_of
from .stage import DRAWING, STIMULUS, camera_of, ensure_camera, role
from .viewport import main_viewport

DRAWING_RADIUS = 1.7  # on the stage, whatever the file's units: about that of the shipped presets' objects
DRAWING_DISTANCE = 11.0  # of an orthographic drawing's camera, as in the presets
DRAWING_MARGIN = 1.1  # of its frame, which keeps the outermost vertex off the border
CLIP_START, CLIP_END = 0.001, 100  # in camera distances, wide enough that moving the object does not cut it
ICON_SIZE = 0.04  # in camera distances, so that the camera's outline stays clear of the object


def drawing_scale(drawing: Drawing) -> float:
    return DRAWING_RADIUS / float(np.linalg.norm(drawing.vertices, axis=1).max())


def planned_camera(item: Any) -> SceneCamera:
    """The camera that its preset or drawing gives a subject that stands at the origin."""
    if preset := preset_of(item):
        return preset_camera(preset.camera, preset.images, item.msda.set_radius)
    drawing = parsed_drawing(item.msda.drawing)
    distance = DRAWING_DISTANCE if drawing.distance is None else drawing.distance * drawing_scale(drawing)
    to_world = rotation_matrix((90, 0, 0))
    to_world[1, 3] = -distance
    half = DRAWING_MARGIN * DRAWING_RADIUS / (1 if drawing.distance is None else distance)
    return SceneCamera(to_world, bool(drawing.distance), (-half, half, -half, half), 1, 1)


def _aimed_at(item: Any, camera: SceneCamera) -> SceneCamera:
    to_world = camera.to_world.copy()
    to_world[:3, 3] += item.matrix_world.translation
    return replace(camera, to_world=to_world)


def place_camera(context: Any, item: Any) -> None:
    """Puts the subject's own camera in its planned place. Render settings stay as they are."""
    camera, target = planned_camera(item), ensure_camera(context, item)
    context.view_layer.update()
    write_camera(target, _aimed_at(item, camera))
    lens, render = target.data, context.scene.render
    distance = float(np.linalg.norm(camera.to_world[:3, 3]))
    lens.clip_start, lens.clip_end = CLIP_START * distance, CLIP_END * distance
    lens.display_size = ICON_SIZE * distance
    ratio = camera.height / camera.width
    if render.resolution_y / render.resolution_x < ratio:  # so that the scene's wider frame holds all of ours
        lens.sensor_fit, lens.sensor_height = "VERTICAL", lens.sensor_width * ratio
        lens.ortho_scale *= ratio
        lens.shift_x, lens.shift_y = lens.shift_x / ratio, lens.shift_y / ratio


def uses_own_camera(context: Any, item: Any) -> bool:
    return role(item) == DRAWING or (role(item) == STIMULUS and context.scene.msda.eye == "PRESET")


def uses_viewport(context: Any, item: Any) -> bool:
    return context.scene.msda.eye == "VIEWPORT" and not uses_own_camera(context, item)


def camera_for(context: Any, item: Any) -> SceneCamera:
    scene = context.scene
    if uses_own_camera(context, item):
        return own_camera(context, item)
    if uses_viewport(context, item):
        return _viewport_camera(context)
    if scene.camera is None:
        raise MsdaError("the scene has no camera: add one, or choose Viewport under View")
    return read_camera(evaluated(context, scene.camera), scene)


def own_camera(context: Any, item: Any) -> SceneCamera:
    """With the preset's frame and pixels in place of the scene's."""
    target, preset = camera_of(context.scene, item), preset_of(item)
    if target is None:  # as for a duplicate, or a stimulus that was linked without its camera
        return _aimed_at(item, planned_camera(item))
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

"""The add-on's own collection, and the object that the panel works on."""

from typing import Any

import bpy
import numpy as np

from msda_core.array_types import Floats
from msda_core.errors import MsdaError

FORMAT = 1  # of the state that our objects carry
STIMULUS, DRAWING, COMPARISON, CAMERA = "STIMULUS", "DRAWING", "COMPARISON", "CAMERA"
ROOM = 3.5  # radii, from what is already in the scene to the middle of a new object


def role(item: Any) -> str | None:
    """None for the user's objects. Merely reading `item.msda` would add a property to them."""
    return (item.msda.role or None) if item is not None and item.is_property_set("msda") else None


def give_role(item: Any, name: str) -> None:
    item.msda.format, item.msda.role = FORMAT, name


def in_scene(item: Any, scene: Any) -> bool:
    """A deleted object lives on in the file for as long as a property points to it."""
    return item is not None and scene.objects.get(item.name) == item


def subject(context: Any) -> Any:
    """The active mesh. A comparison stands for its stimulus, and a camera or light for the latest subject."""
    active = context.view_layer.objects.active
    if role(active) == COMPARISON:
        active = active.msda.source
    usable = (item for item in (active, context.scene.msda.latest) if item and item.type == "MESH")
    return next((item for item in usable if in_scene(item, context.scene)), None)


def members(scene: Any) -> list[Any]:
    collection = scene.msda.collection
    return list(collection.objects) if collection in scene.collection.children_recursive else []


def leftovers(scene: Any) -> list[Any]:
    """Our comparisons and cameras whose subject was deleted. They stay until the user asks."""
    ours = (item for item in members(scene) if role(item) in (COMPARISON, CAMERA) and item != scene.camera)
    return [item for item in ours if not in_scene(item.msda.source, scene)]


def own_collection(context: Any) -> Any:
    scene, settings = context.scene, context.scene.msda
    if settings.collection not in scene.collection.children_recursive:
        settings.collection = bpy.data.collections.new("MSDA")
        settings.collection.color_tag = "COLOR_05"
        scene.collection.children.link(settings.collection)
    layers = [context.view_layer.layer_collection]
    for layer in layers:
        layers += layer.children
        if layer.collection == settings.collection and (layer.exclude or layer.collection.hide_viewport):
            raise MsdaError(f"the collection {layer.name} is switched off: switch it on in the Outliner")
    return settings.collection


def new_subject(context: Any, name: str, role_name: str, radius: float) -> Any:
    """An empty mesh with a camera of its own, clear of everything in the scene."""
    collection = own_collection(context)
    corners = [world_corners(item) for item in context.scene.objects]
    item = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    item.location.x = np.ceil(np.concatenate(corners)[:, 0].max() + ROOM * radius) if corners else 0
    give_role(item, role_name)
    collection.objects.link(item)
    return item


def camera_of(context: Any, item: Any) -> Any:
    """The camera of one of our subjects, which is made if it is missing."""
    if not in_scene(item.msda.camera, context.scene):
        item.msda.camera = bpy.data.objects.new("MSDA camera", bpy.data.cameras.new("MSDA camera"))
        give_role(item.msda.camera, CAMERA)
        item.msda.camera.msda.source = item
        own_collection(context).objects.link(item.msda.camera)
        item.msda.camera.hide_set(True)  # its outline would lie across the object, seen from its own place
    if context.scene.camera is None:
        context.scene.camera = item.msda.camera
    return item.msda.camera


def work_on(context: Any, item: Any) -> None:
    """Makes it the subject. What is selected stays so, and a mode other than Object Mode keeps its object."""
    context.scene.msda.latest = item
    context.view_layer.update()
    if context.mode == "OBJECT":
        context.view_layer.objects.active = item


def world_corners(item: Any) -> Floats:
    """Of its bounding box, (8, 3)."""
    matrix = np.array(item.matrix_world)
    return np.nan_to_num(np.array(item.bound_box) @ matrix[:3, :3].T + matrix[:3, 3])

"""Puts a preset's object into the scene, and turns it to its views."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from msda_core.errors import MsdaError
from msda_core.geometry.rotations import rotation_matrix
from msda_core.geometry.scene_camera import SceneCamera
from msda_core.settings import as_table

from ...presets.files import load_preset
from ...presets.schema import Preset
from ...sets.planning import ObjectSet
from ...sets.stimulus import Stimulus
from ...viewing.cameras import preset_camera
from ...viewing.views import views_of
from . import recipe
from .cameras import place_camera
from .paths import resolved
from .reading import parsed_preset
from .recovering import comparison_name, comparisons_of, follow
from .stage import STIMULUS, in_scene, members, new_subject, own_collection, role, subject, work_on

PRESET_FILE = "file"  # the menu's entry besides the shipped presets


def chosen_preset(settings: Any) -> Preset:
    return parsed_preset(_chosen_text(settings))


def generate(context: Any) -> tuple[Any, bool]:
    """The stimulus that the panel's settings name, and whether it is a new object.

    It takes the place of the last one, unless the user has made that their own.
    """
    settings = context.scene.msda
    text = _chosen_text(settings)
    preset = parsed_preset(text)
    index = min(settings.index, preset.size - 1)
    stimulus, radius = _planned(text, settings.seed).stimulus(index)
    views = views_of(stimulus, preset.views, preset_camera(preset.camera, preset.images, radius))
    own_collection(context)

    old = replaceable(context)
    item = old or new_subject(context, stimulus.id, STIMULUS, radius)
    state = item.msda
    item.name = item.data.name = state.id = stimulus.id
    state.given_name, state.preset, state.seed, state.set_radius = item.name, text, settings.seed, radius
    state.block, state.details = stimulus.block or "", json.dumps(stimulus.details)
    recipe.store(item, stimulus)
    state.views.clear()
    for view in views:
        entry = state.views.add()
        entry.name, entry.rotation = view.pose.name, view.pose.rotation
    for name, target in comparisons_of(context.scene, item).items():
        target.name = target.data.name = comparison_name(item, name)
    show_view(context, item, min(state.view, len(views) - 1))
    work_on(context, item)
    return item, old is None


def show_view(context: Any, item: Any, number: int) -> None:
    """Turns the object where it stands, and puts its camera back in the preset's place."""
    state = item.msda
    state.view = number % len(state.views)
    item.rotation_mode = "XYZ"
    item.rotation_euler = [math.radians(degrees) for degrees in state.views[state.view].rotation]
    place_camera(context, item, _planned_camera(item))
    context.view_layer.update()
    follow(context, item)


def view_name(context: Any, item: Any) -> str | None:
    """Of the preset's view that the object is seen in, or None if it or its camera has been moved."""
    if role(item) != STIMULUS or not in_scene(item.msda.camera, context.scene):
        return None
    view = item.msda.views[item.msda.view]
    wanted = _planned_camera(item).from_world @ rotation_matrix(tuple(view.rotation))
    found = item.msda.camera.matrix_world.inverted_safe() @ item.matrix_world
    return view.name if np.allclose(found, wanted, 1e-4, 1e-4) else None


def replaceable(context: Any) -> Any:
    """The stimulus, if any, of which nothing is lost when another takes its place."""
    ours = [item for item in members(context.scene) if role(item) == STIMULUS and _is_untouched(item)]
    current = subject(context)
    return current if current in ours else next(reversed(ours), None)


def _is_untouched(item: Any) -> bool:
    state = item.msda
    additions = item.modifiers, item.constraints, item.parent, item.animation_data, item.data.materials
    changed = state.recipe_changed or any(additions) or item.data.users > 1 or item.scale[:] != (1, 1, 1)
    return item.name == state.given_name and not changed and not recipe.is_hand_edited(item)


def _planned_camera(item: Any) -> SceneCamera:
    preset = parsed_preset(item.msda.preset)
    return preset_camera(preset.camera, preset.images, item.msda.set_radius)


def _chosen_text(settings: Any) -> str:
    if not settings.preset:
        raise MsdaError("this version lacks the preset that the file was saved with: choose another")
    if settings.preset != PRESET_FILE:
        return _preset_text(settings.preset, 0)
    path = resolved(settings.preset_file, "a preset file")
    return _preset_text(path, path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=16)
def _preset_text(source: str | Path, modified: int) -> str:
    return json.dumps(as_table(load_preset(source)))


@dataclass
class _Planned:
    """A set that is planned only as far as it is looked at. Spacing makes object k depend on those before."""

    objects: ObjectSet
    steps: Iterator[int]

    def stimulus(self, index: int) -> tuple[Stimulus, float]:
        """With the radius that the set's camera must frame."""
        needed = len(self.objects.surveyed(index + 1))
        is_whole = needed == self.objects.size  # then the plan's last step, after its objects, counts too
        try:
            while (is_whole or len(self.objects.plan.draws) < needed) and next(self.steps, None):
                pass
        except MsdaError:
            _planned.cache_clear()
            raise
        return self.objects.stimuli(index)[0], self.objects.plan.radius


@lru_cache(maxsize=4)
def _planned(preset_text: str, seed: int) -> _Planned:
    objects = ObjectSet(parsed_preset(preset_text), seed)
    return _Planned(objects, objects.planning())

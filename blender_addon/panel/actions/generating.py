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
from msda_core.settings import as_table

from ...presets.files import load_preset
from ...presets.schema import Preset
from ...sets.planning import ObjectSet
from ...sets.stimulus import Stimulus
from ...viewing.cameras import preset_camera
from ...viewing.views import views_of
from . import recipe
from .additions import is_as_made
from .cameras import own_camera, place_camera, planned_camera
from .paths import resolved
from .reading import parsed_preset
from .recovering import comparison_name, comparisons_of, follow
from .stage import STIMULUS, members, new_subject, own_collection, role, subject, work_on

PRESET_FILE = "file"  # the menu's entry besides the shipped presets
SAME_VIEW = 1e-4  # between two matrices: above the rounding of Blender's single precision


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
    place_camera(context, item)
    context.view_layer.update()
    follow(context, item)


def view_name(context: Any, item: Any) -> str | None:
    """Of the preset's view that the object is seen in, or None if it or its camera has been moved."""
    if role(item) != STIMULUS:
        return None
    view = item.msda.views[item.msda.view]
    wanted = planned_camera(item).from_world @ rotation_matrix(tuple(view.rotation))
    try:
        found = own_camera(context, item).from_world @ np.array(item.matrix_world)
    except MsdaError:
        return None
    return view.name if np.allclose(found, wanted, SAME_VIEW, SAME_VIEW) else None


def replaceable(context: Any) -> Any:
    """A stimulus of which nothing is lost when another takes its place. The subject comes first."""
    ours = [item for item in members(context.scene) if role(item) == STIMULUS]
    current = subject(context)
    ours.sort(key=lambda item: item == current)
    return next((item for item in reversed(ours) if not item.msda.recipe_changed and is_as_made(item)), None)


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

"""A stimulus's list of operations, kept on its object. The mesh follows each change."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from msda_core.errors import MsdaError
from msda_core.geometry.solid import Solid
from msda_core.io.files import check_replaceable

from ...comparison.libraries import foreign_reason
from ...meshes.conversion import write_solid
from ...presets.files import save_preset
from ...presets.schema import Blocks, Family, Foils, Preset, Select, plain_name
from ...sets.building import build_stimulus
from ...sets.stimulus import Stimulus
from ...shapes.operation import Operation
from ...shapes.recipes import OPERATIONS, Step, as_step, build_solid
from ..fields import as_typed, read_settings, write_settings
from .additions import mesh_additions
from .reading import fingerprint, parsed_preset
from .recovering import follow

VARIATIONS = 20  # objects in a preset that is saved with Vary: enough to see its range, and quick to export

_filling: list[bool] = []  # not empty while we set the properties, whose callbacks must then rest


@contextmanager
def _quietly() -> Iterator[None]:
    _filling.append(True)
    try:
        yield
    finally:
        _filling.pop()


def store(item: Any, stimulus: Stimulus) -> None:
    """Gives the object a newly generated stimulus's mesh and operations."""
    state = item.msda
    state.steps.clear()
    for operation in stimulus.operations:
        _append(state, operation)
    state.step, state.radius, state.recipe_changed = 0, stimulus.solid.radius, False
    _write_mesh(item, stimulus.solid)


def operations_of(item: Any) -> tuple[Operation, ...]:
    steps = (step for step in item.msda.steps if step.used)
    return tuple(read_settings(getattr(step, step.op), OPERATIONS[step.op]) for step in steps)


def why_frozen(item: Any) -> str | None:
    """Why the mesh cannot follow a change of its recipe, if it cannot."""
    if reason := foreign_reason(item):
        return reason
    addition = next(mesh_additions(item), None)
    return addition and f"the mesh has {addition}, so it does not follow its recipe"


def add_step(context: Any, item: Any, op: str) -> None:
    state = item.msda
    _append(state, OPERATIONS[op]())
    place = min(state.step + 1, len(state.steps) - 1)
    state.steps.move(len(state.steps) - 1, place)
    state.step = place
    rebuild(context, item)


def remove_step(context: Any, item: Any) -> None:
    state = item.msda
    state.steps.remove(state.step)
    state.step = max(0, min(state.step, len(state.steps) - 1))
    rebuild(context, item)


def move_step(context: Any, item: Any, by: int) -> None:
    state = item.msda
    if 0 <= state.step + by < len(state.steps):
        state.steps.move(state.step, state.step + by)
        state.step += by
        rebuild(context, item)


def on_step_change(group: Any, context: Any) -> None:
    if _filling:
        return
    item = group.id_data
    if reason := why_frozen(item):  # only a script gets here, and the recipe no longer gives the mesh
        item.msda.problem = reason
    else:
        rebuild(context, item)


def rebuild(context: Any, item: Any) -> None:
    """A recipe in the midst of editing may give nothing. Then the mesh stays, and `problem` says why."""
    item.msda.recipe_changed = True
    try:
        solid = _built(item)
    except MsdaError as error:
        item.msda.problem = str(error)
        return
    if any(mesh_additions(item)):  # the user has pressed Rebuild
        _renew_mesh(item)
    _write_mesh(item, solid)
    context.view_layer.update()
    follow(context, item)


def save(item: Any, path: Path, vary: bool, overwrite: bool) -> Preset:
    """A preset of this one object, or with `vary` of objects that differ from it in their seeds."""
    check_replaceable(path, overwrite, switch="tick Replace")
    source, name = parsed_preset(item.msda.preset), plain_name(path.stem)
    steps = tuple(map(as_step, operations_of(item)))
    if vary:
        if not any("seed" in step.values for step in steps):
            raise MsdaError("no operation in this recipe is random, so it cannot vary: add Randomize")
        steps = tuple(Step(s.op, {k: v for k, v in s.values.items() if k != "seed"}) for s in steps)
    # The batch script redraws faulty solids unless they are raw, and one object has no other draw.
    raw = source.raw or (not vary and Stimulus(name, _built(item)).fault is not None)
    radius = as_typed(item.msda.radius)
    preset = replace(
        source,
        name=name,
        description=f"Saved from the panel, starting from {item.msda.id}",
        count=VARIATIONS if vary else None,
        radius=(radius, radius),
        raw=raw,
        recipe=steps if vary else (),
        families=(),
        objects=() if vary else (Family(name, steps),),
        select=Select() if raw or vary else Select(min_edge=0.0, min_crease=0.0),
        foils=Foils(),
        blocks=Blocks(),
    )
    build_stimulus(preset, 0, 0)
    save_preset(preset, path)
    return preset


def _built(item: Any) -> Solid:
    raw = parsed_preset(item.msda.preset).raw
    solid = build_solid(operations_of(item), raw)
    return solid if raw else solid.fitted(item.msda.radius)


def _append(state: Any, operation: Operation) -> None:
    with _quietly():
        step = state.steps.add()
        step.op = operation.name
        write_settings(getattr(step, operation.name), operation)


def _renew_mesh(item: Any) -> None:
    """Only the materials carry over. Another object that uses the old mesh keeps it."""
    old, name = item.data, item.data.name
    item.data = bpy.data.meshes.new(name)
    for material in old.materials:
        item.data.materials.append(material)
    if not old.users:
        bpy.data.meshes.remove(old)
        item.data.name = name


def _write_mesh(item: Any, solid: Solid) -> None:
    write_solid(item.data, solid)
    item.msda.fingerprint, item.msda.problem = fingerprint(item.data), ""

"""A stimulus's list of operations, kept on its object. The mesh follows each change."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from msda_core.errors import MsdaError
from msda_core.geometry.solid import Solid
from msda_core.io.files import check_replaceable

from ...meshes.conversion import MAX_MESH_VERTICES, write_solid
from ...presets.files import save_preset
from ...presets.schema import Blocks, Family, Foils, Preset, Select, plain_name
from ...sets.building import build_stimulus
from ...sets.stimulus import Stimulus
from ...shapes.operation import Operation
from ...shapes.recipes import OPERATIONS, Step, as_step, build_solid
from ..fields import read_settings, write_settings
from .reading import fingerprint, parsed_preset
from .recovering import follow

VARIATIONS = 20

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


def is_hand_edited(item: Any) -> bool:
    if item.mode != "OBJECT" or len(item.data.vertices) > MAX_MESH_VERTICES:
        return True
    return fingerprint(item.data) != item.msda.fingerprint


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
    if not _filling and not is_hand_edited(group.id_data):
        rebuild(context, group.id_data)


def rebuild(context: Any, item: Any) -> None:
    """A recipe in the midst of editing may give nothing. Then the mesh stays, and `problem` says why."""
    item.msda.recipe_changed = True
    try:
        _write_mesh(item, _built(item))
    except MsdaError as error:
        item.msda.problem = str(error)
        return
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
    radius = float(f"{item.msda.radius:.7g}")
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


def _write_mesh(item: Any, solid: Solid) -> None:
    write_solid(item.data, solid)
    item.msda.fingerprint, item.msda.problem = fingerprint(item.data), ""

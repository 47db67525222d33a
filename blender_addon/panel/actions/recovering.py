"""Recovers a subject, and keeps one comparison of it for each model."""

import json
import time
from dataclasses import asdict, dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from mathutils import Vector

import msda_core
from msda_core.errors import MsdaError
from msda_core.recovery import Recovery

from ...comparison import objects
from ...comparison.libraries import check_local
from ...comparison.shape import Comparison, compare
from .looking import Look, look_at, look_key
from .paths import resolved
from .stage import COMPARISON, give_role, members, own_collection, role

ADDON = __name__.rpartition(".panel.")[0]
BY_PRIORS, FROM_FILE = "priors", "file"  # the menu's entries besides the shipped models
GAP = 1.3  # from one shape to the next beside it, in widths, which leaves room for their marks


@dataclass(frozen=True)
class ModelSelection:
    """`name` is a model's, `BY_PRIORS` or `FROM_FILE`. A subject has one comparison for each name."""

    name: str
    priors: dict[str, float] | None = None
    weights: str = ""

    @property
    def model(self) -> str:
        return str(resolved(self.weights, "a weights file")) if self.name == FROM_FILE else self.name


@dataclass(frozen=True)
class ComparisonSummary:
    """What the panel says of a comparison."""

    model: str
    supervised: bool
    backend: str
    depth_error: float | None
    unscored: str | None
    sda: float
    true_sda: float | None
    uncertainty: float | None
    ambiguity: str | None
    priors: list[str]
    mirror_planes: int
    hidden_vertices: int
    uncertainty_90: float | None = None
    found_camera: str | None = None  # for a drawing that names none: its projection, and how that was chosen


def chosen_model(settings: Any) -> ModelSelection:
    if settings.model == BY_PRIORS:
        if not (priors := settings.priors.chosen()):
            raise MsdaError("tick at least one prior")
        return ModelSelection(BY_PRIORS, priors=priors)
    return ModelSelection(settings.model, weights=settings.weights_file * (settings.model == FROM_FILE))


@cache
def has_torch() -> bool:
    return find_spec("torch") is not None


def backend(context: Any) -> str:
    """NumPy is about twice as fast on one drawing, so torch runs only if the preferences ask for it."""
    addon = context.preferences.addons.get(ADDON)
    return "torch" if addon and addon.preferences.backend == "TORCH" and has_torch() else "numpy"


def comparison_name(item: Any, model: str) -> str:
    return f"{model} on {item.name}"


def choice_of(target: Any) -> ModelSelection:
    return ModelSelection(**json.loads(target.msda.choice))


def result_of(target: Any) -> ComparisonSummary | None:
    """None if the last try failed, and then `target.msda.problem` says why."""
    return None if target.msda.problem else ComparisonSummary(**json.loads(target.msda.result))


def is_out_of_date(context: Any, target: Any) -> bool:
    try:
        return look_key(context, target.msda.source) != target.msda.key
    except MsdaError:
        return True


def comparisons_of(scene: Any, item: Any) -> dict[str, Any]:
    """By model, oldest first. A duplicate, or one moved out of our collection, is the user's to keep."""
    found: dict[str, Any] = {}
    for member in members(scene):
        if role(member) == COMPARISON and member.msda.source == item:
            found.setdefault(choice_of(member).name, member)
    return found


def recover_subject(context: Any, item: Any, choice: ModelSelection) -> Any:
    """Makes or updates the comparison, and returns it. If it raises, nothing has changed."""
    start, scene = time.perf_counter(), context.scene
    check_local(scene)
    look = look_at(context, item)
    target = comparisons_of(scene, item).get(choice.name)
    if target is not None and target.mode != "OBJECT":
        raise MsdaError(f"{target.name} is being edited: go back to Object Mode")
    comparison, result = recovered(context, look, choice)
    if target is None:
        target = objects.new_comparison(comparison_name(item, choice.name), own_collection(context))
        give_role(target, COMPARISON)
    target.msda.source, target.msda.choice = item, json.dumps(asdict(choice))
    for other in comparisons_of(scene, item).values():
        other.msda.overlaid = other == target
    _show(target, look, comparison, result, start)
    scene.msda.latest = item
    follow(context, item)
    arrange(scene, item)
    return target


def follow(context: Any, item: Any) -> None:
    """Recovers again those of the subject's comparisons that are out of date."""
    targets = [t for t in comparisons_of(context.scene, item).values() if t.mode == "OBJECT"]
    changed = False
    for target in targets:
        key, start = "", time.perf_counter()
        try:
            if target.msda.key == (key := look_key(context, item)):
                continue
            look = look_at(context, item)
            _show(target, look, *recovered(context, look, choice_of(target)), start)
        except MsdaError as error:
            if (target.msda.key, target.msda.problem) == (key, str(error)):
                continue
            target.msda.key, target.msda.problem = key, str(error)
            objects.empty(target)  # the old shape would pass for the new view's
        changed = True
    if changed:
        arrange(context.scene, item)


def arrange(scene: Any, item: Any) -> None:
    """The latest model lies over the stimulus, if any does. The rest stand in a row on the camera's right."""
    settings, place = scene.msda, 0
    marks = {name for name in objects.MARKS if getattr(settings, f"show_{name}")}
    targets = list(comparisons_of(scene, item).values())
    step = GAP * max((target.msda.width for target in targets), default=0)
    for target in targets:
        overlaid = settings.placement == "OVER" and target.msda.overlaid
        place += not overlaid
        right = target.rotation_euler.to_matrix() @ Vector((1, 0, 0))
        target.delta_location = right * (0 if overlaid else place * step)
        objects.display(target, marks, in_front=overlaid)


def remove(scene: Any, item: Any, name: str) -> None:
    targets = comparisons_of(scene, item)
    if name not in targets:
        raise MsdaError(f"{item.name} has no comparison by {name}")
    objects.remove_with_marks(targets.pop(name))
    if targets and not any(target.msda.overlaid for target in targets.values()):
        next(reversed(targets.values())).msda.overlaid = True
    arrange(scene, item)


def recovered(context: Any, look: Look, choice: ModelSelection) -> tuple[Comparison, ComparisonSummary]:
    drawing, library, model = look.drawing, backend(context), None if choice.priors else choice.model
    try:
        recovery = msda_core.recover(drawing, model, priors=choice.priors, backend=library)
        faces = look.faces(drawing)
    except msda_core.DrawingError as error:
        raise MsdaError(f"this view cannot be recovered: {error}") from None
    comparison = compare(drawing, recovery, faces)
    return comparison, _result(recovery, comparison, library)


def _result(recovery: Recovery, comparison: Comparison, library: str) -> ComparisonSummary:
    score, structure = comparison.score, recovery.structure
    return ComparisonSummary(
        model=recovery.provenance.model,
        supervised=recovery.provenance.supervised,
        backend=library,
        depth_error=score.depth_error if score else None,
        unscored=comparison.unscored,
        sda=recovery.sda,
        true_sda=score.true_sda if score else None,
        uncertainty=recovery.uncertainty,
        ambiguity=recovery.ambiguity,
        priors=structure.priors if structure else [],
        mirror_planes=len(structure.mirror_planes) if structure else 0,
        hidden_vertices=len(structure.hidden_vertices) if structure else 0,
        uncertainty_90=recovery.uncertainty_90,
        found_camera=None
        if recovery.camera_source == "given"
        else f"{recovery.projection}, {recovery.camera_source}",
    )


def _show(target: Any, look: Look, comparison: Comparison, result: ComparisonSummary, start: float) -> None:
    state = target.msda
    target.delta_location = (0, 0, 0)
    objects.write_comparison(target, comparison, look.view_to_world)
    state.key, state.problem, state.result = look.key, "", json.dumps(asdict(result))
    state.seconds = time.perf_counter() - start
    # The same from every side, so that the row keeps still while the object turns.
    state.width = np.linalg.norm(state.source.dimensions) / 2**0.5

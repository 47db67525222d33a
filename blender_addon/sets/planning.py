"""A whole set: the one pass that spaces its objects and sorts them into blocks, before any are shared out.

The costly half of that pass is a survey of each object's first good draw, which processes can share. Only an
object that turns out too near an earlier one is then drawn again.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from msda_core.array_types import Floats
from msda_core.errors import MsdaError
from msda_core.geometry.vectors import lengths

from ..meshes.likeness import SIGNATURE_SHAPE, DistinctShapes, signature
from ..presets.schema import Preset, Select
from .building import Built, build
from .foils import foils_of
from .own_meshes import mesh_ids, read_mesh
from .stimulus import Stimulus

KEPT = 64  # the first objects stay in memory, so a small set is built once and not three times
LARGE_SET = 4 * KEPT  # from here on, a trial on the kept objects costs little beside the whole survey
MEASURE_DECIMALS = 9  # so that rounding does not decide the order of two objects with one measure

# One object's line in the survey. A draw of -1 marks an object that could not be built.
SURVEY = np.dtype([("draw", "i4"), ("measure", "f8"), ("radius", "f8"), ("signature", "f8", SIGNATURE_SHAPE)])


@dataclass
class Plan:
    """For each object, its draw and its block, where the preset needs them; and the set's largest radius."""

    draws: list[int] = field(default_factory=list)
    blocks: list[str | None] = field(default_factory=list)
    radius: float = 0.0


class ObjectSet:
    """The objects of a preset, or these mesh files, or one given stimulus. Run `planning` first."""

    def __init__(
        self, preset: Preset, seed: int = 0, meshes: Sequence[Path] = (), given: Stimulus | None = None
    ) -> None:
        # A given object is framed as its set is, since the camera's distance can depend on that.
        radius = max(_reach(given), 0 if preset.raw else preset.radius[1]) if given else preset.radius[1]
        if meshes or given:  # these are taken as they are
            preset = replace(preset, raw=False, select=Select(min_edge=0, min_crease=0))
        self.preset, self.seed, self.meshes, self.given = preset, seed, meshes, given
        self.size = 1 if given else len(meshes) or preset.size
        if not given and preset.blocks.count > self.size:
            raise MsdaError(f"{self.size} objects cannot fill {preset.blocks.count} blocks")
        self.plan = Plan(radius=radius)
        self._mesh_ids = mesh_ids(meshes)
        self._kept: dict[int, Built] = {}

    def try_recipes(self) -> None:
        """Raises if one of them cannot succeed, or if even the start of a large set cannot be spaced."""
        if self.meshes or self.given:
            return
        for index in range(min(self.size, len(self.preset.objects or self.preset.families) or 1)):
            self._built(index)
        if self.preset.select.min_distance and self.size > LARGE_SET:
            deque(ObjectSet(self.preset, self.seed).planning(map(self.survey, range(KEPT))), maxlen=0)

    def surveyed(self, stop: float = math.inf) -> range:
        """The objects that the plan must look at, to be right for those below `stop`."""
        if self.given:
            return range(0)
        if self.preset.raw or self.preset.blocks.count:
            return range(self.size)
        return range(int(min(stop, self.size)) if self.preset.select.min_distance else 0)

    def survey(self, index: int) -> np.void:
        try:
            return self._line(self._built(index))
        except MsdaError:
            return np.void((-1, 0, 0, 0), SURVEY)

    def planning(self, survey: Iterable[np.void] | None = None) -> Iterator[int]:
        """Fills `plan` object by object, and yields the count. Without a `survey`, it takes its own."""
        preset, least = self.preset, self.preset.select.min_distance
        shapes = DistinctShapes(least, self.size if least else 0, preset.foils.mirror)
        plan = self.plan = Plan(radius=self.plan.radius)
        measures, radii = {}, []
        for index, line in enumerate(map(self.survey, self.surveyed()) if survey is None else survey):
            failed = line["draw"] < 0
            if not self.meshes and (failed or (least and not shapes.is_distinct(line["signature"]))):
                built = build(preset, self.seed, index, 0, lambda solid: shapes.is_distinct(signature(solid)))
                line = self._line(built)
                self._kept.pop(index, None)
            plan.draws.append(int(line["draw"]))
            if line["draw"] >= 0:  # an unreadable mesh is reported when its turn comes
                measures[index] = float(line["measure"])
                radii.append(float(line["radius"]))
            if least:
                shapes.add(line["signature"])
            yield index + 1
        if preset.blocks.count and measures:
            plan.blocks = self._blocks(measures)
        if preset.raw:
            plan.radius = max(radii)

    def adopt(self, plan: Plan) -> None:
        """Takes a plan that was made earlier, or by another process."""
        self.plan, self._kept = plan, {}

    def stimuli(self, index: int) -> list[Stimulus]:
        """Object `index`, and then its foils."""
        built = self._built(index)
        stimuli = [built.target, *built.foils]
        for stimulus in stimuli if self.plan.blocks else ():
            stimulus.block = self.plan.blocks[index]
        return stimuli

    def _line(self, built: Built) -> np.void:
        target, preset = built.target, self.preset
        shape: Floats | int = signature(target.solid) if preset.select.min_distance else 0
        measure = target.measure(preset.blocks.by) if preset.blocks.count else 0
        return np.void((built.draw, measure, _reach(target), shape), SURVEY)

    def _built(self, index: int) -> Built:
        built = self._kept.get(index) or self._build(index)
        if len(self._kept) < KEPT:
            self._kept[index] = built
        return built

    def _build(self, index: int) -> Built:
        if self.given:
            return Built(self.given, [], 0)
        if not self.meshes:
            first_draw = self.plan.draws[index] if index < len(self.plan.draws) else 0
            return build(self.preset, self.seed, index, first_draw)
        path = self.meshes[index]
        try:
            solid = read_mesh(path).fitted(self.preset.radius[1])
            details = {"index": index, "source": path.name}
            target = Stimulus(self._mesh_ids[index], solid, seed=self.seed, details=details)
            return Built(target, foils_of(target, self.preset), 0)
        except MsdaError as error:
            raise MsdaError(f"{path.name}: {error}") from None

    def _blocks(self, measures: dict[int, float]) -> list[str | None]:
        # A compact object is a simple one, whereas the other measures grow with complexity.
        sign = -1 if self.preset.blocks.by == "compactness" else 1
        order = sorted(measures, key=lambda index: sign * round(measures[index], MEASURE_DECIMALS))
        blocks: list[str | None] = [None] * self.size
        for number, members in enumerate(np.array_split(order, self.preset.blocks.count), 1):
            for index in members:
                blocks[index] = str(number)
        return blocks


def _reach(stimulus: Stimulus) -> float:
    return float(lengths(stimulus.solid.vertices - stimulus.centre).max())

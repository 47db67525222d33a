"""A whole set: the one pass that spaces its objects and sorts them into blocks, before any are shared out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from msda_core.errors import MsdaError

from ..presets.schema import Preset
from ..solids.likeness import DistinctShapes
from ..solids.triangles import lengths
from .building import Built, build
from .foils import foils_of
from .own_meshes import mesh_ids, read_mesh
from .stimulus import Stimulus

KEPT = 64  # the first objects stay in memory, so a small set is built once and not three times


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
        self.preset, self.seed, self.meshes, self.given = preset, seed, meshes, given
        self.size = 1 if given else len(meshes) or preset.size
        self.plan = Plan()
        self._mesh_ids = mesh_ids(meshes)
        self._kept: dict[int, Built] = {}

    def planning(self) -> Iterator[int]:
        """Yields the number of objects done. A recipe that cannot succeed raises here."""
        preset, plan = self.preset, Plan(radius=self.preset.radius[1])
        self.plan, self._kept = plan, {}
        if self.given:
            plan.radius = float(lengths(self.given.solid.vertices - self.given.centre).max())
            return
        generated = not self.meshes
        spaced, raw = generated and preset.select.min_distance > 0, generated and preset.raw
        if preset.blocks.count > self.size:
            raise MsdaError(f"{self.size} objects cannot fill {preset.blocks.count} blocks")
        whole_pass = spaced or raw or preset.blocks.count
        trials = min(self.size, len(preset.objects or preset.families) or 1) * generated
        shapes = DistinctShapes(preset.select.min_distance, self.size * spaced)
        measures, radii = {}, []
        for index in range(self.size if whole_pass else trials):
            try:
                built = self._built(index, shapes if spaced else None)
            except MsdaError:
                if generated:
                    raise
                continue  # an unreadable mesh is reported when its turn comes
            if spaced:
                shapes.add_latest()
            if generated:
                plan.draws.append(built.draw)
            if preset.blocks.count:
                measures[index] = built.target.measure(preset.blocks.by)
            if raw:
                radii.append(float(lengths(built.target.solid.vertices).max()))
            if whole_pass:
                yield index + 1
        plan.radius = max(radii, default=plan.radius)
        if measures:
            plan.blocks = self._blocks(measures)

    def stimuli(self, index: int) -> list[Stimulus]:
        """Object `index`, and then its foils."""
        built = self._built(index)
        stimuli = [built.target, *built.foils]
        for stimulus in stimuli if self.plan.blocks else ():
            stimulus.block = self.plan.blocks[index]
        return stimuli

    def _built(self, index: int, earlier: DistinctShapes | None = None) -> Built:
        built = self._kept.get(index) or self._build(index, earlier)
        if len(self._kept) < KEPT:
            self._kept[index] = built
        return built

    def _build(self, index: int, earlier: DistinctShapes | None) -> Built:
        if self.given:
            return Built(self.given, [], 0)
        if earlier:
            return build(self.preset, self.seed, index, 0, earlier.is_distinct)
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
        order = sorted(measures, key=lambda index: sign * round(measures[index], 9))
        blocks: list[str | None] = [None] * self.size
        for number, members in enumerate(np.array_split(order, self.preset.blocks.count), 1):
            for index in members:
                blocks[index] = str(number)
        return blocks

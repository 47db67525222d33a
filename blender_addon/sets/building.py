"""Builds object k of a preset. It depends on the preset, the seed and k alone."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from msda_core.errors import MsdaError
from msda_core.geometry.solid import Solid

from ..presets.schema import Preset
from ..shapes.operation import Operation, ShapeError
from ..shapes.recipes import build_solid, draw_operations
from .foils import foils_of
from .selection import rejection
from .stimulus import Stimulus

# A recipe's first object shows whether it can succeed at all. Later ones get more draws, against bad luck.
FIRST_DRAWS, LATER_DRAWS = 400, 4000
MAX_COSTLY_FAILURES = 200  # of draws that pass the quick checks, and fail on spacing or foils
FOIL_FAILURE_COST = 10  # a failed search for foils takes about as long as this many failures on spacing
CAUSES_NAMED = 4  # the commonest, so that the message stays one line


@dataclass(frozen=True)
class Built:
    """An object, its foils, and the number of the draw that gave them."""

    target: Stimulus
    foils: list[Stimulus]
    draw: int


def build_stimulus(preset: Preset, seed: int, index: int) -> Stimulus:
    """Object `index`, from 0, without regard to `min_distance`. `planning.ObjectSet` heeds that too."""
    return build(preset, seed, index).target


def draw_stimulus(preset: Preset, seed: int, index: int, draw: int = 0) -> Stimulus:
    """One draw from the recipe, valid or not."""
    family = preset.family(index)
    random = Random(f"object {seed} {index} {draw}")
    operations: Sequence[Operation] = draw_operations(family.recipe, random)
    solid = build_solid(operations, preset.raw)
    return Stimulus(
        id=preset.object_id(index),
        solid=solid if preset.raw else solid.fitted(random.uniform(*preset.radius)),
        operations=tuple(operations),
        seed=seed,
        block=family.block,
        raw=preset.raw,
        details={"index": index, "family": family.name, "draw": draw},
    )


def build(
    preset: Preset,
    seed: int,
    index: int,
    first_draw: int = 0,
    is_distinct: Callable[[Solid], bool] = lambda _: True,
) -> Built:
    """Draws from the recipe until an object passes every check."""
    if not preset.family(index).recipe:
        raise MsdaError(f"the preset {preset.name} has no recipe")
    is_first = preset.objects or index < max(1, len(preset.families))
    faults: Counter[str] = Counter()
    costly = 0
    for draw in range(first_draw, first_draw + (FIRST_DRAWS if is_first else LATER_DRAWS)):
        try:
            target = draw_stimulus(preset, seed, index, draw)
            if not preset.raw and (fault := rejection(target, preset.select)):
                raise ShapeError(fault)
            costly += 1
            if not is_distinct(target.solid):
                least = preset.select.min_distance
                raise ShapeError(f"nearer to an earlier object than select.min_distance, {least:g}")
            costly += FOIL_FAILURE_COST
            return Built(target, foils_of(target, preset), draw)
        except ShapeError as error:
            faults[str(error)] += 1
        if costly >= MAX_COSTLY_FAILURES:
            break
    causes = "; ".join(f"{fault} ({count})" for fault, count in faults.most_common(CAUSES_NAMED))
    raise MsdaError(
        f"{preset.object_id(index)}: none of {faults.total()} draws passed. They failed on: {causes}"
    )

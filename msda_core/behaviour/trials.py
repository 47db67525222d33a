"""The same/different trials of section 2.3.2, for any stimulus set."""

from collections.abc import Iterator
from typing import NamedTuple

from .stimuli import StimulusSet

REPEATS = 8


class Trial(NamedTuple):
    """`first` and `second` are views. The first is always its object's base view."""

    first: int
    second: int
    same: bool


def groups_of(stimuli: StimulusSet, pairing: str) -> dict[str, list[str]]:
    """The objects that are shown against each other: a block without its foils, or an object with its own."""
    groups: dict[str, list[str]] = {}
    for name, views in stimuli.views.items():
        if pairing == "foil":
            groups.setdefault(stimuli.foil_of.get(name, name), []).append(name)
        elif name not in stimuli.foil_of:
            groups.setdefault(stimuli.block(views[0]), []).append(name)
    return groups


def design(stimuli: StimulusSet, pairing: str = "block", repeats: int = REPEATS) -> list[Trial]:
    """Each object `repeats` times against itself, and as often against the others of its group in turn.

    Foils open trials too. So, where objects have equally many views, every image stands in as many "same"
    as "different" trials, and none predicts the answer. What cannot be paired is left out.
    """
    groups = groups_of(stimuli, pairing).values()
    usable = ([stimuli.views[name] for name in group if len(stimuli.views[name]) > 1] for group in groups)
    return [trial for group in usable if len(group) > 1 for trial in _trials(group, repeats)]


def _trials(group: list[list[int]], repeats: int) -> Iterator[Trial]:
    for place, views in enumerate(group):
        for repeat in range(repeats):
            other = group[(place + 1 + repeat % (len(group) - 1)) % len(group)]
            for (_, *turned), same in ((views, True), (other, False)):
                # Fewer repeats than views are spread over them.
                step = repeat * len(turned) // repeats if repeats < len(turned) else repeat % len(turned)
                yield Trial(views[0], turned[step], same)


def even_sample(trials: list[Trial], most: int) -> list[Trial]:
    """All the trials of some objects, spread over the set."""
    opening = list(dict.fromkeys(trial.first for trial in trials))
    count = min(len(opening), max(1, most * len(opening) // max(len(trials), 1)))
    kept = {opening[place * len(opening) // count] for place in range(count)}
    return [trial for trial in trials if trial.first in kept]

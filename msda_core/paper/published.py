"""The paper's published results."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from ..behaviour.stimuli import BASE_VIEW, StimulusSet

EYE_DISTANCES = (10.9, 11.5)  # the paper says 11, and our preset has 11.26


@cache
def published() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("mishra_helie.toml").read_text(encoding="utf-8"))


def is_paper_set(stimuli: StimulusSet) -> bool:
    """Whether these are the objects, blocks and views that the paper's participants saw."""
    expected = {
        (block, f"B{block}-Obj{number}", view)
        for block, count in published()["objects"].items()
        for number in range(1, count + 1)
        for view in (BASE_VIEW, *published()["people"]["rotation"])
    }
    found = {(stimuli.block(view), stimuli.object(view), stimuli.view(view)) for view in stimuli.vertex_ids}
    return found == expected and all(
        EYE_DISTANCES[0] < (drawing.distance or 0) < EYE_DISTANCES[1] and not drawing.see_through
        for drawing in stimuli.drawings
    )

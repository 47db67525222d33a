"""Scores a stream of drawings with their recoveries, in groups."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ..drawing import Drawing
from ..errors import DrawingError, MsdaError
from ..io.reading import Unreadable, stream_recoveries
from ..recovering import Pair
from ..recovery import Failure, Provenance, Recovery
from .scores import Score, score, summarise


def with_stored_recoveries(drawings: Iterable[Drawing | Unreadable], path: Path) -> Iterator[Pair]:
    """Refuses recoveries of other drawings, which would give believable but wrong scores."""
    for number, (drawing, result) in enumerate(zip_longest(drawings, stream_recoveries([path])), 1):
        if drawing is None or result is None:
            raise MsdaError(
                f"{path} has {'more' if drawing is None else 'fewer'} lines than there are drawings"
            )
        if isinstance(result, Recovery) and not (isinstance(drawing, Drawing) and _shows(drawing, result)):
            raise MsdaError(f"recovery {number} in {path} ({result.id}) is not of drawing {drawing.id}")
        yield drawing, result


def _shows(drawing: Drawing, recovery: Recovery) -> bool:
    if recovery.points.shape != (len(drawing.vertices), 3):
        return False
    return bool(np.abs(drawing.points(recovery.z) - recovery.points).max() <= 1e-4 * np.ptp(drawing.vertices))


def evaluate(
    pairs: Iterable[Pair], by: str | None, on_failure: Callable[[str | None, str], None]
) -> list[dict[str, Any]]:
    """A summary for each model and each value of the drawings' field `by`."""
    scores: dict[tuple[Provenance, str | None], list[Score]] = {}
    failures: Counter[tuple[Provenance, str | None]] = Counter()
    for drawing, result in pairs:
        key = (result.provenance, _group(drawing, by))
        group = scores.setdefault(key, [])
        try:
            if isinstance(result, Failure):
                raise DrawingError(result.message)
            assert isinstance(drawing, Drawing)
            group.append(score(drawing, result))
        except DrawingError as error:
            failures[key] += 1
            on_failure(result.id, str(error))
    if by is not None and all(name is None for _, name in scores):
        raise MsdaError(f"no drawing has a field {by!r} to group by")
    return [
        {**vars(key[0]), "group": key[1], "scored": len(group), "failed": failures[key], **summarise(group)}
        for key, group in scores.items()
    ]


def _group(drawing: Drawing | Unreadable, by: str | None) -> str | None:
    if by == "id":
        return drawing.id
    value = drawing.details.get(by) if by and isinstance(drawing, Drawing) else None
    return None if value is None else str(value)

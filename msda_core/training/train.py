"""From drawings and options to a weights file."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from ..arrays import choose_backend
from ..errors import MsdaError
from ..formats.drawing import Drawing
from ..models.paper.layers import Sizes
from .examples import usable
from .loop import History, checkpoint_path, run
from .paper import PROTOCOL, PaperCourse

MOST_PAPER_VERTICES = 256  # the reverse mapping grows with their cube


def train(
    drawings: Iterable[Drawing],
    out: str | PathLike[str],
    *,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    max_vertices: int = Sizes.max_vertices,
    seed: int = 0,
    device: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> History:
    """Trains a network, writes its weights to `out`, and returns each learning path's loss at every step."""
    out = Path(out)
    given = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
    changes = {name: value for name, value in given.items() if value is not None}
    for name, value in changes.items():
        if not 0 < value < float("inf"):
            raise MsdaError(f"{name} must be above 0, not {value}")
    if seed < 0:
        raise MsdaError(f"the seed must be 0 or more, not {seed}")
    if not 3 <= max_vertices <= MOST_PAPER_VERTICES:
        raise MsdaError(f"max_vertices must be 3 to {MOST_PAPER_VERTICES}, not {max_vertices}")
    if out.is_dir() or (out.exists() and not overwrite):
        raise MsdaError(f"{out} exists: choose another name, or give --overwrite to replace a file")
    if checkpoint_path(out).exists() and not (resume or overwrite):
        raise MsdaError(f"{checkpoint_path(out)} holds an unfinished run: give --resume, or --overwrite")
    backend = choose_backend("torch", device)

    kept, _, refusals = usable(drawings, max_vertices)
    if not kept:
        raise MsdaError("there is no drawing to train on" + (f" ({refusals[0]})" if refusals else ""))
    if refusals:
        print(f"Left out {len(refusals):,} drawings, such as {refusals[0]}", file=sys.stderr)
    schedule = replace(PROTOCOL, seed=seed, **changes)  # type: ignore[arg-type]
    with backend.one_thread():
        course = PaperCourse(kept, Sizes(max_vertices=max_vertices), seed, backend)
        return run(course, schedule, out, resume=resume, progress=progress)

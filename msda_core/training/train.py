"""From drawings and options to a weights file."""

import sys
from collections.abc import Iterable, Sequence, Sized
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

from .. import __version__
from ..arrays import choose_backend
from ..drawing import Drawing
from ..errors import MsdaError
from ..io.weights import write_weights
from ..models.full import network
from ..models.paper import layers
from ..priors.catalogue import PriorChoice, Theory
from .examples import usable
from .full import SCHEDULE, FullCourse
from .judge import train_judge
from .loop import Course, History, arrays_of, run
from .paper import PROTOCOL, PaperCourse
from .supervised_examples import make_examples, set_aside

MOST_PAPER_VERTICES = 256  # the reverse mapping grows with their cube


def train(
    drawings: Iterable[Drawing],
    out: str | PathLike[str],
    *,
    model: str = "paper",
    priors: PriorChoice | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    max_vertices: int | None = None,
    seed: int = 0,
    device: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> History:
    """Trains a network, writes its weights to `out`, and returns each learning path's loss at every step.

    The paper's network learns from SDA, or from `priors`, and never sees true depth. `full` learns from it.
    """
    out, theory = Path(out), None if priors is None else Theory(priors)
    checkpoint = out.with_name(out.name + ".checkpoint")
    given: dict[str, Any] = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
    changes = {name: value for name, value in given.items() if value is not None}
    _check_options(model, theory, changes, max_vertices, seed)
    if out.is_dir() or (out.exists() and not overwrite):
        raise MsdaError(f"{out} exists: choose another name, or give --overwrite to replace a file")
    if checkpoint.exists() and not (resume or overwrite):
        raise MsdaError(f"{checkpoint} holds an unfinished run: give --resume, or --overwrite")
    if resume and not checkpoint.is_file():
        raise MsdaError(f"there is nothing to resume: {checkpoint} does not exist")
    schedule = replace(SCHEDULE if model == "full" else PROTOCOL, seed=seed, **changes)
    backend = choose_backend("torch", device)

    course: Course
    with backend.one_thread(), choose_backend().one_thread():
        if model == "full":
            examples, refusals = make_examples(drawings, seed)
            _report(examples, refusals)
            examples, unseen = set_aside(examples)
            course = FullCourse(examples, network.Sizes(), seed, backend)
        else:
            sizes = layers.Sizes(max_vertices or layers.Sizes.max_vertices)
            kept, refusals = usable(drawings, sizes.max_vertices)
            _report(kept, refusals)
            course = PaperCourse(kept, sizes, seed, backend, theory)
        history = run(course, schedule, checkpoint, resume=resume, progress=progress)
        arrays = arrays_of(course.network)
        if model == "full":
            arrays |= train_judge(unseen, arrays, network.Sizes(), seed, progress)
    write_weights(out, arrays, {**course.about, "schedule": asdict(schedule), "version": __version__})
    checkpoint.unlink()
    return history


def _check_options(
    model: str, theory: Theory | None, changes: dict[str, Any], max_vertices: int | None, seed: int
) -> None:
    if model not in ("paper", "full"):
        raise MsdaError(f"the networks that can be trained are paper and full, not {model!r}")
    if model == "full" and (theory or max_vertices):
        raise MsdaError("--priors and --max-vertices are for the paper's network, not for full")
    for name, value in changes.items():
        if not 0 < value < float("inf"):
            raise MsdaError(f"{name} must be above 0, not {value}")
    if seed < 0:
        raise MsdaError(f"the seed must be 0 or more, not {seed}")
    if max_vertices is not None and not 3 <= max_vertices <= MOST_PAPER_VERTICES:
        raise MsdaError(f"max_vertices must be 3 to {MOST_PAPER_VERTICES}, not {max_vertices}")


def _report(kept: Sized, refusals: Sequence[str]) -> None:
    if not kept:
        raise MsdaError("there is no drawing to train on" + (f" ({refusals[0]})" if refusals else ""))
    if refusals:
        print(f"Left out {len(refusals):,} drawings, such as {refusals[0]}", file=sys.stderr)

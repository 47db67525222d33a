"""Trains either network, from checked options. This and all that it imports need torch."""

import logging
from collections.abc import Iterable, Sequence, Sized
from dataclasses import asdict, replace
from pathlib import Path

import torch

from ..arrays import Backend, choose_backend
from ..drawing import Drawing
from ..errors import MsdaError, errors_at
from ..io.weights import read_weights, write_weights
from ..models.full import network
from ..models.paper import layers
from ..versions import VERSION
from .examples import trainable
from .full import FULL_SCHEDULE, FullLearner
from .judge import train_judge
from .loop import Learner, arrays_of, run_training
from .options import History, TrainingOptions, checkpoint_of
from .paper import PAPER_SCHEDULE, PaperLearner
from .supervised_examples import make_examples, set_aside
from .training_set import TrainingSet


def train_network(
    drawings: Iterable[Drawing], out: Path, options: TrainingOptions, backend: Backend
) -> History:
    model, seed, progress, checkpoint = options.model, options.seed, options.progress, checkpoint_of(out)
    schedule = replace(FULL_SCHEDULE if model == "full" else PAPER_SCHEDULE, seed=seed, **options.schedule)

    learner: Learner
    with backend.one_thread(), choose_backend().one_thread():
        if model == "full":
            examples, refusals = make_examples(drawings)
            _report(examples, refusals)
            examples, unseen = set_aside(examples)
            learner = FullLearner(TrainingSet.of(examples), network.FullSizes(), seed, backend)
        else:
            sizes = layers.PaperSizes(options.max_vertices or layers.PaperSizes.max_vertices)
            kept, refusals = trainable(drawings, sizes.max_vertices)
            _report(kept, refusals)
            learner = PaperLearner(kept, sizes, seed, backend, options.theory)
        if options.start is not None:
            _start_from(learner, options.start)
        history = run_training(learner, schedule, checkpoint, resume=options.resume, progress=progress)
        arrays = arrays_of(learner.network)
        if model == "full":
            arrays |= train_judge(TrainingSet.of(unseen), arrays, network.FullSizes(), seed, progress)
    write_weights(out, arrays, {**learner.about, "schedule": asdict(schedule), "version": VERSION})
    checkpoint.unlink()
    return history


def _start_from(learner: Learner, path: Path) -> None:
    weights = read_weights(path)
    with errors_at(path):
        if any(weights.about.get(key) != learner.about[key] for key in ("architecture", "sizes", "features")):
            raise MsdaError("it holds another network, or one of another size or version")
    names = learner.network.state_dict()
    learner.network.load_state_dict(
        {name: torch.tensor(weights.arrays[name.rpartition(".")[2]]) for name in names}
    )
    earlier = {key: weights.about.get(key) for key in ("drawings", "schedule", "start")}
    learner.about = {**learner.about, "start": earlier}


def _report(kept: Sized, refusals: Sequence[str]) -> None:
    if not kept:
        raise MsdaError("there is no drawing to train on" + (f" ({refusals[0]})" if refusals else ""))
    if refusals:
        logging.getLogger(__name__).warning(f"left out {len(refusals):,} drawings, such as {refusals[0]}")

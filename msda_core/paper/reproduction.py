"""The paper's simulations: train its network by its protocol, then test it on boxes and on its objects."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.spatial.transform import Rotation

from ..array_types import Floats
from ..behaviour.controls import control_observers
from ..behaviour.observers import ShapeObserver, depths_of
from ..behaviour.predictions import Predictions, Study
from ..behaviour.stimuli import StimulusSet
from ..behaviour.tasks.same_different.settings import SameDifferentSettings
from ..behaviour.tasks.same_different.task import SameDifferent
from ..behaviour.tasks.same_different.trials import paired_trials
from ..document import CAUTION
from ..drawing import Drawing
from ..errors import MsdaError
from ..io.weights import read_weights, write_weights
from ..models.base import Model
from ..models.loading import load_model
from ..recovering import recover_stream
from ..scoring.runs import ModelRun
from ..training.train import train
from ..truth import Truth

TRAINED = "paper (protocol)"


@dataclass(frozen=True)
class TrainingProtocol:
    """The defaults are those of section 3.2."""

    cuboids: int = 1000
    unseen: int = 100
    epochs: int = 10
    batch_size: int = 5
    simulations: int = 20


QUICK = TrainingProtocol(cuboids=100, unseen=20, epochs=2, simulations=2)
SMALL_RUN = "Quick run, smaller than the protocol: do not quote"
BOX_CORNERS = 8


@dataclass(frozen=True, eq=False)
class Reproduction:
    protocol: TrainingProtocol
    seed: int
    training: Sequence[Drawing]
    unseen: Sequence[Drawing]
    losses: Floats  # (epochs, batches): each batch's mean SDA
    network: Model
    weights: bytes
    study: Study
    predictions: list[Predictions]  # the trained network's first
    stamp: str  # for every file, if this is not the paper's protocol


def run_protocol(
    training: Sequence[Drawing],
    unseen: Sequence[Drawing],
    stimuli: StimulusSet,
    others: Sequence[ModelRun],
    protocol: TrainingProtocol,
    seed: int,
) -> Reproduction:
    """`others` are models to show beside the one that is trained here."""
    say = logging.getLogger(__name__).info
    short = f", as the export is too small for the protocol's {protocol.cuboids:,}"
    say(f"training on {len(training):,} cuboids" + short * (len(training) < protocol.cuboids))
    stamp = SMALL_RUN * (protocol != TrainingProtocol() or len(training) < protocol.cuboids)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "paper.npz"
        history = train(training, path, epochs=protocol.epochs, batch_size=protocol.batch_size, seed=seed)
        if stamp:
            stored = read_weights(path)
            write_weights(path, stored.arrays, {**stored.about, CAUTION: stamp})
        network, weights = load_model(path), path.read_bytes()
    trials = list(paired_trials(stimuli, SameDifferentSettings()))
    study, predictions, drawings = Study(stimuli, SameDifferent(), trials), [], stimuli.drawings
    trained = (
        ShapeObserver(TRAINED, drawings, depths_of(recover_stream(drawings, network, seed=seed + run)))
        for run in range(protocol.simulations)
    )
    controls = control_observers(stimuli, seed, protocol.simulations)
    for found in study.predict(chain(trained, map(ShapeObserver.of, others), controls)):
        say(f"tested {found.name}")
        predictions.append(found)
    losses = np.reshape(history["sda"], (protocol.epochs, -1))
    return Reproduction(protocol, seed, training, unseen, losses, network, weights, study, predictions, stamp)


def split_cuboids(
    cuboids: Sequence[Drawing], protocol: TrainingProtocol
) -> tuple[list[Drawing], list[Drawing]]:
    """One view of each, so that no unseen cuboid was seen from another side. The last are set aside."""
    if stray := next(
        (item for item in cuboids if len(item.vertices) > BOX_CORNERS or item.truth is None), None
    ):
        raise MsdaError(f"--cuboids is not an export of the `cuboids` preset: {stray.id} is no such drawing")
    distinct = list({item.object or item.id: item for item in cuboids}.values())
    if len(distinct) < 2 * protocol.unseen:
        needed = protocol.cuboids + protocol.unseen
        raise MsdaError(f"--cuboids holds {len(distinct)} objects: export them with --count {needed}")
    return distinct[: -protocol.unseen][: protocol.cuboids], distinct[-protocol.unseen :]


def symmetrical_cuboid(distance: float | None) -> Drawing:
    """Figure 7's input: an exact box, from a side that shows three faces."""
    signs = np.array(list(product((-1, 1), repeat=3)))
    points = Rotation.from_euler("yx", (35, 25), degrees=True).apply(signs * (1.2, 0.8, 0.9))
    seen = np.argsort(points[:, 2])[1:]
    edges = [(i, j) for i, j in combinations(range(7), 2) if (signs[seen[i]] != signs[seen[j]]).sum() == 1]
    z = points[seen, 2]
    vertices = points[seen, :2] / (1 - z[:, None] / (distance or np.inf))
    return Drawing(vertices, np.array(edges), distance, "symmetrical cuboid", truth=Truth(z))

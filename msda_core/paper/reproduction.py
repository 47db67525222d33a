"""The paper's simulations: train its network by its protocol, then test it on boxes and on its objects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.spatial.transform import Rotation

from ..array_types import Floats
from ..behaviour.controls import controls
from ..behaviour.sources import Source, model_source
from ..behaviour.stimuli import StimulusSet
from ..behaviour.study import Findings, Study
from ..behaviour.trials import design
from ..drawing import Drawing
from ..errors import MsdaError
from ..models.base import Model
from ..models.loading import load_model
from ..training.train import train

TRAINED = "paper (protocol)"


@dataclass(frozen=True)
class Protocol:
    """The defaults are those of section 3.2."""

    cuboids: int = 1000
    unseen: int = 100
    epochs: int = 10
    batch_size: int = 5
    simulations: int = 20


QUICK = Protocol(cuboids=100, unseen=20, epochs=2, simulations=2)


@dataclass(frozen=True, eq=False)
class Reproduction:
    protocol: Protocol
    seed: int
    training: Sequence[Drawing]
    unseen: Sequence[Drawing]
    losses: Floats  # (epochs, batches): each batch's mean SDA
    network: Model
    weights: bytes
    study: Study
    findings: list[Findings]  # the trained network's first


def reproduce(
    training: Sequence[Drawing],
    unseen: Sequence[Drawing],
    stimuli: StimulusSet,
    others: Sequence[Source],
    protocol: Protocol,
    seed: int,
    say: Callable[[str], None],
) -> Reproduction:
    """`others` are models to show beside the one that is trained here."""
    short = f", as the export is too small for the protocol's {protocol.cuboids:,}"
    say(f"Training on {len(training):,} cuboids" + short * (len(training) < protocol.cuboids))
    with TemporaryDirectory() as folder:
        path = Path(folder) / "paper.npz"
        history = train(training, path, epochs=protocol.epochs, batch_size=protocol.batch_size, seed=seed)
        network, weights = load_model(path), path.read_bytes()
    study, findings = Study(stimuli, design(stimuli)), []
    trained = model_source(TRAINED, stimuli.drawings, network, seed, protocol.simulations)
    for source in (trained, *others, *controls(stimuli, seed, protocol.simulations)):
        say(f"Testing: {source.name}")
        findings.append(study.findings(source))
    losses = np.reshape(history["sda"], (protocol.epochs, -1))
    return Reproduction(protocol, seed, training, unseen, losses, network, weights, study, findings)


def split_cuboids(cuboids: Sequence[Drawing], protocol: Protocol) -> tuple[list[Drawing], list[Drawing]]:
    """One view of each, so that no unseen cuboid was seen from another side. The last are set aside."""
    if stray := next(
        (item for item in cuboids if len(item.vertices) > 8 or "truth" not in item.details), None
    ):
        raise MsdaError(f"--cuboids is not an export of the `cuboids` preset: {stray.id} is no such drawing")
    distinct = list({item.details.get("object", item.id): item for item in cuboids}.values())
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
    return Drawing(vertices, np.array(edges), distance, "symmetrical cuboid", {"truth": {"z": z.tolist()}})

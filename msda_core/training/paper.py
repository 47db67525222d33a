"""Trains the paper's network, by SDA alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import torch

from ..arrays import Backend
from ..figures.batch import make_batch
from ..formats.drawing import Drawing, Indices
from ..models.paper.inputs import FIRST_Z_SCATTER, Inputs, connections_with_hidden
from ..models.paper.layers import Sizes
from ..models.paper.modules import PaperNetwork
from .examples import fingerprint
from .loop import Course, Schedule

PROTOCOL = Schedule(epochs=10, batch_size=5, learning_rate=2e-3)  # section 3.2, which gives no rate


class PaperCourse(Course):
    network: PaperNetwork

    def __init__(self, drawings: Sequence[Drawing], sizes: Sizes, seed: int, backend: Backend) -> None:
        self.drawings, self.backend = drawings, backend
        self.network = PaperNetwork(sizes, torch.Generator().manual_seed(seed)).to(backend.device)
        self.about = {
            "architecture": "paper",
            "sizes": asdict(sizes),
            "supervised": False,
            "drawings": fingerprint(drawings),
        }

    def learning_paths(self) -> Mapping[str, list[torch.nn.Parameter]]:
        network = self.network
        return {
            "sda": [*network.depth.parameters(), *network.hidden.parameters()],
            "reverse": list(network.reverse.parameters()),
        }

    def batches(self, size: int, rng: np.random.Generator) -> list[Indices]:
        order = rng.permutation(len(self.drawings))
        return [order[start : start + size] for start in range(0, len(order), size)]

    def losses(self, examples: Indices, rng: np.random.Generator) -> Iterator[tuple[str, torch.Tensor]]:
        batch = make_batch([self.drawings[index] for index in examples])
        inputs = Inputs.of(batch, rng.normal(0, FIRST_Z_SCATTER, batch.vertex_mask.shape), self.backend)
        sda, vertices = self.network(inputs, connections_with_hidden(batch, self.backend))
        yield "sda", sda.mean()
        slots = rng.random((len(batch), self.network.sizes.max_vertices)).argsort(1)
        yield "reverse", self.network.reverse_error(vertices, inputs.mask, self.backend.put(slots))

"""The graph network as a torch module."""

import torch

from ..learned import Learned
from . import network
from .belief import Hint
from .graph import Graph


class GraphNetwork(Learned):
    def __init__(self, sizes: network.Sizes, generator: torch.Generator) -> None:
        super().__init__(network.network_shapes(sizes), generator)
        self.sizes = sizes

    def forward(
        self, graph: Graph, hint: Hint | None = None, dtype: torch.dtype = torch.float32
    ) -> list[network.Round]:
        """Every round's result. Messages pass in `dtype`; the geometry is always in double precision."""
        weights = {name: values.to(dtype) for name, values in self.weights.items()}
        rounds = network.first_rounds(weights, self.sizes, graph)
        return [*rounds, network.last_round(weights, self.sizes, graph, rounds[-1], hint)]

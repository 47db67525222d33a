"""The graph network as a torch module."""

from collections.abc import Callable

import torch

from ..weight_module import WeightModule
from . import network
from .belief import Belief, Hint
from .graph import Graph


class GraphNetwork(WeightModule):
    def __init__(self, sizes: network.FullSizes, generator: torch.Generator) -> None:
        super().__init__(network.network_shapes(sizes), generator)
        self.sizes = sizes

    def forward(
        self,
        graph: Graph,
        hint_from: Callable[[Graph, Belief], Hint] | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> list[network.Round]:
        """Every round's result. Messages pass in `dtype`; the geometry is always in double precision."""
        weights = {name: values.to(dtype) for name, values in self.weights.items()}
        rounds = network.first_rounds(weights, self.sizes, graph)
        graph = network.seen_by(graph, rounds[-1])
        hint = None if hint_from is None else hint_from(graph, rounds[-1].belief)
        return [*rounds, network.last_round(weights, self.sizes, graph, rounds[-1], hint)]

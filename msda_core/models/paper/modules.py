"""The paper's network as torch modules, in the order of its Figure 1."""

import torch
from torch import Tensor, nn

from ..weight_module import WeightModule
from . import layers
from .inputs import Connections, Inputs
from .layers import PaperSizes


class DepthLayers(WeightModule):
    """Sections 1 and 2.2: a first random z, which each layer refines."""

    def __init__(self, sizes: PaperSizes, generator: torch.Generator) -> None:
        super().__init__(layers.depth_shapes(sizes), generator)
        self.layer_count = sizes.layers

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        return layers.refine_depth(self.weights, inputs, self.layer_count)


class HiddenVertices(WeightModule):
    """Section 2.1: as many hidden vertices as there are incomplete ones."""

    def __init__(self, sizes: PaperSizes, generator: torch.Generator) -> None:
        super().__init__(layers.hidden_shapes(sizes), generator)

    def forward(self, vertices: Tensor, features: Tensor) -> Tensor:
        return layers.with_hidden_vertices(self.weights, vertices, features)


class EdgeConvolutions(nn.Module):
    """Section A.2 and Figure 6: frozen [1, −1] kernels on three separate channels. Nothing here learns."""

    def forward(self, vertices: Tensor) -> Tensor:
        return layers.edge_convolutions(vertices)


class ConnectionMask(nn.Module):
    """Section 2.2 and Figure 5: pairs that are 0 in the connection vector are dropped."""

    def forward(self, pairs: Tensor, connections: Connections) -> Tensor:
        return layers.connected_edges(pairs, connections)


class GramSDA(nn.Module):
    """Section 2.2: normalised edges, their Gram matrix, and the standard deviation of its angles."""

    def forward(self, edges: Tensor, connections: Connections) -> Tensor:
        return layers.sda_of_gram(layers.gram_matrix(layers.normalised(edges)), connections)


class ReverseMapping(WeightModule):
    """Section 2.1: fully connected layers from edges back to vertices, through which z is read out."""

    def __init__(self, sizes: PaperSizes, generator: torch.Generator) -> None:
        super().__init__(layers.reverse_shapes(sizes), generator)

    def forward(self, pairs: Tensor) -> Tensor:
        return layers.reverse_mapping(self.weights, pairs)


class PaperNetwork(nn.Module):
    """Figure 2's two learning paths: `forward` gives the SDA, and `reverse_error` the nested loss."""

    def __init__(self, sizes: PaperSizes, generator: torch.Generator) -> None:
        super().__init__()
        self.sizes = sizes
        self.depth = DepthLayers(sizes, generator)
        self.hidden = HiddenVertices(sizes, generator)
        self.convolutions = EdgeConvolutions()
        self.mask = ConnectionMask()
        self.sda = GramSDA()
        self.reverse = ReverseMapping(sizes, generator)

    def forward(self, inputs: Inputs, with_hidden: Connections) -> tuple[Tensor, Tensor]:
        """Each drawing's SDA (B,), hidden edges included, and its visible vertices (B, 3, N)."""
        vertices, features = self.depth(inputs)
        pairs = self.convolutions(self.hidden(vertices, features))
        return self.sda(self.mask(pairs, with_hidden), with_hidden), vertices

    def reverse_error(self, vertices: Tensor, mask: Tensor, slots: Tensor) -> Tensor:
        """Mean squared error in x and y. `slots` shuffles the padded vertices, so that every slot learns."""
        xy = layers.in_slots(vertices[:, :2].detach(), mask, self.sizes.max_vertices)
        xy = torch.take_along_dim(xy, slots[:, None], dim=2)
        return ((self.reverse(self.convolutions(xy)) - xy) ** 2).sum() / (2 * mask.sum())

"""The torch side of a network: a module that holds the weights which its pure functions read."""

import torch
from torch import nn

from .network import Parameters, WeightShapes


class WeightModule(nn.Module):
    """Biases start at zero, and so do layers named `…_out`, so that training starts from no correction."""

    def __init__(self, shapes: WeightShapes, generator: torch.Generator) -> None:
        super().__init__()
        for name, shape in shapes.items():
            values = torch.zeros(shape)
            if name.endswith("_weight") and not name.endswith("_out_weight"):
                nn.init.orthogonal_(values, generator=generator)
            self.register_parameter(name, nn.Parameter(values))

    @property
    def weights(self) -> Parameters:
        return dict(self.named_parameters())

"""What the networks share. A network is pure functions of named weights, so it runs on NumPy or torch."""

from collections.abc import Mapping
from typing import Any

from ..arrays import Array, Backend, namespace
from ..io.weights import Weights
from .base import Model

Parameters = Mapping[str, Array]
Shapes = dict[str, tuple[int, ...]]


def dense_shapes(name: str, inputs: int, outputs: int) -> Shapes:
    return {f"{name}_weight": (inputs, outputs), f"{name}_bias": (outputs,)}


def dense(parameters: Parameters, name: str, values: Array) -> Array:
    return values @ parameters[f"{name}_weight"] + parameters[f"{name}_bias"]


def product(values: Array, matrix: Array) -> Array:
    """`values @ matrix` as one multiplication. NumPy would make one for each drawing, which is slower."""
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:-1], -1)


def relu(values: Array) -> Array:
    return values.relu() if hasattr(values, "relu") else namespace(values).maximum(values, 0)


class NetworkModel(Model):
    def __init__(self, name: str, weights: Weights, shapes: Shapes) -> None:
        if {key: array.shape for key, array in weights.arrays.items()} != shapes:
            raise ValueError("its arrays do not fit its sizes")
        self.name = name
        self.supervised = bool(weights.about["supervised"])
        self.weights_hash = weights.hash
        self.arrays = weights.arrays
        self._placed: dict[tuple[str, Any], Parameters] = {}

    def parameters(self, backend: Backend) -> Parameters:
        place = (backend.name, backend.device)
        if place not in self._placed:
            self._placed[place] = {key: backend.put(array) for key, array in self.arrays.items()}
        return self._placed[place]

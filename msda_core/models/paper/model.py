"""`--model paper`: a trained network of the paper's kind."""

import numpy as np

from ...arrays import Backend, to_numpy
from ...batching.batch import Batch, padded_rows
from ...io.weights import Weights
from ..batched import BatchEstimate
from ..network import NetworkModel
from . import layers
from .inputs import FIRST_Z_SCATTER, Inputs


class PaperModel(NetworkModel):
    def __init__(self, name: str, weights: Weights) -> None:
        self.sizes = sizes = layers.PaperSizes(**weights.about["sizes"])
        self.max_vertices = sizes.max_vertices
        shapes = layers.depth_shapes(sizes) | layers.hidden_shapes(sizes) | layers.reverse_shapes(sizes)
        super().__init__(name, weights, shapes, layers.PAPER_FEATURES)

    def estimate_batch(self, batch: Batch, backend: Backend, seed: int) -> BatchEstimate:
        parameters, mask = self.parameters(backend), batch.vertex_mask
        first_z = np.random.default_rng(seed).normal(0, FIRST_Z_SCATTER, mask.shape[1])
        inputs = Inputs.of(batch, first_z, backend)
        vertices, _ = layers.refine_depth(parameters, inputs, self.sizes.layers)
        pairs = layers.edge_convolutions(layers.in_slots(vertices[:, 2:], inputs.mask, self.max_vertices))
        z = to_numpy(layers.reverse_mapping(parameters, pairs))[:, 0].astype(np.float64)
        filled = np.arange(self.max_vertices) < mask.sum(1, keepdims=True)
        return BatchEstimate(batch.centred(padded_rows(z[filled], mask)))

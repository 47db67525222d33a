"""`--model full`."""

from collections.abc import Collection
from copy import copy

import numpy as np

from ...arrays import Backend
from ...batching.batch import Batch
from ...cues.mirrors import UNPAIRED
from ...io.weights import Weights
from ..batched import BatchEstimate
from ..network import FeatureNames, NetworkModel
from .half_edge_features import HalfEdgeFeatures
from .judge import GREATEST_ERROR, LEAST_ERROR, JudgeOutputs, judge_shapes
from .judge_features import JUDGE_FEATURES
from .network import FullSizes, network_shapes
from .readout import OUTPUT_NAMES
from .round_features import HintFeatures, ShapeFeatures
from .search import search_regularities
from .structure import structures

# The judge saw few drawings outside this range, so a guess there is given at least this uncertainty.
FAMILIAR_VERTICES, UNFAMILIAR_ERROR = range(6, 101), 0.3
FULL_FEATURES: FeatureNames = {
    "half-edge": list(HalfEdgeFeatures._fields),
    "shape": list(ShapeFeatures._fields),
    "hint": list(HintFeatures._fields),
    "output": list(OUTPUT_NAMES),
    "judge": list(JUDGE_FEATURES),
    "judge output": list(JudgeOutputs._fields),
}


class FullModel(NetworkModel):
    def __init__(self, name: str, weights: Weights) -> None:
        self.sizes = FullSizes(**weights.about["sizes"])
        super().__init__(name, weights, network_shapes(self.sizes) | judge_shapes(), FULL_FEATURES)
        self.left_out: Collection[str] = ()

    def without(self, *priors: str) -> "FullModel":
        """The same model, never solving for these priors: an ablation. Its network is as it was trained."""
        ablated = copy(self)
        ablated.left_out, ablated.name = priors, f"{self.name} without {','.join(priors)}"
        return ablated

    def estimate_batch(self, batch: Batch, backend: Backend, seed: int) -> BatchEstimate:
        found = search_regularities(
            batch, self.parameters(backend), self.arrays, self.sizes, backend, self.left_out
        )
        best = found.best
        counts = batch.vertex_mask.sum(1)
        unfamiliar = ~np.isin(counts, FAMILIAR_VERTICES) & ~best.inliers.any(1)
        return BatchEstimate(
            best.z,
            uncertainty=np.maximum(
                np.exp(best.log_median_error).clip(LEAST_ERROR, GREATEST_ERROR), UNFAMILIAR_ERROR * unfamiliar
            ),
            structures=list(structures(found)),
            tied=np.any(best.partners != UNPAIRED, axis=1),
        )

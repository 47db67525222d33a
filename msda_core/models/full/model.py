"""`--model full`."""

from collections.abc import Collection
from copy import copy

import numpy as np

from ...arrays import Backend
from ...batching.batch import Batch
from ...cues.mirrors import UNPAIRED
from ...io.weights import Weights
from ..base import Estimate
from ..network import NetworkModel
from .judge import expected_error, judge_shapes
from .network import Sizes, network_shapes
from .search import search
from .structure import structures

FAMILIAR_VERTICES, UNFAMILIAR_ERROR = range(6, 101), 0.3


class FullModel(NetworkModel):
    def __init__(self, name: str, weights: Weights) -> None:
        self.sizes = Sizes(**weights.about["sizes"])
        super().__init__(name, weights, network_shapes(self.sizes) | judge_shapes())
        self.left_out: Collection[str] = ()

    def without(self, *priors: str) -> "FullModel":
        """The same model, never solving for these priors: an ablation. Its network is as it was trained."""
        ablated = copy(self)
        ablated.left_out, ablated.name = priors, f"{self.name} without {','.join(priors)}"
        return ablated

    def estimate(self, batch: Batch, backend: Backend, seed: int) -> Estimate:
        findings = search(batch, self.parameters(backend), self.arrays, self.sizes, backend, self.left_out)
        best = findings.best
        # With no regularity to back it, the judge is believed only at the sizes that it knows well.
        counts = batch.vertex_mask.sum(1)
        unfamiliar = ~np.isin(counts, FAMILIAR_VERTICES) & ~best.held.any(1)
        return Estimate(
            best.z,
            uncertainty=np.maximum(expected_error(best.error), UNFAMILIAR_ERROR * unfamiliar),
            structures=list(structures(findings)),
            tied=np.any(best.partners != UNPAIRED, axis=1),
        )

"""`--model msda` and `--priors`: direct minimisation, with nothing learnt."""

import numpy as np

from ..arrays import Backend
from ..batching.batch import Batch
from ..batching.convexity import dome
from ..priors.catalogue import Theory
from ..solving.multistart import lowest_cost, starting_depths
from .batched import BatchedModel, BatchEstimate


class DirectModel(BatchedModel):
    def __init__(self, theory: Theory, name: str | None = None) -> None:
        self.theory, self.name = theory, name or f"priors:{theory}"

    def estimate_batch(self, batch: Batch, backend: Backend, seed: int) -> BatchEstimate:
        guess = dome(batch)
        # A prior such as symmetry needs a fair guess to find where it applies, so the others go first.
        others = {prior: weight for prior, weight in self.theory.weights.items() if not prior.needs_guess}
        if 0 < len(others) < len(self.theory.weights):
            guess = DirectModel(Theory(others)).estimate_batch(batch, backend, seed).z
        terms = self.theory.terms(batch, guess)
        guess = next((item.start for item in terms if item.start is not None), guess)
        constrained = np.zeros_like(batch.vertex_mask)
        one_sided = np.zeros(len(batch), dtype=bool)
        for item in terms:
            rows, used = np.nonzero(item.weights)
            constrained[rows[:, None], item.vertices[rows, used]] = True
            if not item.prior.reversible:
                one_sided[rows] = True
        # In perspective, some priors tell a shape from its depth reversal. Otherwise convexity must.
        reversible = ~one_sided | (batch.perspective == 0)
        z = lowest_cost(batch, terms, starting_depths(batch, guess, seed), reversible, backend)
        # A vertex that no prior bears on would keep its random start, so it gets the others' mean.
        mean = (z * constrained).sum(1, keepdims=True) / np.maximum(constrained.sum(1, keepdims=True), 1)
        z = batch.centred(np.where(constrained, z, mean))
        return BatchEstimate(z, free=batch.vertex_mask & ~constrained)

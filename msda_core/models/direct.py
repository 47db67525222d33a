"""`--model msda` and `--priors`: direct minimisation, with nothing learnt."""

import numpy as np

from ..arrays import Backend
from ..batching.batch import Batch
from ..batching.convexity import dome
from ..priors.catalogue import Theory
from ..solving.search import lowest_cost, starting_depths
from .base import Estimate, Model


class DirectModel(Model):
    def __init__(self, theory: Theory, name: str | None = None) -> None:
        self.theory, self.name = theory, name or f"priors:{theory}"

    def estimate(self, batch: Batch, backend: Backend, seed: int) -> Estimate:
        guess = dome(batch)
        others = {prior: weight for prior, weight in self.theory.weights.items() if not prior.needs_guess}
        if 0 < len(others) < len(self.theory.weights):
            guess = DirectModel(Theory(others)).estimate(batch, backend, seed).z
        terms = self.theory.terms(batch, guess)
        guess = next((item.start for item in terms if item.start is not None), guess)
        bound = np.zeros_like(batch.vertex_mask)
        one_sided = np.zeros(len(batch), dtype=bool)
        for item in terms:
            rows, used = np.nonzero(item.weights)
            bound[rows[:, None], item.vertices[rows, used]] = True
            if not item.prior.reversible:
                one_sided[rows] = True
        reversible = ~one_sided | (batch.perspective == 0)
        z = lowest_cost(batch, terms, starting_depths(batch, guess, seed), reversible, backend)
        # A vertex that no prior bears on would keep its random start, so it gets the others' mean.
        mean = (z * bound).sum(1, keepdims=True) / np.maximum(bound.sum(1, keepdims=True), 1)
        z = batch.centred(np.where(bound, z, mean))
        return Estimate(z, free=batch.vertex_mask & ~bound)

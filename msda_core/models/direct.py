"""`--model msda`: direct minimisation of SDA."""

from ..arrays import Backend
from ..figures.batch import Batch
from ..priors.angles import EqualAngles
from ..priors.base import Terms
from ..solving.search import lowest_convex, starting_depths
from .base import Estimate, Model


class DirectModel(Model):
    name = "msda"

    def estimate(self, batch: Batch, backend: Backend, seed: int) -> Estimate:
        terms = Terms(EqualAngles(), batch.corners, batch.corner_mask.astype(float))
        return Estimate(lowest_convex(batch, [terms], starting_depths(batch, seed), backend)[0])

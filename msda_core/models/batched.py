"""The base of the built-in models, which work on sorted, scaled and padded batches."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..array_types import Floats, Mask
from ..arrays import Backend
from ..batching.ambiguity import ambiguities
from ..batching.batch import Batch, batches
from ..drawing import Drawing
from ..errors import DrawingError
from ..recovery import Structure
from .base import Estimate, Model


@dataclass(frozen=True, eq=False)
class BatchEstimate:
    z: Floats  # (B, N), with mean 0, in the batch's order and units
    uncertainty: Floats | None = None  # (B,)
    structures: list[Structure] | None = None  # in each drawing's own order and units
    tied: Mask | None = None  # (B, N): vertices that a mirror holds together, whether or not edges do
    free: Mask | None = None  # (B, N): vertices that the model has nothing to say about


class BatchedModel(Model):
    @abstractmethod
    def estimate_batch(self, batch: Batch, backend: Backend, seed: int) -> BatchEstimate: ...

    def estimate(
        self, drawings: Sequence[Drawing], backend: Backend, seed: int
    ) -> list[Estimate | DrawingError]:
        results: dict[int, Estimate | DrawingError] = {}
        with (
            backend.one_thread(),
            np.errstate(all="ignore"),
        ):  # the caller refuses a result that is not finite
            for places, batch in batches(drawings):
                results.update(zip(places, self._estimates(batch, backend, seed), strict=True))
        return [results[place] for place in range(len(drawings))]

    def _estimates(self, batch: Batch, backend: Backend, seed: int) -> Iterator[Estimate | DrawingError]:
        try:
            found = self.estimate_batch(batch, backend, seed)
        except backend.singular_error:
            if len(batch) == 1:
                yield DrawingError("its geometry is too degenerate to solve")
            else:  # one at a time, so that one such drawing does not cost the others
                for row in range(len(batch)):
                    yield from self._estimates(batch.take([row]), backend, seed)
        else:
            yield from _unbatched(batch, found)


def _unbatched(batch: Batch, found: BatchEstimate) -> Iterator[Estimate]:
    depths = np.take_along_axis(found.z, np.argsort(batch.order, axis=1), 1) * batch.spread[:, None]
    counts = batch.vertex_mask.sum(1)
    for row, ambiguity in enumerate(ambiguities(batch, found.tied, found.free)):
        reason, least = ambiguity or (None, 0.0)
        yield Estimate(
            depths[row, : counts[row]],
            None if found.uncertainty is None else max(float(found.uncertainty[row]), least),
            reason,
            None if found.structures is None else found.structures[row],
        )

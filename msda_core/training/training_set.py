"""The examples that `full` learns from, and the order in which an epoch shows them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..array_types import Indices, Mask
from .augmentation import AugmentedBatch, augment
from .examples import training_set_hash
from .supervised_examples import MOST_WIREFRAME_EDGES, Example

# Of boxy examples that an epoch shows: they are soon learnt, and the solver makes them exact.
BOXY_SHARE = 0.7
WIREFRAME_SHARE = 0.35  # of the examples that are small enough, which an epoch also shows see-through
SIZE_JITTER = 1.2  # varies which drawings of about one size share a batch


class TrainingSet(NamedTuple):
    examples: Sequence[Example]
    edge_counts: Indices  # (examples, 2): when opaque, and when see-through
    boxy: Mask
    summary: Mapping[str, Any]  # identifies the examples without naming any file

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "TrainingSet":
        counts = [(example.whole.sum() + len(example.stub_roots), len(example.edges)) for example in examples]
        summary = training_set_hash([example.points, example.edges, example.whole] for example in examples)
        return cls(examples, np.array(counts), np.array([example.boxy for example in examples]), summary)

    def order(self, rng: np.random.Generator) -> Indices:
        """Example i is 2i when opaque and 2i + 1 when see-through. Like sizes go together."""
        counts, shares = self.edge_counts, np.where(self.boxy, BOXY_SHARE, 1)
        shares = np.column_stack([shares, WIREFRAME_SHARE * (counts[:, 1] <= MOST_WIREFRAME_EDGES)]).ravel()
        order = np.argsort(counts.ravel() * rng.uniform(1, SIZE_JITTER, counts.size))
        return order[rng.random(counts.size) < shares[order]]

    def augmented(self, numbers: Indices, rng: np.random.Generator, bent_share: float) -> AugmentedBatch:
        return augment([self.examples[number // 2] for number in numbers], numbers % 2 == 1, rng, bent_share)

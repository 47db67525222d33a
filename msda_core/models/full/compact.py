"""Compactness settles the depth of an orthographic drawing whose other regularities run away.

A box drawn with one face nearly square to the page has corners that come nearer to right angles the longer
it is made. People see a compact solid instead.
"""

from dataclasses import replace

import numpy as np

from ...array_types import Mask
from ...batching.batch import Batch
from ...cues.mirrors import UNPAIRED
from .candidates import Candidates
from .judge import PRIOR_NAMES

RUNAWAY_DEPTH = 2.5  # in spreads; 99% of true orthographic views are under 2
SURVIVES_STRETCHING = np.isin(PRIOR_NAMES, ("planarity", "parallel"))
EXPECTED_ERROR = 0.5


def kept_compact(batch: Batch, best: Candidates) -> tuple[Candidates, Mask]:
    """Also says which were changed. Among stretches, V²/S³ of the inertia ellipsoid peaks at one spread."""
    depth = np.sqrt(batch.mean(best.z**2))
    runaway = (batch.perspective == 0) & (depth[:, 0] > RUNAWAY_DEPTH)
    return replace(
        best,
        z=np.where(runaway[:, None], best.z / depth, best.z),
        partners=np.where(runaway[:, None, None], UNPAIRED, best.partners),
        held=np.where(runaway[:, None], best.held * SURVIVES_STRETCHING, best.held),
        error=np.where(runaway, np.maximum(best.error, np.log(EXPECTED_ERROR)), best.error),
    ), runaway

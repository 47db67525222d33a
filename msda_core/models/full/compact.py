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
from .judge_features import PRIOR_NAMES

RUNAWAY_DEPTH = 2.5  # in spreads; 99% of true orthographic views are under 2
SURVIVES_STRETCHING = np.isin(PRIOR_NAMES, ("planarity", "parallel"))
RUNAWAY_ERROR = 0.5  # the least depth error to expect of such an answer, which is only a guess


def kept_compact(batch: Batch, best: Candidates) -> tuple[Candidates, Mask]:
    """Scales runaway depth to an RMS of one spread, and also says which answers were changed.

    Of all stretches in depth, that one gives the shape's inertia ellipsoid about its greatest V²/S³.
    """
    depth = np.sqrt(batch.mean(best.z**2))
    runaway = (best.camera[:, 0] == 0) & (depth[:, 0] > RUNAWAY_DEPTH)
    least_error = np.where(runaway, np.log(RUNAWAY_ERROR), -np.inf)
    return replace(
        best,
        z=np.where(runaway[:, None], best.z / depth, best.z),
        partners=np.where(runaway[:, None, None], UNPAIRED, best.partners),
        inliers=np.where(runaway[:, None], best.inliers * SURVIVES_STRETCHING, best.inliers),
        log_median_error=np.maximum(best.log_median_error, least_error),
        log_error_90=np.maximum(best.log_error_90, least_error + np.log(2)),
    ), runaway

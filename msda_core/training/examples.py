"""The drawings that a network is trained on."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..batching.limits import check_recoverable
from ..drawing import Drawing
from ..errors import DrawingError


def trainable(drawings: Iterable[Drawing], max_vertices: int) -> tuple[list[Drawing], list[str]]:
    """Those that can be learnt from, and why each of the others cannot."""
    kept, refusals = [], []
    for drawing in drawings:
        try:
            check_recoverable(drawing, max_vertices)
        except DrawingError as error:
            refusals.append(f"{drawing.id}: {error}")
        else:
            kept.append(drawing)
    return kept, refusals


def training_set_hash(examples: Iterable[Iterable[ArrayLike]]) -> dict[str, Any]:
    """Identifies the examples, each given as some arrays, without naming any file."""
    digest, count = hashlib.sha256(), 0
    for arrays in examples:
        count += 1
        for values in arrays:
            digest.update(np.asarray(values).tobytes())
    return {"count": count, "sha256": digest.hexdigest()}

"""The drawings that a network is trained on."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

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


def training_set_hash(drawings: Sequence[Drawing]) -> dict[str, Any]:
    """Identifies the examples without naming any file."""
    digest = hashlib.sha256()
    for drawing in drawings:
        for values in (drawing.vertices, drawing.edges, np.array(drawing.distance or 0.0)):
            digest.update(values.tobytes())
    return {"count": len(drawings), "sha256": digest.hexdigest()}

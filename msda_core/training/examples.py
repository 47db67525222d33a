"""The drawings that a network is trained on."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..batching.limits import checked_shape
from ..drawing import Drawing
from ..errors import DrawingError


def usable(drawings: Iterable[Drawing], max_vertices: int) -> tuple[list[Drawing], list[str]]:
    """Those that can be learnt from, and why each of the others cannot."""
    kept, refusals = [], []
    for drawing in drawings:
        try:
            checked_shape(drawing, max_vertices)
        except DrawingError as error:
            refusals.append(f"{drawing.id}: {error}")
        else:
            kept.append(drawing)
    return kept, refusals


def fingerprint(drawings: Sequence[Drawing]) -> dict[str, Any]:
    """Names the examples without naming any file."""
    digest = hashlib.sha256()
    for drawing in drawings:
        for values in (drawing.vertices, drawing.edges, np.array(drawing.distance or 0.0)):
            digest.update(values.tobytes())
    return {"count": len(drawings), "sha256": digest.hexdigest()}

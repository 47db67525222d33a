"""One pose for a drawing however it is turned or mirrored, so that its answer turns and mirrors with it."""

import numpy as np

from ..array_types import Floats, Mask
from ..geometry.vectors import dot, unit

TIE = 1e-9  # vertices whose ranks differ by less than this share are alike but for rounding


def standard_pose(xy: Floats, mask: Mask) -> Floats:
    """(B, 2, 2): the new axes, as rows. x points at the most remote vertex, and y to the heavier side."""
    counts = mask.sum(1)[:, None, None]
    offsets = (xy - xy.sum(1, keepdims=True) / counts) * mask[..., None]
    offsets /= np.sqrt((offsets**2).sum((1, 2), keepdims=True) / counts)
    squares = dot(offsets, offsets)
    gaps = squares[:, :, None] + squares[:, None] - 2 * offsets @ offsets.swapaxes(1, 2)
    remoteness = (np.sqrt(gaps.clip(0, None) + 1) * mask[:, None]).sum(2) * mask
    # In a drawing that is itself symmetric, the choice must not depend on the order of its vertices.
    tied = remoteness > (1 - TIE) * remoteness.max(1, keepdims=True)
    farthest = np.where(tied, offsets @ [1, np.sqrt(0.02)], -np.inf).argmax(1)
    across = unit(offsets[np.arange(len(xy)), farthest])
    up = across[:, ::-1] * [-1, 1]
    x, y = dot(offsets, across[:, None]), dot(offsets, up[:, None])
    heavier = (np.sin(y) * np.exp(np.sin(x) + squares / (1 + squares))).sum(1, keepdims=True)
    return np.stack([across, np.where(heavier < -TIE, -up, up)], axis=1)

"""Turns triangles and line segments into pixels. Pixel (0, 0) covers the square from (0, 0) to (1, 1)."""

import numpy as np
from numpy.typing import NDArray

from ..array_types import Floats, Indices
from .triangles import row_blocks
from .vectors import dot

# A fragment is one integer, its nearness above its triangle's number, so the largest one wins the sample.
TRIANGLE_BITS, NEARNESS_BITS = 20, 40
DIAGONAL = 1.42  # √2, rounded up: a line at 45° is this much thicker along a row of pixels


def _runs(counts: Indices) -> Indices:
    """0 to count - 1 for each count, end to end."""
    return np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)


def nearest_triangles(corners: Floats, height: int, width: int) -> Indices:
    """The triangle at each pixel's centre, or -1. `corners` (t, 3, 3) are x, y and nearness in [0, 1]."""
    corners = np.take_along_axis(corners, corners[:, :, 1].argsort(1)[..., None], axis=1)
    first, last = np.clip(np.ceil(corners[:, ::2, 1] - 0.5), 0, height).astype(np.int64).T
    triangle = np.arange(len(corners)).repeat(last - first)
    row = first[triangle] + _runs(last - first)
    top, middle, bottom = corners[triangle].transpose(1, 0, 2)

    def crossing(start: Floats, end: Floats) -> Floats:
        return start + ((row + 0.5 - start[:, 1]) / (end[:, 1] - start[:, 1]))[:, None] * (end - start)

    upper = (row + 0.5 < middle[:, 1])[:, None]
    one, other = (
        crossing(top, bottom),
        crossing(np.where(upper, top, middle), np.where(upper, middle, bottom)),
    )
    swapped = one[:, :1] > other[:, :1]
    left, right = np.where(swapped, other, one), np.where(swapped, one, other)
    start, stop = (np.clip(np.ceil(end[:, 0] - 0.5), 0, width).astype(np.int64) for end in (left, right))
    counts = stop - start
    slope = (right[:, 2] - left[:, 2]) / np.maximum(right[:, 0] - left[:, 0], 1e-12)
    nearness = np.clip(left[:, 2] + slope * (start + 0.5 - left[:, 0]), 0, 1)
    keys = ((nearness + 1) * 2**NEARNESS_BITS).astype(np.int64) << TRIANGLE_BITS | triangle + 1
    steps = (np.where(counts > 1, slope, 0) * 2**NEARNESS_BITS).astype(np.int64) << TRIANGLE_BITS

    winners = np.zeros(height * width, dtype=np.int64)
    for block in row_blocks(len(counts), int(counts.max(initial=0))):
        sizes = counts[block]
        along = _runs(sizes)
        places = (row[block] * width + start[block]).repeat(sizes) + along
        np.maximum.at(winners, places, keys[block].repeat(sizes) + steps[block].repeat(sizes) * along)
    return (winners & 2**TRIANGLE_BITS - 1).reshape(height, width) - 1


def line_coverage(segments: Floats, thickness: float, height: int, width: int) -> NDArray[np.float32]:
    """How much of each pixel the round-ended lines (k, 2, 2) cover, from 0 to 1."""
    coverage = np.zeros(height * width, dtype=np.float32)
    reach = thickness / 2 + 0.5
    band = np.arange(-np.ceil(DIAGONAL * reach), np.ceil(DIAGONAL * reach) + 1)
    for block in row_blocks(len(segments), max(height, width) * len(band)):
        # Walk along each line's longer axis, and take a band of pixels across it at every step.
        ends = segments[block]
        steep = np.abs(ends[:, 1] - ends[:, 0]).argmax(1) == 1
        ends = np.where(steep[:, None, None], ends[..., ::-1], ends)
        first = np.floor(ends[..., 0].min(1) - reach).astype(np.int64)
        counts = np.ceil(ends[..., 0].max(1) + reach).astype(np.int64) - first
        line = np.arange(len(ends)).repeat(counts)
        start, span = ends[line, 0], ends[line, 1] - ends[line, 0]
        major = (first[line] + _runs(counts))[:, None]
        u = major + 0.5 - start[:, :1]
        share = np.clip(u / np.where(span[:, :1] == 0, 1, span[:, :1]), 0, 1)
        minor = (np.floor(start[:, 1:] + share * span[:, 1:]) + band).astype(np.int64)
        v = minor + 0.5 - start[:, 1:]
        share = np.clip((u * span[:, :1] + v * span[:, 1:]) / (dot(span, span)[:, None] + 1e-12), 0, 1)
        cover = np.minimum(reach - np.hypot(u - share * span[:, :1], v - share * span[:, 1:]), 1)
        x, y = np.where(steep[line, None], minor, major), np.where(steep[line, None], major, minor)
        kept = (cover > 0) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
        np.maximum.at(coverage, (y * width + x)[kept], cover[kept].astype(np.float32))
    return coverage.reshape(height, width)

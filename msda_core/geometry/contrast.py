"""How clearly a picture shows each edge, and the lighting that shows them best.

No one lighting can do: under any, some faces that meet are equally bright.
"""

import math
from functools import cache

import numpy as np

from ..array_types import Floats, Grey, Indices
from .lighting import FIXED_LIGHTING, Lighting, srgb_levels, triangle_shades
from .projected_solid import ProjectedSolid
from .rendering import triangles_at
from .triangles import row_blocks
from .vectors import unit

STATIONS = np.linspace(0.2, 0.8, 5)  # along an edge, clear of the other faces at its ends
SIDESTEP = 1.5  # pixels, which is just past the diagonal of a pixel that the edge runs through
CLEAR_CONTRAST = 10  # grey levels; with this much at every edge, the light is moved no further
SHORTFALL_POWER = 4  # so that one lost edge counts for more than several weak ones
MAX_KEY_TURN = 30.0  # degrees, within which the key light stays above the object and in front of it
KEY_DIRECTIONS = 64  # about 7° apart; twice as many show no more edges
FALLOFFS = (0.0, 0.25, 0.5)  # only these can part a face from a parallel one behind it
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def edge_contrast(projected: ProjectedSolid, picture: Grey, line_width: float = 0) -> Indices:
    """For each whole edge, the range of grey levels across it, as the median of several places along it."""
    ends = projected.image[projected.solid.edges[projected.whole]]
    reach = SIDESTEP + line_width / 2
    greys = picture[_pixels_across(projected, ends, (-reach, 0, reach))]
    return np.median(np.ptp(greys, axis=2), axis=1).astype(np.int64)


def clearest_lighting(projected: ProjectedSolid) -> Lighting:
    """The least change from the fixed lighting that shows every edge clearly, or else comes nearest to it."""
    sides = triangles_at(projected, *_pixels_across(projected, projected.stretches, (-SIDESTEP, SIDESTEP)))
    lightings, shortfalls = _lightings(), []
    for block in row_blocks(len(lightings), sides.size + len(projected.solid.triangles)):
        greys = srgb_levels(triangle_shades(projected, lightings[block]))
        contrasts = np.median(np.abs(greys[:, sides[..., 0]] - greys[:, sides[..., 1]]), axis=2)
        shortfalls.append((np.maximum(CLEAR_CONTRAST - contrasts, 0) ** SHORTFALL_POWER).sum(1))
    return lightings[int(np.concatenate(shortfalls).argmin())]


@cache
def _lightings() -> list[Lighting]:
    """The least changed first. The key's directions spiral outward, as a sunflower's seeds do."""
    key, steps = FIXED_LIGHTING.key, np.arange(KEY_DIRECTIONS)[:, None]
    across = unit(np.cross(key, (0, 0, 1)))
    turn, around = math.radians(MAX_KEY_TURN) * np.sqrt(steps / steps.max()), steps * GOLDEN_ANGLE
    aside = np.cos(around) * across + np.sin(around) * np.cross(key, across)
    directions = np.cos(turn) * key + np.sin(turn) * aside
    return [Lighting(direction, falloff) for falloff in FALLOFFS for direction in directions]


def _pixels_across(
    projected: ProjectedSolid, segments: Floats, offsets: tuple[float, ...]
) -> tuple[Indices, Indices]:
    """Rows and columns (segments, stations, offsets), so many pixels to the side of each segment."""
    start, end = projected.pixels(segments).transpose(1, 0, 2)[:, :, None, None]
    sideways = unit((end - start)[..., ::-1] * (1, -1))
    places = start + STATIONS[:, None, None] * (end - start) + np.array(offsets)[:, None] * sideways
    last = projected.camera.width - 1, projected.camera.height - 1
    columns, rows = np.moveaxis(np.clip(places, 0, last).astype(np.int64), -1, 0)
    return rows, columns

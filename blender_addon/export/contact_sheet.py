"""One picture of a set's first objects, each with its name."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from msda_core.array_types import Grey
from msda_core.geometry.projected_solid import ProjectedSolid
from msda_core.geometry.rendering import render

MAX_TILES, COLUMNS = 48, 8
TILE, CAPTION, INK = 180, 18, 200

# Letters of 3 by 5 dots. Each octal digit is a row.
DOTS = (
    "75557 26227 71747 71317 55711 74717 74757 71122 75757 75717 25755 65656 34443 65556 74647 74644 "
    "34553 55755 72227 11152 55655 44447 57755 65555 25552 65644 25573 65655 34216 72222 55557 55552 "
    "55775 55255 55222 71247 00700 00007 00002 02720 61202"
)
GLYPHS = dict(zip("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-_.+?", DOTS.split(), strict=True))


def tile(projected: ProjectedSolid, name: str) -> Grey:
    """The view, cropped to the object."""
    image = projected.image / (projected.distance if projected.camera.perspective else 1)
    (x, y), half = (image.min(0) + image.max(0)) / 2, 0.56 * np.ptp(image, axis=0).max() or 1
    camera = replace(
        projected.camera, window=(x - half, x + half, y - half, y + half), width=TILE, height=TILE
    )
    picture = render(
        replace(projected, camera=camera), "edges" if len(projected.solid.triangles) else "lines", 1.2
    )
    caption = np.full((CAPTION, TILE), picture[0, 0], dtype=np.uint8)
    letters = name.upper()[-(TILE // 8 - 1) :]
    rows = np.array([[int(row) for row in GLYPHS.get(letter, GLYPHS["?"])] for letter in letters]).T
    dots = (rows[..., None] >> np.array([2, 1, 0, 3]) & 1).reshape(5, -1).repeat(2, 0).repeat(2, 1)
    left = (TILE - dots.shape[1]) // 2
    caption[:10, left : left + dots.shape[1]][dots > 0] = INK
    return np.concatenate([picture, caption])


def contact_sheet(tiles: Sequence[Grey]) -> Grey:
    columns = min(COLUMNS, math.ceil(math.sqrt(2 * len(tiles))), len(tiles))
    padded = [*tiles, *[np.full_like(tiles[0], tiles[0][0, 0])] * (-len(tiles) % columns)]
    return np.block([padded[start : start + columns] for start in range(0, len(padded), columns)])

"""Boxes and prisms."""

import math
from dataclasses import dataclass
from itertools import product
from random import Random

import numpy as np
from bmesh.types import BMesh

from msda_core.array_types import Floats
from msda_core.settings import setting

from ..meshes.conversion import refill
from .operation import BaseShape, seed_setting

# In the order of Blender's Add Cube, on which the paper's objects depend.
CUBE_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
CUBE_FACES = ((0, 1, 3, 2), (2, 3, 7, 6), (6, 7, 5, 4), (4, 5, 1, 0), (2, 6, 4, 0), (7, 3, 1, 5))

MAX_SLIP = 0.4  # of the step between corners: under half, so that they keep their order
PAIRED_SLIP = 0.55  # a mirrored corner takes the difference of two slips, which this brings back in range
OUTER_RADII, DENT_RADII = (0.75, 1.15), (0.25, 0.6)  # far enough apart that a dent is plainly concave
MIN_CHORD = 0.4  # dents scale with the chord between their neighbours, which a square has at the centre


@dataclass(frozen=True)
class Box(BaseShape):
    """A box. With the default sides it is Blender's cube."""

    name = "box"
    x: float = setting(2.0, "Side along x", 0.001, 1000)
    y: float = setting(2.0, "Side along y", 0.001, 1000)
    z: float = setting(2.0, "Side along z", 0.001, 1000)

    def edit(self, mesh: BMesh) -> None:
        refill(mesh, CUBE_CORNERS * [self.x, self.y, self.z] / 2, CUBE_FACES)


@dataclass(frozen=True)
class Prism(BaseShape):
    """A polygon of radius 1, drawn out along z."""

    name = "prism"
    sides: int = setting(6, "Corners of the profile", 3, 32)
    profile: str = setting("convex", "The polygon's kind", choices=("regular", "convex", "concave"))
    symmetric: bool = setting(True, "Give the profile a mirror line")
    height: float = setting(1.5, "Length along z", 0.01, 100)
    taper: float = setting(1.0, "Size of the top against the bottom", 0.05, 20)
    seed: int = seed_setting()

    def edit(self, mesh: BMesh) -> None:
        outline = regular_polygon(self.sides) if self.profile == "regular" else self._irregular_outline()
        count = self.sides
        points = np.concatenate(
            [level(outline, -self.height / 2), level(outline * self.taper, self.height / 2)]
        )
        walls = [[i, (i + 1) % count, (i + 1) % count + count, i + count] for i in range(count)]
        refill(mesh, points, [range(count - 1, -1, -1), range(count, 2 * count), *walls])

    def _irregular_outline(self) -> Floats:
        random, count = Random(self.seed), self.sides
        half_step = random.randrange(2)  # whether the mirror line meets a side or a corner
        partners = (-np.arange(count) - half_step) % count
        slips = np.array([random.uniform(-MAX_SLIP, MAX_SLIP) for _ in range(count)])
        radii = np.ones(count)
        if self.profile == "concave":
            radii = np.array([random.uniform(*OUTER_RADII) for _ in range(count)])
            for corner in random.sample(range(count), 1 + random.randrange(max(1, count // 4))):
                radii[corner] = random.uniform(*DENT_RADII) * max(MIN_CHORD, math.cos(math.tau / count))
        if self.symmetric:
            slips, radii = (slips - slips[partners]) * PAIRED_SLIP, np.minimum(radii, radii[partners])
        angles = (np.arange(count) + half_step / 2 + slips) * math.tau / count
        return np.stack([-np.sin(angles), np.cos(angles)], axis=1) * radii[:, None]


def regular_polygon(sides: int, turn: float = 0) -> Floats:
    """Of radius 1, anticlockwise from the y axis, turned by a share of one side: (sides, 2)."""
    angles = (np.arange(sides) + turn) * math.tau / sides
    return np.stack([-np.sin(angles), np.cos(angles)], axis=1)


def level(outline: Floats, z: float) -> Floats:
    return np.column_stack([outline, np.full(len(outline), z)])

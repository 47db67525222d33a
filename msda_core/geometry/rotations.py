"""Rotations as Blender's XYZ Euler angles, in degrees. Unlike mathutils, these keep double precision."""

import math
from random import Random

import numpy as np

from ..array_types import Floats

Euler = tuple[float, float, float]


def rotation_matrix(rotation: Euler) -> Floats:
    """(4, 4)"""
    (sx, cx), (sy, cy), (sz, cz) = ((math.sin(a), math.cos(a)) for a in map(math.radians, rotation))
    return np.array(
        [
            [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz, 0],
            [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz, 0],
            [-sy, sx * cy, cx * cy, 0],
            [0, 0, 0, 1],
        ]
    )


def euler_angles(matrix: Floats) -> Euler:
    cy = math.hypot(matrix[0, 0], matrix[1, 0])
    if cy > 1e-9:
        x, z = math.atan2(matrix[2, 1], matrix[2, 2]), math.atan2(matrix[1, 0], matrix[0, 0])
    else:
        x, z = math.atan2(-matrix[1, 2], matrix[1, 1]), 0
    x, y, z = (round(math.degrees(angle), 9) + 0.0 for angle in (x, math.atan2(-matrix[2, 0], cy), z))
    return x, y, z


def random_rotation(random: Random) -> Euler:
    """Uniform over all rotations."""
    return (
        random.uniform(-180, 180),
        math.degrees(math.asin(random.uniform(-1, 1))),
        random.uniform(-180, 180),
    )

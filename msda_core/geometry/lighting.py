"""How bright each face of a view is. Lights are placed in the view frame, and values are linear."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..array_types import Floats
from .projected_solid import ProjectedSolid
from .triangles import Planes
from .vectors import dot, lengths, unit

BACKGROUND, AMBIENT = 0.02, 0.09  # so that even an unlit face stands 46 grey levels above the background
# The key light comes from the upper left, as people assume, and a weak fill light parts the faces that it
# misses. With the ambient light they add up to under 1, so that no face is clipped to white.
KEY_DIRECTION, KEY_STRENGTH = (-0.45, 0.65, 0.61), 0.72
FILL_DIRECTION, FILL_STRENGTH = (0.8, -0.1, 0.59), 0.16


@dataclass(frozen=True, eq=False)
class Lighting:
    """`key` is the unit vector toward the key light.

    A facet whose centre lies d radii behind the nearest vertex gets exp(-`falloff` d) of both lights.
    """

    key: Floats
    falloff: float = 0.0


FIXED_LIGHTING = Lighting(unit(np.array(KEY_DIRECTION)))
_FILL = unit(np.array(FILL_DIRECTION))


def describe_lights() -> dict[str, Any]:
    lights = ((FIXED_LIGHTING.key, KEY_STRENGTH), (_FILL, FILL_STRENGTH))
    return {
        "model": "flat Lambertian, in the view frame",
        "ambient": AMBIENT,
        "lights": [{"direction": toward.tolist(), "strength": power} for toward, power in lights],
    }


def triangle_shades(projected: ProjectedSolid, lightings: Sequence[Lighting]) -> Floats:
    """(lightings, triangles + 1). The last is the background's, which triangle number -1 then picks."""
    solid, corners = projected.solid, projected.points[projected.solid.triangles]
    normals = unit(solid.facet_normals @ np.linalg.inv(projected.object_to_view[:3, :3]))
    # Both sides of a face are lit alike, as open and inside-out meshes need.
    planes = Planes.of(corners)
    eye_side = planes.normals[:, 2] * projected.distance - planes.offsets * projected.camera.perspective
    normals *= np.where(eye_side * dot(normals, planes.normals) < 0, -1, 1)[:, None]
    keys = np.array([lighting.key for lighting in lightings])
    lit = KEY_STRENGTH * np.maximum(keys @ normals.T, 0) + FILL_STRENGTH * np.maximum(normals @ _FILL, 0)
    lit *= np.exp(-np.outer([lighting.falloff for lighting in lightings], _facet_depths(projected)))
    return np.column_stack([AMBIENT + lit, np.full(len(lit), BACKGROUND)])


def _facet_depths(projected: ProjectedSolid) -> Floats:
    """For each triangle, how many radii its facet's centre lies behind the nearest vertex."""
    solid, z = projected.solid, projected.points[:, 2]
    areas = lengths(solid.area_vectors) + np.finfo(float).tiny
    moments = np.bincount(solid.facets, areas * (z.max() - z[solid.triangles].mean(1)))
    radius = solid.radius * np.linalg.norm(projected.object_to_view[:3, :3], 2)
    return moments[solid.facets] / np.bincount(solid.facets, areas)[solid.facets] / radius


def srgb_levels(linear: Any) -> Floats:
    """0 to 255. No value here is dark enough for the curve's straight foot."""
    return np.rint(255 * (1.055 * np.minimum(linear, 1) ** (1 / 2.4) - 0.055))

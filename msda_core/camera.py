"""The projection that made a drawing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .array_types import Floats
from .errors import DrawingError
from .parsing import as_json, as_numbers

PROJECTIONS = ("perspective", "orthographic")  # of the cameras in a scene. A drawing may be oblique too
OWN_FIELDS = {"perspective": ("distance", "centre"), "orthographic": (), "oblique": ("shear",)}


@dataclass(frozen=True)
class Camera:
    """How a drawing was projected onto the plane z = 0 of the view frame.

    Parameters
    ----------
    projection : {"perspective", "orthographic", "oblique"}
        The kind of projection.
    distance : float, optional
        The eye's z, in the drawing's units. A perspective camera needs it, and the others have none.
    centre : tuple of two float, default (0, 0)
        A perspective camera's principal point: the x and y of its eye.
    shear : tuple of two float, default (0, 0)
        For an oblique camera: the vertex (x, y) at depth z is the point (x + z·shear[0], y + z·shear[1], z).

    Examples
    --------
    >>> camera = msda_core.Camera("perspective", 10)
    >>> camera.points([[2, 0]], [5])
    array([[1., 0., 5.]])
    """

    projection: str
    distance: float | None = None
    centre: tuple[float, float] = (0.0, 0.0)
    shear: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        if self.projection not in OWN_FIELDS:
            raise DrawingError(f"the projection is one of {', '.join(OWN_FIELDS)}, not {self.projection!r}")
        for name in ("distance", "centre", "shear"):
            value, default = getattr(self, name), getattr(Camera, name)
            if value is default or np.array_equal(value, default):
                object.__setattr__(self, name, default)
            elif name in OWN_FIELDS[self.projection]:
                object.__setattr__(self, name, _checked(name, value))
            else:
                raise DrawingError(f"a camera that is {self.projection} has no {name!r}")
        if self.projection == "perspective" and self.distance is None:
            raise DrawingError("a perspective camera needs a 'distance'")

    def points(self, vertices: ArrayLike, z: ArrayLike) -> Floats:
        """The view-frame points (n, 3) that image `vertices` (n, 2) stand for at depths `z` (n,)."""
        depth, image = np.asarray(z, dtype=np.float64)[:, None], np.asarray(vertices)
        if self.distance is not None:
            nearness = depth / self.distance
            image = image * (1 - nearness) + (nearness * self.centre if any(self.centre) else 0)
        return np.concatenate([image + depth * self.shear if any(self.shear) else image, depth], axis=1)

    def image(self, points: Floats) -> Floats:
        """Where view-frame points (n, 3) are drawn: (n, 2)."""
        nearness = points[:, 2:] / (self.distance or np.inf)
        return (points[:, :2] - nearness * self.centre - points[:, 2:] * self.shear) / (1 - nearness)

    @classmethod
    def from_json(cls, record: Any) -> "Camera":
        if not isinstance(record, Mapping) or "projection" not in record:
            raise DrawingError(f"'camera' needs a 'projection': {', '.join(OWN_FIELDS)}")
        projection = str(record["projection"]).strip().lower()
        if projection == "oblique" and "shear" not in record:
            raise DrawingError("an oblique camera needs a 'shear'")
        return cls(
            projection, **{name: record[name] for name in OWN_FIELDS.get(projection, ()) if name in record}
        )

    def to_json(self) -> dict[str, Any]:
        record: dict[str, Any] = as_json({"projection": self.projection, "distance": self.distance})
        if any(self.centre):
            record["centre"] = list(self.centre)
        return record | ({"shear": list(self.shear)} if self.projection == "oblique" else {})


def _checked(name: str, value: Any) -> Any:
    numbers = as_numbers(value, f"the camera's {name}")
    if name == "distance":
        if numbers.ndim or numbers <= 0:
            raise DrawingError(f"the camera's distance must be above 0, not {value!r}")
        return float(numbers)
    if numbers.shape != (2,):
        raise DrawingError(f"the camera's {name} must be an x and a y, not {value!r}")
    return tuple(numbers.tolist())


ORTHOGRAPHIC = Camera("orthographic")

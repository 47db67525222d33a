"""The projection that made a drawing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .array_types import Floats
from .errors import DrawingError
from .parsing import as_json, as_numbers

PROJECTIONS = ("perspective", "orthographic")


@dataclass(frozen=True)
class Camera:
    """How a drawing was projected onto the plane z = 0 of the view frame.

    Parameters
    ----------
    projection : {"perspective", "orthographic"}
        The kind of projection.
    distance : float, optional
        The eye is at (0, 0, distance), in the drawing's units. A perspective camera needs it, and an
        orthographic one has none.

    Examples
    --------
    >>> camera = msda_core.Camera("perspective", 10)
    >>> camera.points([[2, 0]], [5])
    array([[1., 0., 5.]])
    """

    projection: str
    distance: float | None = None

    def __post_init__(self) -> None:
        if self.projection not in PROJECTIONS:
            raise DrawingError(f"the projection is 'perspective' or 'orthographic', not {self.projection!r}")
        if self.projection == "orthographic":
            if self.distance is not None:
                raise DrawingError("an orthographic camera has no 'distance'")
            return
        if self.distance is None:
            raise DrawingError("a perspective camera needs a 'distance'")
        distance = as_numbers(self.distance, "the camera's distance")
        if distance.ndim or distance <= 0:
            raise DrawingError(f"the camera's distance must be above 0, not {self.distance!r}")
        object.__setattr__(self, "distance", float(distance))

    def points(self, vertices: ArrayLike, z: ArrayLike) -> Floats:
        """The view-frame points (n, 3) that image `vertices` (n, 2) stand for at depths `z` (n,)."""
        depth = np.asarray(z, dtype=np.float64)[:, None]
        shrink = 1 if self.distance is None else 1 - depth / self.distance
        return np.concatenate([np.asarray(vertices) * shrink, depth], axis=1)

    @classmethod
    def from_json(cls, record: Any) -> "Camera":
        if not isinstance(record, Mapping) or "projection" not in record:
            raise DrawingError("'camera' needs a 'projection': 'perspective' or 'orthographic'")
        projection = str(record["projection"]).strip().lower()
        return cls(projection, record.get("distance") if projection == "perspective" else None)

    def to_json(self) -> dict[str, Any]:
        return as_json(vars(self))


ORTHOGRAPHIC = Camera("orthographic")

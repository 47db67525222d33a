"""A line drawing, and its JSON form."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .array_types import Floats, Indices
from .errors import DrawingError

FORMAT = "msda-drawing/1"
LARGEST_NUMBER = 1e100  # its square, and sums of such squares, stay finite


@dataclass(frozen=True, eq=False)
class Drawing:
    """Vertices (n, 2) in the plane z = 0, and the edges (m, 2) between them.

    `distance` is the eye's z, or None for an orthographic drawing. `details` holds every other JSON field
    (`object`, `view`, `truth`, `pixels`, ...). Models read neither it nor `id`.
    """

    vertices: Floats
    edges: Indices
    distance: float | None = None
    id: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "vertices", _pairs(self.vertices, "vertices"))
        object.__setattr__(self, "edges", _checked_edges(self.edges, len(self.vertices)))
        if self.distance is not None:
            distance = _numbers(self.distance, "the camera's distance")
            if distance.ndim or distance <= 0:
                raise DrawingError(f"the camera's distance must be above 0, not {self.distance!r}")
            object.__setattr__(self, "distance", float(distance))

    @property
    def projection(self) -> str:
        return "orthographic" if self.distance is None else "perspective"

    def points(self, z: ArrayLike) -> Floats:
        """The view-frame points (n, 3) that the vertices stand for at depths `z`."""
        depth = np.asarray(z, dtype=np.float64)[:, None]
        shrink = 1 if self.distance is None else 1 - depth / self.distance
        return np.concatenate([self.vertices * shrink, depth], axis=1)

    def true_z(self) -> Floats:
        """The stored true depth, for scoring and supervised training."""
        truth = self.details.get("truth")
        if not isinstance(truth, Mapping) or "z" not in truth:
            raise DrawingError("it has no true depth (truth.z)")
        z = _numbers(truth["z"], "truth.z")
        if z.shape != (len(self.vertices),):
            raise DrawingError(f"truth.z must hold {len(self.vertices)} numbers, one a vertex, not {z.size}")
        if self.distance is not None and (z >= self.distance).any():
            raise DrawingError(f"truth.z reaches the eye, at z = {self.distance:g}")
        return z

    @classmethod
    def from_json(cls, record: Any, distance: float | None = None) -> "Drawing":
        """`distance` serves a record that names no camera."""
        if not isinstance(record, Mapping):
            raise DrawingError("a drawing must be a JSON object with 'vertices' and 'edges'")
        details = dict(record)
        if (version := details.pop("format", FORMAT)) != FORMAT:
            raise DrawingError(f"its format is {version!r}, and this version reads {FORMAT!r}")
        for key in ("vertices", "edges"):
            if key not in details:
                raise DrawingError(f"it has no {key!r}")
        name = details.pop("id", None)
        return cls(
            vertices=details.pop("vertices"),
            edges=details.pop("edges"),
            distance=_eye_distance(details.pop("camera", None), details, distance),
            id=None if name is None else str(name),
            details=details,
        )

    def to_json(self) -> dict[str, Any]:
        camera: dict[str, Any] = {"projection": self.projection}
        if self.distance is not None:
            camera["distance"] = self.distance
        return {
            "format": FORMAT,
            "id": self.id,
            "camera": camera,
            "vertices": self.vertices.tolist(),
            "edges": self.edges.tolist(),
            **self.details,
        }


def _eye_distance(camera: Any, details: Mapping[str, Any], default: float | None) -> Any:
    if camera is None:
        # A misspelt key would silently turn a perspective drawing into an orthographic one.
        if stray := [key for key in details if key.strip().lower() in ("camera", "projection", "distance")]:
            raise DrawingError(f'{stray[0]!r} is unknown: write "camera": {{"projection", "distance"}}')
        return default
    if not isinstance(camera, Mapping) or "projection" not in camera:
        raise DrawingError("'camera' needs a 'projection': 'perspective' or 'orthographic'")
    projection = str(camera["projection"]).strip().lower()
    if projection == "orthographic":
        return None
    if projection != "perspective":
        raise DrawingError(f"the projection is 'perspective' or 'orthographic', not {projection!r}")
    if camera.get("distance") is None:
        raise DrawingError("a perspective camera needs a 'distance'")
    return camera["distance"]


def _numbers(values: Any, name: str) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError:
        raise DrawingError(f"{name} must have rows of one length") from None
    if array.dtype.kind not in "iuf":
        raise DrawingError(f"{name} must hold numbers only")
    array = array.astype(np.float64)
    usable = np.abs(array) <= LARGEST_NUMBER
    if not usable.all():
        place = f"[{np.argwhere(~usable)[0, 0]}]" if array.ndim else ""
        raise DrawingError(f"{name}{place} holds {array[~usable][0]}, which is no usable number")
    return array


def _pairs(values: Any, name: str) -> Floats:
    array = _numbers(values, name)
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise DrawingError(f"{name} must be a list of pairs, not of shape {array.shape}")
    return array


def _checked_edges(values: Any, vertex_count: int) -> Indices:
    ends = _pairs(values, "edges")
    unknown = (ends < 0) | (ends >= vertex_count) | (ends != np.floor(ends))
    if unknown.any():
        raise DrawingError(
            f"edges[{np.argwhere(unknown)[0, 0]}] names vertex {ends[unknown][0]:g}, "
            f"but the vertices are 0 to {vertex_count - 1}"
        )
    edges = ends.astype(np.int64)
    loops = edges[:, 0] == edges[:, 1]
    if loops.any():
        raise DrawingError(f"edges[{loops.argmax()}] joins vertex {edges[loops][0, 0]} to itself")
    return edges

"""A solid as one camera sees it, with hidden lines removed, and the drawing that this gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..array_types import Floats, Indices, Mask
from ..drawing import Drawing
from .scene_camera import SceneCamera
from .solid import Solid


@dataclass(frozen=True, eq=False)
class ProjectedSolid:
    """One view of a solid. Arrays run over all of its vertices (n) or drawn edges (m), seen or not.

    `points` (n, 3) are in the view frame, and `image` (n, 2) in its plane z = 0. A `whole` edge is seen from
    end to end. Each visible stretch of any edge has a row in `stretch_edges` (k,), in `stretch_shares`
    (k, 2), which says from where to where along the edge it runs, and in `stretches` (k, 2, 2), its image.
    """

    solid: Solid
    camera: SceneCamera
    object_to_view: Floats
    distance: float
    points: Floats
    image: Floats
    visible: Mask
    whole: Mask
    stretch_edges: Indices
    stretch_shares: Floats
    stretches: Floats
    in_frame: bool

    def pixels(self, image: Floats) -> Floats:
        """Image points (..., 2) in pixels from the top left. The first pixel's centre is (0.5, 0.5)."""
        scale = self.distance if self.camera.perspective else 1
        left, right, bottom, top = (scale * side for side in self.camera.window)
        return (image - (left, top)) * (
            self.camera.width / (right - left),
            self.camera.height / (bottom - top),
        )


def drawing_of(
    projected: ProjectedSolid, id: str | None = None, details: Mapping[str, Any] | None = None
) -> Drawing:
    """The visible vertices and wholly visible edges. `truth.vertex_ids` index `projected.solid.vertices`."""
    ids = projected.visible.nonzero()[0]
    places = projected.visible.cumsum() - 1
    partial = ~projected.whole[projected.stretch_edges]
    segments: dict[int, list[Any]] = {}
    for edge, ends in zip(
        projected.stretch_edges[partial].tolist(), projected.stretches[partial].tolist(), strict=True
    ):
        segments.setdefault(edge, []).append(ends)
    partial_ids = projected.solid.edges[list(segments)]
    partial_ends = np.where(projected.visible, places, -1)[partial_ids].tolist()
    return Drawing(
        vertices=projected.image[ids],
        edges=places[projected.solid.edges[projected.whole]],
        distance=projected.distance if projected.camera.perspective else None,
        id=id,
        details={
            **(details or {}),
            "partial_edges": [
                {"ends": [None if end < 0 else end for end in ends], "segments": stretches}
                for ends, stretches in zip(partial_ends, segments.values(), strict=True)
            ],
            "truth": {
                "z": projected.points[ids, 2].tolist(),
                "vertex_ids": ids.tolist(),
                "partial_edge_ids": partial_ids.tolist(),
                "object_to_view": projected.object_to_view.tolist(),
            },
        },
    )

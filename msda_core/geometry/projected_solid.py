"""A solid as one camera sees it, with hidden lines removed, and the drawing that this gives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..array_types import Floats, Indices, Mask
from ..camera import ORTHOGRAPHIC, Camera
from ..drawing import Drawing, PartialEdge
from ..truth import Truth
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


def drawing_of(projected: ProjectedSolid, **labels: Any) -> Drawing:
    """Its visible vertices and edges, with their truth. `labels` are further arguments of `Drawing`."""
    ids = projected.visible.nonzero()[0]
    places = np.where(projected.visible, projected.visible.cumsum() - 1, -1)
    partial_edges, partial = [], ~projected.whole[projected.stretch_edges]
    owners, stretches = projected.stretch_edges[partial], projected.stretches[partial]
    partial_ids = projected.solid.edges[edges := list(dict.fromkeys(owners.tolist()))]
    for edge, ends in zip(edges, places[partial_ids].tolist(), strict=True):
        first, second = (None if end < 0 else end for end in ends)
        partial_edges.append(PartialEdge((first, second), stretches[owners == edge]))
    return Drawing(
        projected.image[ids],
        places[projected.solid.edges[projected.whole]],
        camera=Camera("perspective", projected.distance) if projected.camera.perspective else ORTHOGRAPHIC,
        partial_edges=partial_edges,
        truth=Truth(projected.points[ids, 2], ids, partial_ids, projected.object_to_view),
        **labels,
    )

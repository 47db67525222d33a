"""A sight as a drawing."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from msda_core.formats.drawing import Drawing

from .visibility import Sight


def drawing_of(sight: Sight, id: str | None = None, details: Mapping[str, Any] | None = None) -> Drawing:
    """The visible vertices and wholly visible edges. `truth.vertex_ids` index `sight.solid.vertices`."""
    ids = sight.visible.nonzero()[0]
    places = sight.visible.cumsum() - 1
    partial = ~sight.whole[sight.stretch_edges]
    segments: dict[int, list[Any]] = {}
    for edge, ends in zip(
        sight.stretch_edges[partial].tolist(), sight.stretches[partial].tolist(), strict=True
    ):
        segments.setdefault(edge, []).append(ends)
    partial_ids = sight.solid.edges[list(segments)]
    partial_ends = np.where(sight.visible, places, -1)[partial_ids].tolist()
    return Drawing(
        vertices=sight.image[ids],
        edges=places[sight.solid.edges[sight.whole]],
        distance=sight.distance if sight.camera.perspective else None,
        id=id,
        details={
            **(details or {}),
            "partial_edges": [
                {"ends": [None if end < 0 else end for end in ends], "segments": stretches}
                for ends, stretches in zip(partial_ends, segments.values(), strict=True)
            ],
            "truth": {
                "z": sight.points[ids, 2].tolist(),
                "vertex_ids": ids.tolist(),
                "partial_edge_ids": partial_ids.tolist(),
                "object_to_view": sight.object_to_view.tolist(),
            },
        },
    )

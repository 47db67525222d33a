"""Adds to a drawing's truth what its export knows of the whole object: mirror planes and hidden vertices."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..drawing import Drawing
from ..errors import MsdaError
from .export_folder import stream_objects


class WholeObjects:
    """Takes drawings in the order of their file. The objects have that order too, so it holds just one."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._records = folder, stream_objects(folder)
        self._current: Mapping[str, Any] | None = {}

    def completed(self, drawing: Drawing) -> Drawing:
        truth = drawing.truth
        if (
            drawing.object is None
            or truth is None
            or truth.vertex_ids is None
            or truth.object_to_view is None
        ):
            return drawing
        while self._current is not None and self._current.get("id") != drawing.object:
            self._current = next(self._records, None)
        if self._current is None:
            return drawing
        try:
            matrix, record = truth.object_to_view, self._current
            hidden = np.delete(np.array(record["vertices"], dtype=float), truth.vertex_ids, 0)
            hidden = hidden @ matrix[:3, :3].T + matrix[:3, 3]
            edges = np.array(record["edges"], dtype=np.int64).reshape(-1, 2)
            # With its offset negated, a plane transforms by the inverse of the points' matrix.
            planes = np.array(record["symmetry_planes"], dtype=float).reshape(-1, 4) * [1, 1, 1, -1]
            planes = planes @ np.linalg.inv(matrix) * [1, 1, 1, -1]
            planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise MsdaError(
                f"{self._folder}: drawing {drawing.id} does not fit its object ({error})"
            ) from None
        return replace(
            drawing, truth=replace(truth, mirror_planes=planes, hidden_vertices=hidden, mesh_edges=edges)
        )

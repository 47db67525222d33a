"""What is known of the solid behind a drawing. No model is given it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from .array_types import Floats, Indices
from .errors import DrawingError
from .parsing import FieldParser, as_indices, as_json, as_rows, parse_fields

_PARSERS: dict[str, FieldParser] = {
    "vertex_ids": as_indices,
    "partial_edge_ids": partial(as_indices, row=(2,)),
    "object_to_view": partial(as_rows, row=(4,)),
    "mirror_planes": partial(as_rows, row=(4,)),
    "hidden_vertices": partial(as_rows, row=(3,)),
    "mesh_edges": partial(as_indices, row=(2,)),
}


@dataclass(frozen=True, eq=False)
class Truth:
    """The true shape of a drawing of n vertices, for scoring and for supervised training.

    Parameters
    ----------
    z : array_like of shape (n,)
        Each vertex's true depth in the view frame.
    vertex_ids : ndarray of shape (n,), optional
        Each vertex's index in the object's mesh, which is the same in all of its views.
    partial_edge_ids : ndarray of shape (k, 2), optional
        The two mesh vertices of each partly hidden edge.
    object_to_view : ndarray of shape (4, 4), optional
        The matrix from the object's own frame to the view frame.
    mirror_planes : ndarray of shape (p, 4), optional
        The whole object's mirror planes in the view frame, each (nx, ny, nz, offset) with n · p = offset.
    hidden_vertices : ndarray of shape (h, 3), optional
        The object's vertices that the drawing does not show, in the view frame and the mesh's order.
    mesh_edges : ndarray of shape (e, 2), optional
        All of the object's edges, between vertices of its mesh. `read_drawings` takes these, the hidden
        vertices and the mirror planes from an export folder's objects.
    extra : mapping, optional
        Any other fields of the JSON record, which are kept as they are.

    Examples
    --------
    >>> truth = msda_core.Truth(z=[0.3, -0.1, -0.2])
    >>> msda_core.Drawing([[0, 0], [1, 0], [0, 1]], [[0, 1], [0, 2]], truth=truth).true_z()
    array([ 0.3, -0.1, -0.2])
    """

    z: Floats
    vertex_ids: Indices | None = None
    partial_edge_ids: Indices | None = None
    object_to_view: Floats | None = None
    mirror_planes: Floats | None = None
    hidden_vertices: Floats | None = None
    mesh_edges: Indices | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "z", as_rows(self.z, "truth.z"))

    @classmethod
    def from_json(cls, record: Any) -> "Truth":
        if not isinstance(record, Mapping) or "z" not in record:
            raise DrawingError("it has no true depth (truth.z)")
        values, rest, _ = parse_fields(record, _PARSERS)
        return cls(rest.pop("z"), **values, extra=rest)

    def to_json(self) -> dict[str, Any]:
        return as_json({name: getattr(self, name) for name in ("z", *_PARSERS)}) | dict(self.extra)

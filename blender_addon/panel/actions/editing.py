"""One operation on any mesh, about the 3D cursor."""

from typing import Any

import bmesh

from msda_core.errors import MsdaError

from ...meshes.conversion import check_size, scratch_bmesh
from ...shapes.operation import Operation
from ...shapes.symmetry_edits import Mirror
from .recovering import follow


def edit(context: Any, item: Any, operation: Operation) -> None:
    """Along the object's own axes. It is tried on a copy first, so a refusal changes nothing."""
    mesh = item.data
    if mesh.shape_keys:
        raise MsdaError(f"the mesh of {item.name} has shape keys, which the edit would spoil")
    pivot = tuple(item.matrix_world.inverted_safe() @ context.scene.cursor.location)
    if mesh.is_editmode:
        check_size(len(bmesh.from_edit_mesh(mesh).verts))
        item.update_from_editmode()
    check_size(len(mesh.vertices))
    with scratch_bmesh() as copy:
        copy.from_mesh(mesh)
        _apply(operation, copy, pivot)
        if not copy.verts:
            raise MsdaError("nothing would be left: move the 3D cursor into the mesh, or keep the other half")
        if mesh.is_editmode:
            _apply(operation, bmesh.from_edit_mesh(mesh), pivot)
            bmesh.update_edit_mesh(mesh)
        else:
            copy.to_mesh(mesh)
            mesh.update()
    context.view_layer.update()
    follow(context, item)


def _apply(operation: Operation, mesh: Any, pivot: tuple[float, ...]) -> None:
    operation.apply(mesh, pivot)
    if isinstance(operation, Mirror):  # it leaves the copy inside out
        bmesh.ops.recalc_face_normals(mesh, faces=list(mesh.faces))
    mesh.normal_update()

"""Reads a user's mesh files through Blender's importers, and leaves nothing of them in the scene."""

import codecs
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bmesh
import bpy
import numpy as np
from bmesh.types import BMesh

from msda_core.errors import MsdaError
from msda_core.geometry.solid import Solid

from ..meshes.conversion import (
    MAX_MESH_VERTICES,
    check_size,
    coordinates,
    move_vertices,
    scratch_bmesh,
    solid_from_bmesh,
)
from ..meshes.rounding import rounding_of
from ..presets.schema import plain_name

IMPORTERS = {
    ".obj": "wm.obj_import",
    ".stl": "wm.stl_import",
    ".ply": "wm.ply_import",
    ".glb": "import_scene.gltf",
}
MAX_BYTES = 100 << 20
WELD = 1e-5  # of the mesh's size
MAX_COPIES = 6  # of a vertex, on average, that welding can remove: a triangle mesh has six faces at each
DATA_KINDS = (
    "objects",
    "meshes",
    "curves",
    "materials",
    "images",
    "collections",
    "cameras",
    "lights",
    "armatures",
    "actions",
)


def mesh_ids(paths: Sequence[Path]) -> list[str]:
    """Each file's name without its ending. Namesakes keep the ending, and then get a number."""
    stems = Counter(plain_name(path.stem).casefold() for path in paths)
    ids: dict[str, str] = {}
    for path in paths:
        base = name = plain_name(path.stem if stems[plain_name(path.stem).casefold()] == 1 else path.name)
        number = 1
        while name.casefold() in ids:
            number += 1
            name = f"{base}-{number}"
        ids[name.casefold()] = name
    return list(ids.values())


def read_mesh(path: Path) -> Solid:
    """All that the file holds, as one welded mesh without seams, centred on the origin."""
    if path.suffix.lower() not in IMPORTERS:
        raise MsdaError(f"a mesh file must end in {', '.join(IMPORTERS)}")
    if path.stat().st_size > MAX_BYTES:
        raise MsdaError(f"the file is over the limit of {MAX_BYTES >> 20} MB")
    with scratch_bmesh() as mesh:
        with _imported(path) as objects:
            count = sum(len(part.data.vertices) for part in objects)
            if count > MAX_COPIES * MAX_MESH_VERTICES:
                check_size(count)
            rounding = _gather(objects, mesh)
        points = coordinates(mesh)
        if not mesh.edges or not np.isfinite(points).all() or not np.ptp(points, axis=0).any():
            raise MsdaError("Blender finds no usable mesh in it (a text file must be saved as UTF-8)")
        size = float(np.ptp(points, axis=0).max())
        move_vertices(mesh, (points - (points.min(0) + points.max(0)) / 2) / size)
        bmesh.ops.remove_doubles(mesh, verts=list(mesh.verts), dist=WELD)
        check_size(len(mesh.verts))
        bmesh.ops.dissolve_degenerate(mesh, edges=list(mesh.edges), dist=WELD)
        bmesh.ops.recalc_face_normals(mesh, faces=list(mesh.faces))
        return solid_from_bmesh(mesh, rounding=rounding / size)


def _gather(objects: Sequence[Any], mesh: BMesh) -> float:
    """Adds the objects to `mesh`, each in its place. Returns how far rounding can have moved a vertex."""
    rounding = 0.0
    for part in objects:
        start, placing = len(mesh.verts), part.matrix_world.copy()
        mesh.from_mesh(part.data)
        added = list(mesh.verts)[start:]
        stored = np.array([vertex.co[:] for vertex in added])
        rounding = max(rounding, rounding_of(stored) * max(map(abs, placing.to_scale())))
        # Single precision would round a part again if it were moved far from the origin.
        placing.translation -= objects[0].matrix_world.translation
        bmesh.ops.transform(mesh, matrix=placing, verts=added)
    return rounding


@contextmanager
def _imported(path: Path) -> Iterator[list[Any]]:
    def data_blocks() -> set[Any]:
        return {block for kind in DATA_KINDS for block in getattr(bpy.data, kind)}

    layer: Any = bpy.context.view_layer
    before, active = data_blocks(), layer.objects.active
    selected = [part for part in layer.objects if part is not None and part.select_get()]
    group, name = IMPORTERS[path.suffix.lower()].split(".")
    try:
        try:
            # A copy, because Blender drops a first line that starts with a BOM, and would load textures.
            with _quiet(), TemporaryDirectory() as scratch:
                copy = Path(scratch, "mesh" + path.suffix.lower())
                copy.write_bytes(path.read_bytes().removeprefix(codecs.BOM_UTF8))
                getattr(getattr(bpy.ops, group), name)(filepath=str(copy))
        except (RuntimeError, AttributeError) as error:
            raise MsdaError(f"Blender cannot import it: {str(error).strip().splitlines()[-1]}") from None
        layer.update()
        yield [part for part in bpy.data.objects if part not in before and part.type == "MESH"]
    finally:
        bpy.data.batch_remove(list(data_blocks() - before))
        layer.objects.active = active
        for part in selected:
            part.select_set(True)


@contextmanager
def _quiet() -> Iterator[None]:
    """The importers log to standard output, which is kept for results."""
    sys.stdout.flush()
    saved = os.dup(1)
    try:
        with Path(os.devnull).open("wb") as sink:
            os.dup2(sink.fileno(), 1)
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)

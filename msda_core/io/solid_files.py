"""A solid as OBJ, STL or GLB. As with Blender's exporters, OBJ and GLB have y up, and STL has z up."""

import json
import struct
from collections.abc import Callable

import numpy as np

from msda_core.array_types import Floats
from msda_core.geometry.solid import Solid
from msda_core.geometry.vectors import unit

from .meshes import PolygonMesh, obj_text


def _y_up(vectors: Floats) -> Floats:
    return vectors[..., [0, 2, 1]] * [1, 1, -1] + 0.0


def solid_obj(solid: Solid) -> bytes:
    return obj_text(
        PolygonMesh(None, _y_up(solid.vertices).tolist(), solid.edges.tolist(), solid.faces)
    ).encode()


def solid_stl(solid: Solid) -> bytes:
    records = np.zeros(
        len(solid.triangles), dtype=[("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("_", "<u2")]
    )
    records["normal"], records["corners"] = unit(solid.area_vectors), solid.vertices[solid.triangles]
    return bytes(80) + struct.pack("<I", len(records)) + records.tobytes()


def solid_glb(solid: Solid) -> bytes:
    """Positions alone: a viewer then shades each triangle flat, as glTF prescribes."""
    points = _y_up(solid.vertices).astype("<f4")
    indices, mode = (solid.triangles, 4) if len(solid.triangles) else (solid.edges, 1)
    binary = points.tobytes() + indices.astype("<u4").tobytes()
    bounds = {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
    layout = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": mode}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5125, "count": indices.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": points.nbytes, "target": 34962},
            {"buffer": 0, "byteOffset": points.nbytes, "byteLength": 4 * indices.size, "target": 34963},
        ],
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(layout).encode()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


MESH_FORMATS: dict[str, Callable[[Solid], bytes]] = {"obj": solid_obj, "stl": solid_stl, "glb": solid_glb}

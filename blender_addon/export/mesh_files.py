"""A solid as OBJ, STL or GLB. As with Blender's exporters, OBJ and GLB have y up, and STL has z up."""

import json
import struct
from collections.abc import Callable

import numpy as np

from msda_core.array_types import Floats
from msda_core.geometry.solid import Solid
from msda_core.geometry.vectors import unit


def _y_up(vectors: Floats) -> Floats:
    return vectors[..., [0, 2, 1]] * [1, 1, -1] + 0.0


def obj(solid: Solid) -> bytes:
    lines = [f"v {x:.9g} {y:.9g} {z:.9g}" for x, y, z in _y_up(solid.vertices).tolist()]
    lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in solid.faces]
    on_faces = set(map(frozenset, solid.sides.tolist()))
    lines += [f"l {a + 1} {b + 1}" for a, b in solid.edges.tolist() if frozenset((a, b)) not in on_faces]
    return ("\n".join(lines) + "\n").encode()


def stl(solid: Solid) -> bytes:
    records = np.zeros(
        len(solid.triangles), dtype=[("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("_", "<u2")]
    )
    records["normal"], records["corners"] = unit(solid.area_vectors), solid.vertices[solid.triangles]
    return bytes(80) + struct.pack("<I", len(records)) + records.tobytes()


def glb(solid: Solid) -> bytes:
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


MESH_FORMATS: dict[str, Callable[[Solid], bytes]] = {"obj": obj, "stl": stl, "glb": glb}

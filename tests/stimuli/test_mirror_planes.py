import struct
from pathlib import Path

import bmesh
import bpy
import numpy as np
import pytest

from blender_addon.meshes.conversion import scratch_bmesh, solid_from_stored
from blender_addon.meshes.symmetry import find_mirrors
from blender_addon.sets.own_meshes import read_mesh
from blender_addon.shapes.prisms import Box, Prism
from blender_addon.shapes.recipes import build_solid
from msda_core.geometry.rotations import rotation_matrix
from msda_core.geometry.validity import has_planar_faces
from msda_core.io.solid_files import solid_glb

CUBE = build_solid([Box()])
TURN = rotation_matrix((35, 15, 70))[:3, :3]
# The solid's scale, its distance from the origin, and the format of the file's numbers.
STORED = [(0.01, 0, ".6f"), (0.001, 0, ".6f"), (1, 5000, ".6f"), (1, 0, ".4f"), (1, 20, "g"), (1, 30, "e")]


@pytest.fixture(params=["file", "scene"])
def stored(request, scene, tmp_path):
    """Writes a mesh to a file, and reads it as --mesh does, or as the panel does after an import."""

    def read(points, faces, digits):
        rows = [[format(value, digits) for value in point] for point in points]
        if request.param == "scene":
            mesh = bpy.data.meshes.new("imported")
            mesh.from_pydata(np.array(rows, dtype=float).tolist(), [], faces)
            with scratch_bmesh() as copy:
                copy.from_mesh(mesh)
                return solid_from_stored(copy)
        lines = [["v", *row] for row in rows] + [["f", *(str(i + 1) for i in face)] for face in faces]
        (tmp_path / "mesh.obj").write_text("".join(" ".join(line) + "\n" for line in lines))
        return read_mesh(tmp_path / "mesh.obj")

    return read


@pytest.mark.parametrize(("scale", "offset", "digits"), STORED)
@pytest.mark.parametrize(("solid", "planes"), [(CUBE, 9), (build_solid([Prism(7, "regular")]), 8)])
def test_rounding_loses_no_plane_and_adds_no_edge(stored, solid, planes, scale, offset, digits):
    read = stored(solid.vertices @ TURN * scale + offset, solid.triangles.tolist(), digits)
    assert (len(find_mirrors(read)), len(read.edges)) == (planes, len(solid.edges))
    assert has_planar_faces(read)


@pytest.mark.parametrize(("scale", "offset", "digits"), STORED)
def test_a_cube_with_one_corner_moved_by_a_hundredth_has_none(stored, scale, offset, digits):
    points = CUBE.vertices.copy()
    points[0] += (0.003, 0.01, 0.018)
    assert not find_mirrors(stored(points @ TURN * scale + offset, CUBE.faces, digits))


@pytest.mark.parametrize(
    ("sides", "planes"), [((1, 1, 1.0001), 5), ((1, 1.0001, 1.0002), 3), ((0.01, 0.01, 0.0101), 5)]
)
def test_typed_numbers_are_taken_as_exact(stored, sides, planes):
    assert len(find_mirrors(stored(CUBE.vertices * sides, CUBE.faces, ".6f"))) == planes


def test_suzanne_has_her_plane_despite_her_doubled_vertices():
    with scratch_bmesh() as mesh:
        bmesh.ops.create_monkey(mesh)
        (mirror,) = find_mirrors(solid := solid_from_stored(mesh))
    assert mirror.plane == pytest.approx([1, 0, 0, 0], abs=1e-6)
    assert solid.vertices[mirror.partners] == pytest.approx(solid.vertices * [-1, 1, 1], abs=1e-6)


def test_a_two_centimetre_cube_and_its_twin(export):
    cube, twin = export("--mesh", Path(__file__).with_name("cube_2cm.obj"), "--foils", 1).objects
    assert len(cube["symmetry_planes"]) == 9
    assert twin["symmetry_planes"]


def test_a_cube_that_a_glb_places_far_away(tmp_path):
    data = solid_glb(CUBE.with_vertices(CUBE.vertices @ TURN))
    end = 20 + int.from_bytes(data[12:16], "little")
    layout = data[20:end].replace(b'{"mesh": 0}', b'{"mesh": 0, "translation": [4e5, 5e6, 700.0]}')
    layout += b" " * (-len(layout) % 4)
    rest = struct.pack("<I4s", len(layout), b"JSON") + layout + data[end:]
    (tmp_path / "far.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(rest)) + rest)
    assert len(find_mirrors(read_mesh(tmp_path / "far.glb"))) == 9

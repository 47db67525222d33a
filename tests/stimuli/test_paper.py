import bpy
import numpy as np
import pytest

from blender_addon.presets.files import load_preset
from blender_addon.sets.building import build_stimulus
from blender_addon.shapes.prisms import Box
from blender_addon.shapes.recipes import build_solid
from blender_addon.shapes.symmetry_edits import Randomize
from blender_addon.viewing.views import fixed_poses
from msda_core.io.authors_pickles import as_array, load_arrays_only
from msda_core.io.paper_form import paper_form
from msda_core.io.reading import read_drawings

PAPER = load_preset("paper")
SIZES = {
    (18, 32, 16): "B1-Obj1 B1-Obj2 B1-Obj3 B3-Obj2 B6-Obj1 B6-Obj2",
    (21, 42, 24): "B2-Obj1",
    (15, 29, 16): "B2-Obj2 B7-Obj3",
    (22, 40, 20): "B2-Obj3 B3-Obj1 B7-Obj2",
    (36, 64, 32): "B4-Obj1 B4-Obj2 B7-Obj1",
    (18, 38, 24): "B5-Obj1",
    (24, 45, 26): "B5-Obj2",
}


@pytest.mark.parametrize("index", range(17))
def test_the_authors_vertices_are_ours(shared, index):
    stimulus = build_stimulus(PAPER, 0, index)
    published = as_array(load_arrays_only(shared / "data" / "authors" / f"{stimulus.id}.pickle")[0][0]).T
    ours = stimulus.solid.vertices @ fixed_poses(PAPER.views)[0].to_world[:3, :3].T
    assert np.linalg.norm(published[:, None] - ours, axis=2).min(1).max() < 1e-4


def test_the_paper_export(export):
    result = export("--preset", "paper", "--paper-form", "--seed", 5)
    sizes = {o["id"]: tuple(len(o[key]) for key in ("vertices", "edges", "faces")) for o in result.objects}
    assert sizes == {name: size for size, names in SIZES.items() for name in names.split()}
    assert all(len(o["symmetry_planes"]) == 2 and o["block"] == o["id"][1] for o in result.objects)
    drawings = read_drawings(result.folder)
    assert len(drawings) == 153
    assert drawings[1].id == "B1-Obj1/Y18"
    assert drawings[1].distance == pytest.approx(11.26, abs=0.005)
    assert (result.folder / "paper_form.txt").read_text() == "".join(map(paper_form, drawings))
    position = np.array(result.manifest["camera"]["camera_to_world"])[:3, 3]
    assert position == pytest.approx([7.481, -6.508, 5.344], abs=1e-4)


def test_randomize_is_blenders_own():
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.vertex_random(offset=0.4, uniform=0.3, seed=77)
    bpy.ops.object.mode_set(mode="OBJECT")
    expected = np.array([vertex.co for vertex in cube.data.vertices])
    bpy.data.meshes.remove(cube.data)
    ours = build_solid([Box(), Randomize(offset=0.4, uniform=0.3, seed=77)], raw=True)
    assert ours.vertices == pytest.approx(expected, abs=1e-6)


def test_cuboids_have_the_papers_sda(export):
    result = export("--preset", "cuboids", "--count", 100)
    assert len(result.drawings) == 100
    assert np.median([item["sda"] for item in result.objects]) == pytest.approx(0.03, abs=0.005)

import bpy
import numpy as np

from blender_addon.sets import own_meshes
from blender_addon.shapes.prisms import Box, Prism
from blender_addon.shapes.recipes import build_solid
from msda_core.io.solid_files import solid_obj

CUBE = solid_obj(build_solid([Box()]))


def sizes(item):
    return len(item["vertices"]), len(item["edges"])


def test_saved_meshes_come_back_as_the_same_solids(export):
    made = export("--preset", "machined", "--count", 3, "--save-meshes", "obj", "stl", "glb", out="made")
    before = set(bpy.data.objects), set(bpy.data.meshes), bpy.context.object, bpy.context.selected_objects
    for ending in ("obj", "stl", "glb"):
        read = export("--mesh", *sorted(made.folder.glob(f"meshes/*.{ending}")), out=ending)
        for original, copy in zip(made.objects, read.objects, strict=True):
            assert (copy["id"], sizes(copy), copy["fault"]) == (original["id"], sizes(original), None)
            gaps = np.linalg.norm(np.array(copy["vertices"])[:, None] - original["vertices"], axis=2)
            assert gaps.min(1).max() < 1e-5
    assert before == (
        set(bpy.data.objects),
        set(bpy.data.meshes),
        bpy.context.object,
        bpy.context.selected_objects,
    )


def test_one_bad_file_leaves_the_rest(export, tmp_path):
    files = {"=my cube.obj": b"\xef\xbb\xbf" + CUBE, "empty.stl": b"", "junk.glb": b"junk", "notes.txt": b"x"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    result = export("--mesh", *(tmp_path / name for name in files), status=1)
    assert [(item["id"], sizes(item)) for item in result.objects] == [("my-cube", (8, 12))]
    assert [failure.split(":")[0] for failure in result.manifest["failures"]] == list(files)[1:]
    assert export("--mesh", tmp_path / "junk.glb", out="none", status=2).manifest is None
    assert "does not exist" in export("--mesh", tmp_path / "absent.obj", out="none", status=2).messages


def test_a_dense_mesh_gets_its_views_and_a_twin(export, tmp_path):
    (tmp_path / "rod.obj").write_bytes(solid_obj(build_solid([Prism(32, "regular")])))
    result = export("--mesh", tmp_path / "rod.obj", "--foils", 1)
    assert ([item["id"] for item in result.objects], len(result.drawings)) == (["rod", "rod-foil1"], 8)


def test_namesakes_get_their_own_ids(tmp_path):
    paths = [tmp_path / name for name in ("a/cube.obj", "b/Cube.obj", "cube.ply", "tet.ply")]
    assert own_meshes.mesh_ids(paths) == ["cube.obj", "Cube.obj-2", "cube.ply", "tet"]


def test_ordinary_files(export, shared):
    result = export("--mesh", *sorted((shared / "data" / "meshes").iterdir()), "--views", 1, status=1)
    assert [failure.split(":")[0] for failure in result.manifest["failures"]] == ["box_UTF16BE.obj"]
    found = {item["id"]: sizes(item) for item in result.objects}
    assert {found[name] for name in found if name.startswith(("cube", "box", "unit_cube"))} == {(8, 12)}
    assert found["7_8ths_cube"] == (14, 21)

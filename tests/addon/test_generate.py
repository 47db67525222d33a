import bmesh
import bpy
import numpy as np
import pytest

from blender_addon.batch import main
from blender_addon.panel.actions.reading import shape_of
from blender_addon.panel.actions.recipe import operations_of
from blender_addon.presets.files import shipped_presets
from blender_addon.shapes.recipes import OPERATIONS


def batch(addon, folder, *options):
    assert main([*map(str, options), "--out", str(folder), "--quiet"]) == 0
    return addon.read(folder)


def vertices(item):
    return np.array([vertex.co for vertex in item.data.vertices])


@pytest.mark.parametrize("preset", shipped_presets())
def test_the_panel_shows_the_batch_scripts_objects_and_views(addon, tmp_path, preset):
    expected = batch(addon, tmp_path / "batch", "--preset", preset, "--seed", 5, "--count", 3)
    addon.settings.preset, addon.settings.seed = preset, 5
    bpy.ops.msda.generate(index=2)
    wanted = [drawing for drawing in expected.drawings if drawing["object"] == addon.subject.name]
    assert len(wanted) == len(addon.subject.msda.views) > 0
    bpy.ops.msda.show_view(number=-1)
    current = addon.export()
    addon.settings.scope = "VIEWS"
    every = addon.export()
    for found, drawing in zip([*every.drawings, *current.drawings], [*wanted, wanted[-1]], strict=True):
        assert (found["id"], found["edges"]) == (drawing["id"], drawing["edges"])
        np.testing.assert_allclose(found["vertices"], drawing["vertices"], atol=1e-4)
        np.testing.assert_allclose(found["truth"]["z"], drawing["truth"]["z"], atol=1e-4)
    record = next(record for record in expected.objects if record["id"] == addon.subject.name)
    assert len(every.objects[0]["symmetry_planes"]) == len(record["symmetry_planes"])
    assert every.objects[0]["fault"] == record["fault"]


def test_spacing_redraws_the_same_objects_as_the_batch_script(addon, tmp_path):
    path = tmp_path / "spaced.toml"
    path.write_text(
        'count = 6\nrecipe = [{op = "box", x = [1, 4], y = [1, 4]}]\nselect.min_distance = 0.04\n'
    )
    expected = batch(addon, tmp_path / "batch", "--preset", path).objects
    assert any(record["draw"] for record in expected)
    addon.settings.preset, addon.settings.preset_file = "file", "//spaced.toml"
    for index in (5, 0, 3, 4, 2, 1):
        bpy.ops.msda.generate(index=index)
        np.testing.assert_allclose(vertices(addon.subject), expected[index]["vertices"], atol=1e-6)


def test_stepping_replaces_the_object_and_its_comparison_follows(addon):
    bpy.ops.msda.generate()
    bpy.ops.msda.recover()
    counts = len(bpy.data.meshes), len(bpy.data.cameras)
    addon.settings.index = 3
    assert addon.subject.name == "novel-0003"
    before = vertices(addon.subject).tolist()
    addon.settings.seed = 1
    assert vertices(addon.subject).tolist() != before
    addon.settings.preset = "paper"
    assert addon.subject.name == "B1-Obj1"
    assert (len(bpy.data.meshes), len(bpy.data.cameras)) == counts
    assert addon.miss(addon.subject, addon.subject.msda.camera) < 1e-5


def test_a_stimulus_whose_recipe_was_changed_is_kept(addon):
    bpy.ops.msda.generate()
    first = addon.subject
    bpy.ops.msda.add_step(op="taper")
    before = addon.points(first)
    bpy.ops.msda.generate(index=1)
    assert addon.subject != first
    np.testing.assert_array_equal(addon.points(first), before)


def test_the_mesh_follows_its_list_of_operations(addon):
    addon.settings.preset = "cuboids"
    bpy.ops.msda.generate()
    item, state = addon.subject, addon.subject.msda
    start = vertices(item)
    state.step = 1
    bpy.ops.msda.add_step(op="scale")
    state.steps[2].scale.x = 3
    stretched = vertices(item)
    ratio = np.ptp(stretched, axis=0) / np.ptp(start, axis=0)
    assert ratio[0] / ratio[1] == pytest.approx(3, rel=1e-4)
    bpy.ops.msda.move_step(by=-1)
    assert [operation.name for operation in operations_of(item)] == ["box", "scale", "randomize"]
    assert not np.allclose(vertices(item), stretched, atol=1e-3)
    state.steps[1].used = False
    np.testing.assert_allclose(vertices(item), start, atol=1e-5)
    state.step = 0
    bpy.ops.msda.remove_step()
    assert "no mesh" in state.problem
    assert len(item.data.vertices) == 8


@pytest.mark.parametrize("op", OPERATIONS)
def test_every_operation_can_be_added_with_its_defaults(addon, op):
    addon.settings.preset = "regular"
    bpy.ops.msda.generate()
    bpy.ops.msda.add_step(op=op)
    assert vars(operations_of(addon.subject)[1]) == pytest.approx(vars(OPERATIONS[op]()))
    assert not addon.subject.msda.problem


def test_hand_edits_survive_the_recipe_until_a_rebuild_is_asked_for(addon):
    bpy.ops.msda.generate()
    item, start = addon.subject, vertices(addon.subject)
    item.data.vertices[0].co.x = 9
    item.msda.steps[0].used = True
    assert item.data.vertices[0].co.x == 9
    assert not bpy.ops.msda.add_step.poll()
    exported = addon.export().objects[0]
    assert (exported["id"], exported["recipe"]) == ("novel-0000-edited", [])
    bpy.ops.msda.rebuild()
    np.testing.assert_allclose(vertices(item), start, atol=1e-4)


@pytest.mark.parametrize("preset", ["novel", "paper"])
def test_a_saved_recipe_gives_the_batch_script_the_same_mesh(addon, tmp_path, preset):
    addon.settings.preset = preset
    bpy.ops.msda.generate()
    addon.subject.msda.step = len(addon.subject.msda.steps) - 1
    bpy.ops.msda.add_step(op="taper")
    bpy.ops.msda.save_preset(filepath="//50% größer")
    (record,) = batch(addon, tmp_path / "batch", "--preset", tmp_path / "50% größer.toml").objects
    np.testing.assert_allclose(record["vertices"], vertices(addon.subject), atol=1e-5)


def test_a_varied_preset_gives_many_objects_and_replaces_a_file_only_if_asked(addon, tmp_path):
    addon.settings.preset = "cuboids"
    bpy.ops.msda.generate()
    path = tmp_path / "mine.toml"
    path.write_text("notes")
    with pytest.raises(RuntimeError, match="exists"):
        bpy.ops.msda.save_preset(filepath=str(path), vary=True)
    assert path.read_text() == "notes"
    bpy.ops.msda.save_preset(filepath=str(path), vary=True, overwrite=True)
    records = batch(addon, tmp_path / "batch", "--preset", path, "--count", 4).objects
    assert len({record["sda"] for record in records}) == 4


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_single_edits_pivot_on_the_cursor(addon, mode):
    cube = bpy.data.objects["Cube"]
    cube.location, cube.scale = (5, 0, 0), (2, 2, 2)
    bpy.context.scene.cursor.location = (6, 0, 0)
    bpy.ops.object.mode_set(mode=mode)
    bpy.ops.msda.randomize(offset=0.2, seed=4)
    assert not shape_of(bpy.context, cube).stimulus.mirrors
    bpy.ops.msda.symmetrize(keep="-x")
    points = addon.points(cube)
    assert points[:, 0].min() + points[:, 0].max() == pytest.approx(12)
    bpy.context.scene.cursor.location = (0, 7, 0)
    bpy.ops.msda.mirror(axis="y")
    doubled = addon.points(cube)
    assert len(doubled) == 2 * len(points)
    assert doubled[:, 1].mean() == pytest.approx(7)
    assert cube.mode == mode


def test_an_edit_that_would_leave_nothing_is_refused(addon):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.scene.cursor.location = (-5, 0, 0)
    with pytest.raises(RuntimeError, match="Nothing would be left"):
        bpy.ops.msda.symmetrize(keep="-x")
    assert len(bmesh.from_edit_mesh(bpy.data.meshes["Cube"]).verts) == 8


@pytest.mark.parametrize("scale", [(1, 2, 3), (-1, 2, 3)])
def test_measures_are_of_the_shape_as_it_is_scaled(addon, scale):
    cube = bpy.data.objects["Cube"]
    cube.scale, cube.rotation_euler = scale, (0.3, 0.4, 0.5)
    bpy.context.view_layer.update()
    stimulus = shape_of(bpy.context, cube).stimulus
    assert (len(stimulus.mirrors), stimulus.fault) == (3, None)

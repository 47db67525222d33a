"""What the user adds to our objects is kept, and what they duplicate or delete behaves as any object does."""

import json

import bpy
import numpy as np
import pytest

from blender_addon.comparison.objects import TAG, marks_of
from blender_addon.panel.actions import stage

CORNER = {"vertices": [[0, 0], [2, 0], [0, 2], [-1, -1]], "edges": [[0, 1], [0, 2], [0, 3], [1, 2], [2, 3]]}


def cube():
    return bpy.data.objects["Cube"]


def share_mesh(item):
    cube().data = item.data


def mark_for_freestyle(item):
    if not hasattr(item.data.edges[0], "use_freestyle_mark"):
        pytest.skip("it is an attribute from Blender 5")
    item.data.edges[0].use_freestyle_mark = True


ON_THE_MESH = {
    "moved vertex": lambda item: setattr(item.data.vertices[0].co, "x", 3),
    "shape key": lambda item: item.shape_key_add(),
    "paint": lambda item: item.data.color_attributes.new("paint", "BYTE_COLOR", "POINT"),
    "attribute": lambda item: item.data.attributes.new("mine", "FLOAT", "POINT"),
    "seam": lambda item: setattr(item.data.edges[0], "use_seam", True),
    "crease": lambda item: item.data.edge_creases_ensure(),
    "sculpt mask": lambda item: item.data.vertex_paint_mask_ensure(),
    "vertex group": lambda item: item.vertex_groups.new().add([0], 1, "ADD"),
    "skin": lambda item: bpy.ops.mesh.customdata_skin_add(),
    "Freestyle": mark_for_freestyle,
    "shared mesh": share_mesh,
}
ON_THE_FACES = {
    "UVs": lambda item: item.data.uv_layers.new(),
    "smooth": lambda item: item.data.shade_smooth(),
    "one smooth face": lambda item: setattr(item.data.polygons[2], "use_smooth", True),
    "normals": lambda item: item.data.normals_split_custom_set([(0, 0, 1)] * len(item.data.loops)),
}
ON_THE_OBJECT = {
    "name": lambda item: setattr(item, "name", "mine"),
    "mesh name": lambda item: setattr(item.data, "name", "mine"),
    "scale": lambda item: setattr(item, "scale", (3, 3, 3)),
    "delta": lambda item: setattr(item, "delta_scale", (1, 2, 1)),
    "modifier": lambda item: item.modifiers.new("bevel", "BEVEL"),
    "constraint": lambda item: item.constraints.new("LIMIT_SCALE"),
    "material": lambda item: item.data.materials.append(bpy.data.materials["Material"]),
    "keyframe": lambda item: item.keyframe_insert("location"),
    "property": lambda item: item.__setitem__("condition", "A"),
    "mesh property": lambda item: item.data.__setitem__("notes", {"rated": 3}),
    "add-on's property": lambda item: setattr(item.cycles, "use_motion_blur", False),
    "colour": lambda item: setattr(item, "color", (1, 0, 0, 1)),
    "nested setting": lambda item: setattr(item.lineart, "usage", "EXCLUDE"),
    "asset": lambda item: item.asset_mark(),
    "parent": lambda item: setattr(item, "parent", cube()),
    "child": lambda item: setattr(cube(), "parent", item),
    "target": lambda item: setattr(cube().constraints.new("TRACK_TO"), "target", item),
    "focus": lambda item: setattr(bpy.context.scene.camera.data.dof, "focus_object", item),
    "second collection": lambda item: bpy.data.collections["Collection"].objects.link(item),
}
CHANGES = ON_THE_MESH | ON_THE_FACES | ON_THE_OBJECT


@pytest.fixture
def stimulus(addon):
    addon.settings.preset = "cuboids"
    bpy.ops.msda.generate()
    return addon.subject


def mesh_state(item):
    return [vertex.co[:] for vertex in item.data.vertices], sorted(item.data.attributes.keys())


@pytest.mark.parametrize("change", CHANGES)
def test_a_stimulus_that_the_user_changed_is_kept(addon, stimulus, change):
    CHANGES[change](stimulus)
    before = mesh_state(stimulus)
    addon.settings.seed = 1
    bpy.ops.msda.generate(index=1)
    assert addon.subject != stimulus
    assert mesh_state(stimulus) == before
    assert addon.points(addon.subject)[:, 0].min() > addon.points(stimulus)[:, 0].max()


def test_looking_at_a_stimulus_is_no_change(addon, stimulus):
    bpy.ops.msda.recover()
    stimulus.location, stimulus.rotation_mode = (20, 1, 2), "QUATERNION"
    stimulus.select_set(True)
    assert stimulus.cycles.use_motion_blur
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="INVERT")
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.msda.generate(index=1)
    assert addon.subject == stimulus
    assert stimulus.name == "cuboids-0001"


@pytest.mark.parametrize("change", [None, "shape key", "paint", "scale", "property", "child"])
def test_a_drawing_is_replaced_only_if_it_is_as_imported(addon, tmp_path, change):
    (tmp_path / "corner.json").write_text(json.dumps(CORNER))
    bpy.ops.msda.import_drawing(filepath="//corner.json")
    first = addon.subject
    if change:
        CHANGES[change](first)
    bpy.ops.msda.import_drawing(filepath="//corner.json")
    assert (addon.subject == first) == (change is None)


@pytest.mark.parametrize("change", ON_THE_MESH | ON_THE_FACES)
def test_the_recipe_rewrites_no_work_until_a_rebuild_is_asked_for(addon, stimulus, change):
    start, material = mesh_state(stimulus), bpy.data.materials["Material"]
    stimulus.data.materials.append(material)
    CHANGES[change](stimulus)
    before = mesh_state(stimulus)
    with pytest.raises(RuntimeError, match=r"The mesh has .*, so it does not follow its recipe"):
        bpy.ops.msda.add_step(op="taper")
    stimulus.msda.steps[1].used = False
    assert mesh_state(stimulus) == before
    stimulus.msda.steps[1].used = True
    bpy.ops.msda.rebuild()
    np.testing.assert_allclose(mesh_state(stimulus)[0], start[0], atol=1e-5)
    assert (mesh_state(stimulus)[1], stimulus.data.materials[:]) == (start[1], [material])
    assert bpy.ops.msda.add_step(op="taper") == {"FINISHED"}
    assert change != "shared mesh" or mesh_state(cube()) == before


def test_an_export_names_the_recipe_only_while_that_gives_the_shape(addon, stimulus):
    stimulus.shape_key_add()
    key = stimulus.shape_key_add()
    key.data[0].co.x += 0.3
    for key.value, name in (0, "cuboids-0000"), (1, "cuboids-0000-edited"):
        (record,) = addon.export().objects
        assert (record["id"], bool(record["recipe"])) == (name, key.value == 0)


@pytest.mark.parametrize("name", ["prisms-0001", "prisms-0000/R1"])
def test_released_objects_are_still_replaced(addon, released, name):
    bpy.ops.wm.open_mainfile(filepath=str(released / "scene.blend"))
    item = bpy.context.view_layer.objects.active = bpy.data.objects[name]
    if stage.role(item) == stage.DRAWING:
        bpy.ops.msda.import_drawing(filepath=str(released / "drawing.json"))
    else:
        item.msda.recipe_changed = False
        bpy.ops.msda.generate(index=2)
    assert addon.subject == item


def duplicate(item):
    bpy.ops.object.select_all(action="DESELECT")
    item.select_set(True)
    bpy.ops.object.duplicate()
    return bpy.context.active_object


def test_a_duplicate_is_seen_from_a_camera_of_its_own(addon, stimulus):
    (expected,), camera = addon.export().drawings, stimulus.msda.camera
    copy = duplicate(stimulus)
    copy.location.x += 10

    def assert_as_before(item):
        bpy.context.view_layer.objects.active = item
        (drawing,) = addon.export().drawings
        assert drawing["id"] == expected["id"]
        np.testing.assert_allclose(drawing["vertices"], expected["vertices"], atol=1e-5)

    assert_as_before(copy)
    bpy.ops.msda.show_view(number=0)
    assert copy.msda.camera != camera
    assert_as_before(stimulus)
    camera.location.z += 0.3
    assert_as_before(copy)


def marks_in_scene():
    return {item for item in bpy.context.scene.objects if TAG in item}


def delete(item, undo=False):
    with bpy.context.temp_override(selected_objects=[item]):
        bpy.ops.object.delete("EXEC_DEFAULT", undo)


@pytest.mark.parametrize(
    "remove",
    [
        delete,
        lambda item: bpy.data.objects.remove(item),
        lambda item: item.users_collection[0].objects.unlink(item),
    ],
)
def test_a_deleted_comparison_takes_its_marks_along(addon, stimulus, remove):
    bpy.ops.msda.recover_all()
    victim, *others = addon.comparisons
    remove(victim)
    bpy.context.view_layer.update()
    assert marks_in_scene() == {mark for other in others for mark in marks_of(other).values()} != set()


def test_undo_brings_the_marks_back_and_redo_takes_them_again(addon, stimulus):
    bpy.ops.msda.recover()
    bpy.ops.ed.undo_push(message="Start")
    before = addon.snapshot()
    delete(addon.comparisons[0], undo=True)
    for _ in range(2):
        bpy.ops.ed.undo()
        assert addon.snapshot() == before
        bpy.ops.ed.redo()
        assert not marks_in_scene()


def test_a_mark_that_the_user_took_for_themselves_stays(addon, stimulus):
    bpy.ops.msda.recover()
    mark = marks_of(addon.comparisons[0])["truth"]
    mark.hide_select, mark.parent = False, None
    delete(addon.comparisons[0])
    assert marks_in_scene() == {mark}


def test_released_files_lose_their_stray_marks_on_opening(addon, released, monkeypatch):
    with monkeypatch.context() as release:
        release.setattr("blender_addon.panel.actions.tidying.drop_stray_marks", lambda scene: None)
        bpy.ops.wm.open_mainfile(filepath=str(released / "scene.blend"))
        delete(bpy.data.objects["full on prisms-0001"])
        assert len(marks_in_scene()) == 12
        bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(released / "scene.blend"))
    assert len(marks_in_scene()) == 8

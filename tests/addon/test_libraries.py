"""Data that is linked from another .blend file, or overrides it, is read and never written."""

import bpy
import pytest

from blender_addon.panel import registration
from blender_addon.panel.actions import recovering

WRITERS = (
    "add_step",
    "remove_step",
    "move_step",
    "rebuild",
    "show_view",
    "randomize",
    "mirror",
    "symmetrize",
)
NAME = "novel-0000"


def link(path, kind, name):
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


@pytest.fixture
def library(addon, tmp_path):
    """A file with a recovered stimulus, and what its export holds. The open file is a new one."""
    bpy.ops.msda.generate()
    bpy.ops.msda.recover()
    drawings = addon.export().drawings
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return tmp_path / "library.blend", drawings


@pytest.fixture(params=["object", "override", "mesh", "collection", "collection override"])
def foreign(request, library):
    scene, layer = bpy.context.scene, bpy.context.view_layer
    if request.param.startswith("collection"):
        collection = link(library[0], "collections", "MSDA")
        if request.param.endswith("override"):
            collection = collection.override_hierarchy_create(scene, layer, do_fully_editable=True)
        else:
            scene.collection.children.link(collection)
        scene.msda.collection, item = collection, collection.objects[NAME]
    else:
        item = link(library[0], "objects", NAME)
        if request.param != "object":
            item = item.override_create() if request.param == "override" else item.make_local()
        scene.collection.objects.link(item)
    layer.update()
    layer.objects.active = item
    return item


def foreign_state(addon):
    return [
        (item.name_full, item.matrix_basis.copy(), item.hide_select, item.msda.view, item.msda.key)
        + ((addon.points(item).tolist(), len(item.msda.steps)) if item.type == "MESH" else ())
        for item in bpy.data.objects
        if item.library or item.override_library or item.data.library
    ]


def test_no_button_callback_or_live_update_writes_to_it(addon, foreign, library):
    before = foreign_state(addon)
    for name in WRITERS:
        with pytest.raises(
            RuntimeError, match=r"(linked from another file|a library override): .*Make Local"
        ):
            getattr(bpy.ops.msda, name)()
    (drawing,) = addon.export().drawings
    assert (drawing["id"], drawing["edges"]) == (library[1][0]["id"], library[1][0]["edges"])
    bpy.ops.msda.save_preset(filepath="//mine.toml")
    settings = addon.settings
    settings.live, settings.placement, settings.see_through, settings.seed = True, "BESIDE", True, 5
    bpy.ops.msda.recover_all()
    assert not settings.problem
    assert recovering.result_of(recovering.comparisons_of(bpy.context.scene, foreign)["full"])
    bpy.ops.msda.remove_comparison(model="full")
    if not foreign.override_library:  # Blender itself refuses that
        foreign.msda.steps[0].used = False
        assert "Make Local" in foreign.msda.problem
    bpy.ops.msda.generate()
    assert addon.subject != foreign
    bpy.ops.msda.remove_leftovers()
    assert foreign_state(addon) == before


def test_the_advice_makes_it_editable(addon, foreign):
    bpy.ops.object.make_local(type="ALL")
    bpy.ops.msda.rebuild()  # an override shares its mesh with the object that it overrode
    assert bpy.ops.msda.add_step(op="taper") == bpy.ops.msda.show_view(number=1) == {"FINISHED"}


def test_a_linked_stimulus_is_found_beside_a_local_namesake(addon, library):
    bpy.ops.msda.generate()
    item = link(library[0], "objects", NAME)
    addon.settings.collection.objects.link(item)
    bpy.context.view_layer.objects.active = item
    assert addon.subject == item


def test_every_button_refuses_a_linked_scene(addon, library):
    scene = link(library[0], "scenes", "Scene")
    names = [kind.bl_idname for kind in registration.CLASSES if issubclass(kind, bpy.types.Operator)]
    before = set(bpy.data.objects)
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        for name in names:
            with pytest.raises(RuntimeError, match="Scene is linked from another file"):
                getattr(bpy.ops.msda, name.removeprefix("msda."))()
        scene.msda.live = True
    assert "linked from another file" in scene.msda.problem
    assert set(bpy.data.objects) == before

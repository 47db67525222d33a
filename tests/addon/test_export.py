import json
from itertools import islice

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from blender_addon.batch import main
from blender_addon.panel.actions.exporting import panel_export


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_whole_set_is_the_batch_scripts_file_for_file(addon, tmp_path):
    settings = addon.settings
    settings.scope, settings.count, settings.seed, settings.images = "SET", 3, 7, "lines"
    settings.masks = settings.paper_form = True
    settings.mesh_formats = {"obj"}
    options = "--count 3 --seed 7 --images lines --masks --paper-form --save-meshes obj --quiet"
    assert main([*options.split(), "--out", str(tmp_path / "batch")]) == 0
    assert contents(addon.export().folder) == contents(tmp_path / "batch")


def test_the_current_view_of_any_mesh_is_the_scene_cameras(addon):
    scene, cube = bpy.context.scene, bpy.data.objects["Cube"]
    cube.name, cube.scale = "=Würfel / 1", (1, 0.5, 1.2)
    scene.render.resolution_percentage, addon.settings.images = 20, "lines"
    (drawing,) = addon.export().drawings
    assert drawing["id"] == "Würfel-1/view"
    corners = addon.points(cube)[drawing["truth"]["vertex_ids"]]
    seen = np.array([world_to_camera_view(scene, scene.camera, Vector(corner)).xy for corner in corners])
    np.testing.assert_allclose(drawing["pixels"], (0, 216) + seen * (384, -216), atol=0.01)


def test_any_mesh_can_be_exported_in_a_presets_views(addon):
    addon.settings.preset, addon.settings.scope, addon.settings.export_recoveries = "paper", "VIEWS", True
    exported = addon.export()
    assert [drawing["view"] for drawing in exported.drawings][:2] == ["base", "Y18"]
    assert [line["status"] for line in exported.recoveries] == ["ok"] * 9


def test_no_file_is_ever_replaced(addon, tmp_path):
    taken = tmp_path / "msda_export" / "Cube-view"
    taken.mkdir(parents=True)
    (taken / "drawings.jsonl").write_text("mine")
    first = addon.export().folder
    (first / "drawings.jsonl").write_text("edited")
    second = addon.export().folder
    assert len({taken, first, second}) == 3
    assert [(path / "drawings.jsonl").read_text() for path in (taken, first)] == ["mine", "edited"]


@pytest.mark.parametrize("stage", ["Exporting", "Recovering"])
def test_a_stopped_export_goes_on_in_its_folder(addon, stage):
    settings = addon.settings
    settings.scope, settings.preset, settings.count, settings.export_recoveries = "SET", "cuboids", 20, True
    task = panel_export(bpy.context)
    steps = task.steps()
    next(islice((step for step in steps if step.stage == stage), 9, None))
    steps.close()
    exported = addon.export()
    assert exported.folder == task.export.folder.path
    assert [line["id"] for line in exported.recoveries] == [line["id"] for line in exported.drawings]
    assert len(exported.drawings) == 20
    assert json.loads((exported.folder / "manifest.json").read_text())["complete"]


def test_relative_paths_start_at_home_until_the_file_is_saved(addon, tmp_path):
    addon.settings.export_folder = "//50% größer 形/%s {x}"
    assert addon.export().folder.parent == tmp_path / "50% größer 形" / "%s {x}"
    project = tmp_path / "my study é" / "scenes"
    project.mkdir(parents=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(project / "a.blend"))
    addon.settings.export_folder = "//../out %d"
    assert addon.export().folder.parent == project.parent / "out %d"


@pytest.mark.parametrize(("folder", "message"), [("", "Choose an export folder"), ("//a file", "is a file")])
def test_an_unusable_folder_is_named(addon, tmp_path, folder, message):
    (tmp_path / "a file").touch()
    addon.settings.export_folder = folder
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.msda.export()

"""The release's export, when its command is run again."""

import json
import shutil

import pytest

from blender_addon.shapes.prisms import Box
from blender_addon.shapes.recipes import build_solid
from msda_core.io.solid_files import solid_obj

COMMAND = [
    "--preset",
    "prisms",
    "--count",
    "2",
    "--foils",
    "1",
    "--views",
    "3",
    "--images",
    "lines",
    "--size",
    "48",
    "--degrees",
    "6",
    "--paper-form",
]
SAME_VIEWS = [*COMMAND, "--distance", 11]  # where the release left the camera
OUT = "released/export"


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("more", [[], ["--recover"]])
def test_it_is_kept_as_it_is(export, released, contents, more):
    before = contents(released / "export")
    result = export(*SAME_VIEWS, *more, out=OUT)
    assert contents(result.folder) == before
    assert ("recoveries of version 0.1.0 are kept" in result.messages) == bool(more)


def test_recoveries_can_be_added(export, released):
    (released / "export/recoveries.jsonl").unlink()
    drawings = (released / "export/drawings.jsonl").read_bytes()
    result = export(*SAME_VIEWS, "--recover", "--model", "msda", out=OUT)
    assert (len(result.recoveries), result.manifest["versions"]["msda"]) == (12, "0.1.0")
    assert (released / "export/drawings.jsonl").read_bytes() == drawings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (COMMAND, "would now give other views"),
        ([*SAME_VIEWS, "--degrees", 7], "would now give other images"),
        ([*SAME_VIEWS, "--seed", 1], "differs in its seed"),
        ([*SAME_VIEWS, "--views", 4], "differs in its preset"),
    ],
)
def test_a_command_that_would_give_other_files_says_so(export, released, contents, options, message):
    before = contents(released / "export")
    assert message in export(*options, out=OUT, status=2).messages
    assert contents(released / "export") == before


def test_an_unfinished_one_is_not_resumed(export, released):
    edit_manifest(released / "export", complete=False)
    assert "differs in its versions" in export(*SAME_VIEWS, out=OUT, status=2).messages


def test_a_finished_shard_is_kept_but_gets_no_company(export, released, tmp_path):
    shutil.copytree(released / "export", tmp_path / "out/shard-1-of-2")
    export(*SAME_VIEWS, "--shard", "1/2")
    assert "differs in its versions" in export(*SAME_VIEWS, "--shard", "2/2", status=2).messages


def test_a_mesh_whose_planes_were_lost_is_named(export, tmp_path):
    (tmp_path / "cube.obj").write_bytes(solid_obj(build_solid([Box()])))
    first = export("--mesh", tmp_path / "cube.obj")
    edit_manifest(first.folder, versions={"msda": "0.1.0"})
    export("--mesh", tmp_path / "cube.obj")
    (first.folder / "objects.jsonl").write_text(json.dumps(first.objects[0] | {"symmetry_planes": []}))
    assert "would now give other objects" in export("--mesh", tmp_path / "cube.obj", status=2).messages

import json
import sys
from types import SimpleNamespace

import bpy
import pytest

from blender_addon.batch import main


@pytest.fixture
def export(tmp_path, capsys):
    """Runs the batch command in this process, and reads back what it wrote."""

    def run(*options, out="out", status=0):
        folder = tmp_path / out
        code = main([*map(str, options), "--out", str(folder), "--quiet"])
        messages = capsys.readouterr().err
        assert code == status, messages

        def records(name):
            path = folder / name
            return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

        manifest = folder / "manifest.json"
        return SimpleNamespace(
            folder=folder,
            messages=messages,
            objects=records("objects.jsonl"),
            drawings=records("drawings.jsonl"),
            recoveries=records("recoveries.jsonl"),
            manifest=json.loads(manifest.read_text()) if manifest.exists() else None,
        )

    return run


@pytest.fixture
def script(pytestconfig):
    return [sys.executable, str(pytestconfig.rootpath / "batch_export.py")]


@pytest.fixture
def contents():
    def read(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    return read


@pytest.fixture
def preset_file(tmp_path):
    def write(text, name="mine.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def scene():
    """A scene of its own with a camera. All that the test adds is removed afterwards."""
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.cameras, bpy.data.scenes, bpy.data.worlds)
    before = {block for kind in kinds for block in kind}
    made = bpy.data.scenes.new("test")
    made.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    made.collection.objects.link(made.camera)
    yield made
    bpy.data.batch_remove([block for kind in kinds for block in kind if block not in before])

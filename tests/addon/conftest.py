import faulthandler
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

import blender_addon
from blender_addon.panel.actions import recovering, stage

# A crashed process can write to one place only, so another copies its trace to the log and to a file.
KEEPER = """
import pathlib, sys
if trace := sys.stdin.buffer.read():
    path = pathlib.Path(sys.argv[1])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(trace)
    sys.stderr.buffer.write(trace + f"This trace is kept in {path}\\n".encode())
"""


@pytest.fixture(scope="session")
def kept_crash_trace(pytestconfig):
    """The bpy module, unlike the program, writes no crash file."""
    path = pytestconfig.rootpath / "out" / "crashes" / f"pytest-{os.getpid()}.txt"
    with pytestconfig.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        keeper = subprocess.Popen([sys.executable, "-I", "-c", KEEPER, path], stdin=subprocess.PIPE)
    with keeper:
        faulthandler.enable(keeper.stdin)
        yield
        faulthandler.enable(sys.__stderr__)


@pytest.fixture
def addon(tmp_path, monkeypatch, kept_crash_trace):
    """Blender's default scene with the add-on enabled, in a home folder of its own."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    bpy.ops.wm.read_factory_settings()
    blender_addon.register()
    yield Addon()
    blender_addon.unregister()
    bpy.ops.wm.read_factory_settings()


class Addon:
    """It keeps no Blender data, since undo and opening a file replace all of that."""

    @property
    def settings(self):
        return bpy.context.scene.msda

    @property
    def subject(self):
        return stage.subject(bpy.context)

    @property
    def comparisons(self):
        return [item for item in bpy.context.scene.objects if stage.role(item) == stage.COMPARISON]

    @property
    def result(self):
        (target,) = self.comparisons
        return recovering.result_of(target)

    @staticmethod
    def points(item):
        """In the world, with modifiers."""
        current = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = np.array([current.matrix_world @ vertex.co for vertex in current.to_mesh().vertices])
        current.to_mesh_clear()
        return points

    def miss(self, item, camera, target=None):
        """How far the comparison's vertices are from the item's in the camera's picture, at worst."""
        bpy.context.view_layer.update()
        (target,) = [target] if target else self.comparisons
        pictures = []
        for points in (self.points(target), self.points(item)):
            to_camera = np.linalg.inv(camera.matrix_world)
            seen = points @ to_camera[:3, :3].T + to_camera[:3, 3]
            pictures.append(seen[:, :2] / (seen[:, 2:] if camera.data.type == "PERSP" else 10))
        return np.linalg.norm(pictures[0][:, None] - pictures[1], axis=2).min(1).max()

    def export(self):
        assert bpy.ops.msda.export() == {"FINISHED"}
        return self.read(Path(self.settings.last_export))

    @staticmethod
    def read(folder):
        lines = {path.stem: path.read_text("utf-8").splitlines() for path in folder.glob("*.jsonl")}
        return SimpleNamespace(folder=folder, **{name: list(map(json.loads, v)) for name, v in lines.items()})

    @staticmethod
    def snapshot():
        """All that an operator may change, in a form that outlives undo."""
        bpy.context.view_layer.update()
        return {
            item.name: (
                np.round(item.matrix_world, 4).tolist(),
                [vertex.co.to_tuple(5) for vertex in item.data.vertices] if item.type == "MESH" else None,
                stage.role(item) and ([step.op for step in item.msda.steps], item.msda.result),
            )
            for item in bpy.context.scene.objects
            if not item.hide_viewport  # Blender does not evaluate these
        }

"""Export speed against Blender's plain ways, and memory against the count: python benchmarks/export.py

Times are CPU times in one process, so the ratios hold on a busy machine.
"""

import argparse
import ctypes.util
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from blender_addon.meshes.conversion import write_solid
from blender_addon.viewing.cameras import preset_camera, write_camera

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import bpy  # noqa: E402
from bpy_extras.object_utils import world_to_camera_view  # noqa: E402
from mathutils import Matrix  # noqa: E402

from blender_addon.export.job import Job  # noqa: E402
from blender_addon.export.running import Export  # noqa: E402
from blender_addon.presets.files import load_preset, shipped_presets  # noqa: E402
from blender_addon.presets.schema import Preset  # noqa: E402
from blender_addon.sets.building import build, build_stimulus  # noqa: E402
from blender_addon.viewing.views import fixed_poses  # noqa: E402

PEAK_MEMORY = (
    "import resource, sys; from blender_addon.batch import main; main(sys.argv[1:]); "
    "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
)


def best_seconds(run: Callable[[], int], repeats: int = 3) -> float:
    """For each item, of the count that `run` returns."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        count = run()
        times.append((time.process_time() - start) / count)
    return min(times)


def export(preset: Preset, images: str | None = None) -> int:
    """The whole job, from recipes to files, except the contact sheet, whose cost does not grow."""
    with tempfile.TemporaryDirectory() as folder:
        job = Export(Job(preset, Path(folder), images=images))
        for progress in job.steps():
            if progress.stage == "Contact sheet":
                break
        return int(job.manifest["drawings"])


def stage(preset: Preset, index: int) -> tuple[Any, Any]:
    """An empty scene with one object and the preset's camera."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene: Any = bpy.context.scene
    mesh = bpy.data.meshes.new("stimulus")
    write_solid(mesh, build_stimulus(preset, 0, index).solid)
    stimulus = bpy.data.objects.new("stimulus", mesh)
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    for item in (stimulus, scene.camera):
        scene.collection.objects.link(item)
    write_camera(scene.camera, preset_camera(preset.camera, preset.images, 3))
    scene.render.resolution_x, scene.render.resolution_y = preset.images.width, preset.images.height
    return scene, stimulus


def helper_cube_seconds(preset: Preset, lean: bool = False) -> float:
    """The authors' way: put a small cube on each vertex, and cast a ray at it through the scene.

    The `lean` form removes each cube at once, which keeps the scene small and is the quickest that we found.
    """

    def run() -> int:
        for pose in fixed_poses(preset.views):
            stimulus.matrix_world = Matrix(pose.to_world.tolist())
            eye, seen, cubes = scene.camera.location, [], []
            for vertex in stimulus.data.vertices:
                point = stimulus.matrix_world @ vertex.co
                bpy.ops.mesh.primitive_cube_add(size=0.02, location=point)
                cube: Any = bpy.context.object
                cubes.append(cube.data)
                hit = scene.ray_cast(bpy.context.evaluated_depsgraph_get(), eye, (point - eye).normalized())
                if hit[0] and (hit[1] - point).length < 0.1:
                    seen.append(world_to_camera_view(scene, scene.camera, point))
                if lean:
                    bpy.data.meshes.remove(cubes.pop())
            bpy.data.batch_remove(cubes)
        return len(fixed_poses(preset.views))

    times = []
    for index in range(preset.size):
        scene, stimulus = stage(preset, index)
        times.append(best_seconds(run, 1))
    return sum(times) / len(times)


def workbench_seconds(preset: Preset) -> float:
    scene, _ = stage(preset, 0)
    scene.render.engine = "BLENDER_WORKBENCH"

    def run() -> int:
        bpy.ops.render.render(write_still=True)
        return 1

    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "view.png"))
        return best_seconds(run, 4)


def compare(task: str, ours: float, plain: float, target: int) -> None:
    print(f"{task:<16}{ours * 1e3:>8.2f} ms{plain * 1e3:>10.1f} ms{plain / ours:>8.1f} x  (target {target})")


def peak_megabytes(preset: str, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--preset", preset, "--count", str(count), "--out", folder, "--quiet"]
        command = [sys.executable, "-c", PEAK_MEMORY, *options]
        return int(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", metavar="PRESET", help="measure only this preset's memory (minutes)")
    if name := parser.parse_args().memory:
        small, large = peak_megabytes(name, 1000), peak_megabytes(name, 10_000)
        print(f"{name}: {small:.0f} MB at 1,000 objects, {large:.0f} MB at 10,000: {large / small:.2f} x")
        return

    paper = load_preset("paper")
    print(f"{'A view':<16}{'ours':>11}{'plain':>13}")
    for task, lean in (("geometry", False), ("  lean loop", True)):
        compare(task, best_seconds(lambda: export(paper), 5), helper_cube_seconds(paper, lean), 20)
    novel = load_preset("novel")
    novel = replace(novel, count=12, select=replace(novel.select, min_distance=0))
    if ctypes.util.find_library("EGL"):  # without it, Workbench aborts the process
        plain = workbench_seconds(novel)
        compare("lines, 512²", best_seconds(lambda: export(novel, "lines")), plain, 20)
        compare("shaded, 512²", best_seconds(lambda: export(novel, "shaded")), plain, 2)
    else:
        print("Workbench needs libegl1, libegl-mesa0 and libgl1-mesa-dri, so images are not compared.")

    print("\nValid objects a second")
    for name in shipped_presets():
        preset = load_preset(name)
        count, start = len(preset.objects) or 120, time.process_time()
        deque((build(preset, 1, index) for index in range(count)), maxlen=0)
        print(f"{name:<16}{count / (time.process_time() - start):>8.0f}")


if __name__ == "__main__":
    main()

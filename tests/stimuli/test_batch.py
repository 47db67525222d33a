import shutil
import subprocess
import time
from itertools import islice

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from blender_addon.export import recovering
from blender_addon.export.job import Job
from blender_addon.export.progress import run_steps
from blender_addon.export.running import Export
from blender_addon.export.stages import Progress
from blender_addon.presets.files import load_preset
from blender_addon.sets.stimulus import Stimulus
from blender_addon.shapes.prisms import Box
from blender_addon.shapes.recipes import build_solid
from blender_addon.viewing.cameras import read_camera
from blender_addon.viewing.views import Pose
from msda_core.errors import MsdaError
from msda_core.io.export_folder import read_manifest, stream_objects
from msda_core.io.reading import read_drawings, stream_drawings

SMALL = ["--preset", "cuboids", "--count", 5]


@pytest.mark.parametrize("name", ["novel", "hulls", "machined"])
def test_jobs_give_the_same_files(export, script, contents, tmp_path, name):
    options = ["--preset", name, "--count", "16", "--blocks", "2", "--min-distance", "0.08"]
    subprocess.run([*script, *options, "--jobs", "2", "--out", tmp_path / "two"], check=True, timeout=120)
    assert contents(tmp_path / "two") == contents(export(*options).folder)


def test_a_killed_run_resumes_to_the_same_files(export, script, contents, tmp_path):
    options = ["--preset", "prisms", "--count", "60", "--images", "--size", "200", "--views", "2"]
    folder = tmp_path / "killed"
    with subprocess.Popen([*script, *options, "--out", folder, "--quiet"]) as run:
        while run.poll() is None and not (folder / ".parts" / "records-2").exists():
            time.sleep(0.002)
        run.kill()
    with pytest.raises(MsdaError, match="unfinished"):
        read_drawings(folder)
    early = folder / "images" / "prisms-0000_R0.png"
    written = early.stat().st_mtime_ns
    assert contents(export(*options, out="killed").folder) == contents(export(*options).folder)
    assert early.stat().st_mtime_ns == written


def test_stopping_at_any_step_loses_nothing(contents, tmp_path):
    def job(name):
        return Job(load_preset("paper"), tmp_path / name, shard=(1, 8), paper_form=True)

    count = len(list(Export(job("whole")).steps()))
    for stop in range(1, count + 1, 4):
        steps = Export(job(str(stop))).steps()
        list(islice(steps, stop))
        steps.close()
        list(Export(job(str(stop))).steps())
        assert contents(tmp_path / str(stop)) == contents(tmp_path / "whole")


@pytest.mark.parametrize("numbers", [(1, 2, 3), (0, 1, 2)])
def test_shards_read_as_one_export(export, numbers):
    options = ["--count", 5, "--min-distance", 0.15, "--blocks", 2]
    whole = export(*options, out="whole")
    for number in numbers:
        folder = export(*options, "--shard", f"{number}/3").folder
        if number != numbers[-1]:
            with pytest.raises(MsdaError, match="lacks shard"):
                read_drawings(folder)
    assert [drawing.to_json() for drawing in stream_drawings(folder)] == whole.drawings
    assert list(stream_objects(folder)) == whole.objects
    assert read_manifest(folder) == whole.manifest


def test_more_shards_than_objects(export):
    for number in range(3):
        folder = export("--preset", "cuboids", "--count", 2, "--shard", f"{number}/3").folder
    assert len(read_drawings(folder)) == 2


def test_mixed_shards_are_refused(export):
    folder = export(*SMALL, "--shard", "1/2").folder
    for options in (["--shard", "2/2", "--seed", 1], ["--shard", "2/3"], []):
        assert "another run" in export(*SMALL, *options, status=2).messages
    other = export(*SMALL, "--shard", "2/2", "--seed", 1, out="other").folder
    shutil.move(other / "shard-2-of-2", folder)
    with pytest.raises(MsdaError, match="different runs"):
        read_drawings(folder)


@pytest.mark.parametrize("change", [["--seed", 1], ["--count", 6], ["--images"], ["--shard", "1/2"]])
def test_another_run_is_refused_and_the_same_one_is_kept(export, contents, change):
    folder = export(*SMALL).folder
    before = contents(folder)
    assert "another run" in export(*SMALL, *change, status=2).messages
    export(*SMALL)
    assert contents(folder) == before


def test_a_users_files_are_left_alone(export, tmp_path):
    (tmp_path / "out" / "images").mkdir(parents=True)
    assert "would be replaced" in export(*SMALL, status=2).messages
    (tmp_path / "out" / "images").rename(tmp_path / "out" / "photos")
    assert (export(*SMALL).folder / "photos").is_dir()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--count", 0], "count must be from 1"),
        (["--preset", "paper", "--count", 18], "has 17 objects"),
        (["--shard", "3/2"], "I/N"),
        (["--size", "8x8"], "width must be from 16"),
        (["--distance", 1], "outside the objects"),
        (["--degrees", 170], "would touch the objects"),
        (["--images", "fancy"], "invalid choice"),
        (["--preset", "absent.toml"], "does not exist"),
        (["--recover", "--model", "absent"], "absent"),
    ],
)
def test_unusable_options_write_nothing(export, options, message):
    result = export(*SMALL, *options, status=2)
    assert message in result.messages
    assert not result.folder.exists()


def test_recovery_can_be_added_but_replaces_no_other_models(export):
    export(*SMALL)
    result = export(*SMALL, "--recover", "--model", "msda")
    assert [(r["id"], r["status"]) for r in result.recoveries] == [(d["id"], "ok") for d in result.drawings]
    assert "other recoveries" in export(*SMALL, "--recover", "--model", "paper", status=2).messages


def test_recovery_without_its_library_names_the_fix(export, monkeypatch):
    monkeypatch.setattr(recovering, "find_spec", lambda _: None)
    result = export(*SMALL, "--recover", status=2)
    assert "extension zip" in result.messages
    assert not result.folder.exists()


def test_one_object_through_a_scene_camera(scene, tmp_path):
    scene.camera.location = (0, 0, 9)
    scene.view_layers[0].update()
    job = Job(
        load_preset("novel"),
        tmp_path,
        stimulus=Stimulus("Cube", build_solid([Box()])),
        camera=read_camera(scene.camera, scene),
        poses=(Pose("current", np.eye(4)),),
    )
    list(Export(job).steps())
    (drawing,) = read_drawings(tmp_path)
    assert (drawing.id, drawing.distance, len(drawing.vertices)) == ("Cube/current", 9, 4)


def test_progress_tells_the_time_left(capsys, monkeypatch):
    clock = iter(range(0, 1000, 10))
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    run_steps(Progress("Exporting", done, 14) for done in (1, 2))
    assert capsys.readouterr().err == "Exporting: 2 of 14, 0:02:00 left\n"


def test_objects_and_foils_do_not_depend_on_the_thread_count(export):
    runs = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            runs.append(export("--count", 8, "--foils", 1, "--views", 1, out=str(threads)).objects)
    assert runs[0] == runs[1]

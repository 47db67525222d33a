"""Exports that meet in one folder. Another computer is played by another host name, and locks that fail."""

import errno
import os
import shutil
import socket
import subprocess
from itertools import islice

import pytest

from blender_addon.export import locking
from blender_addon.export.folder import Folder
from blender_addon.export.job import Job
from blender_addon.export.recovering import recovery_steps
from blender_addon.export.running import Export
from blender_addon.export.workers import work
from blender_addon.presets.files import load_preset
from msda_core.errors import MsdaError
from msda_core.settings import with_changes

SMALL = ["--preset", "cuboids", "--count", "20"]


def small_export(folder, **options):
    return Export(Job(with_changes(load_preset("cuboids"), {"count": 20}, "preset"), folder, **options))


def started(folder, **options):
    steps = small_export(folder, **options).steps()
    next(steps)
    return steps


@pytest.fixture(params=["local locks", "no locks"])
def move_to_another_computer(request, monkeypatch):
    def lock(_):
        if request.param == "no locks":
            raise OSError(errno.ENOSYS, "Function not implemented")

    def move():
        monkeypatch.setattr(socket, "gethostname", lambda: "node-2")
        monkeypatch.setattr(locking, "_lock", lock)

    monkeypatch.setattr(locking, "BEAT", 0)
    return move


def age(path, seconds):
    os.utime(path, (path.stat().st_mtime - seconds,) * 2)


def test_of_two_seeds_started_together_one_is_refused(export, script, contents, tmp_path):
    options = ["--count", "12", "--images", "--size", "32"]
    command = [*script, *options, "--quiet", "--out", tmp_path / "both", "--seed"]
    runs = [subprocess.Popen([*command, seed]) for seed in "01"]
    statuses = [run.wait(120) for run in runs]
    assert sorted(statuses) == [0, 2]
    assert contents(tmp_path / "both") == contents(export(*options, "--seed", statuses.index(0)).folder)


def test_the_same_command_is_refused_while_it_runs(export, contents, tmp_path):
    first = started(tmp_path / "out")
    assert "another export is writing" in export(*SMALL, status=2).messages
    list(first)
    assert contents(tmp_path / "out") == contents(export(*SMALL, out="alone").folder)


def test_recovering_holds_the_folder_too(export, tmp_path):
    first = small_export(tmp_path / "out")
    list(first.steps())
    steps = recovery_steps(first, "msda", at_once=1)
    next(steps)
    assert "another export is writing" in export(*SMALL, "--recover", "--model", "msda", status=2).messages
    list(steps)
    assert len(export(*SMALL).recoveries) == 20


@pytest.mark.parametrize("other", [{"seed": 1, "shard": (2, 2)}, {"shard": (2, 3)}, {}])
def test_another_run_is_refused_before_any_manifest_shows(tmp_path, monkeypatch, other):
    monkeypatch.setattr(Folder, "write_manifest", lambda *_: None)
    first = started(tmp_path, shard=(1, 2))
    with pytest.raises(MsdaError, match="another run"):
        started(tmp_path, **other)
    second = started(tmp_path, shard=(2, 2))
    list(first), list(second)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["shard-1-of-2", "shard-2-of-2"]


def test_a_run_on_another_computer_is_seen_to_be_alive(export, contents, tmp_path, move_to_another_computer):
    host, first = socket.gethostname(), started(tmp_path / "out")
    age(tmp_path / "out" / locking.WRITER, 1)
    move_to_another_computer()
    second = started(tmp_path / "out")
    next(first)
    with pytest.raises(MsdaError, match=f"another export on {host} is writing"):
        next(second)
    list(first)
    assert contents(tmp_path / "out") == contents(export(*SMALL, out="alone").folder)


def test_a_silent_run_is_taken_over_and_stops_if_it_wakes(
    export, contents, tmp_path, move_to_another_computer
):
    first = started(tmp_path / "out")
    age(tmp_path / "out" / locking.WRITER, locking.SILENCE + 1)
    move_to_another_computer()
    export(*SMALL)
    with pytest.raises(MsdaError, match="taken over"):
        next(first)
    assert contents(tmp_path / "out") == contents(export(*SMALL, out="alone").folder)


def test_a_killed_runs_worker_leaves_the_next_run_alone(contents, tmp_path):
    first = started(tmp_path / "out")
    killed = locking.writer_of(tmp_path / "out")
    first.close()
    shutil.rmtree(tmp_path / "out")
    second = started(tmp_path / "out", seed=1)
    list(islice(second, 2))
    before = contents(tmp_path / "out")
    work(small_export(tmp_path / "out"), "records", "1", "2", str(os.getppid()), killed)
    assert contents(tmp_path / "out") == before
    second.close()

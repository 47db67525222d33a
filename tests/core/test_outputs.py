"""What `-o` writes, and what it leaves alone."""

import json
import os
import subprocess
import sys

import pytest
from hulls import box

from msda_core import read_drawings, read_recoveries

ENDINGS = {"recover": ".jsonl", "convert": ".jsonl", "evaluate": ".json", "train": ".npz"}


@pytest.fixture
def boxes(write):
    return lambda count: write(f"{count}.jsonl", [box(seed) for seed in range(count)])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", ENDINGS)
@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("source", "file"), [("drawing.json", "drawing.json"), ("export", "export/drawings.jsonl")]
)
def test_an_input_is_never_replaced(cli, released, command, link, source, file):
    link(released / file, out := released / f"link{ENDINGS[command]}")
    before = contents(released)
    for path in (out, released / file):
        run = cli(command, released / source, "-o", path, "--overwrite")
        assert run.status == 2 and "would destroy the input" in run.err
    assert contents(released) == before


@pytest.mark.parametrize("name", ["objects.jsonl", "manifest.json", "images/prisms-0000_R0.png"])
@pytest.mark.parametrize("sharded", [False, True])
def test_an_exports_stimuli_are_input_and_its_results_are_not(cli, released, name, sharded):
    source = part = released / "export"
    if sharded:
        (source := released / "shards").mkdir()
        part = part.rename(source / "shard-1-of-1")
    assert "would destroy" in cli("recover", source, "-o", part / name, "--overwrite").err
    assert cli("recover", source, "--model", "paper", "-o", part / "recoveries.jsonl").status == 0


def test_weights_recoveries_and_numbered_files_are_guarded_too(cli, released, boxes):
    export, weights = released / "export", (released / "paper.npz").rename(released / "weights")
    (released / "link.json").symlink_to(export / "recoveries.jsonl")
    (released / "m-0002.ply").symlink_to(boxes(2))
    for arguments in (
        ("recover", export, "--model", weights, "-o", weights),
        ("evaluate", export, "--model", weights, "-o", weights),
        ("evaluate", export, "--recoveries", export, "-o", released / "link.json"),
        ("recover", boxes(2), "-o", released / "m.ply"),
    ):
        assert "would destroy" in cli(*arguments, "--overwrite").err


@pytest.mark.parametrize(
    "arguments",
    [
        "recover x.csv",
        "recover x.stl",
        "recover x.jsonl.gz",
        "convert x.svg",
        "convert x.jsonl --to paper",
        "convert x.txt --to jsonl",
        "evaluate x.csv",
        "evaluate x.jsonl --json",
        "train x.pt",
    ],
)
def test_an_ending_that_is_not_written_is_refused_before_any_reading(cli, write, tmp_path, arguments):
    command, name, *options = arguments.split()
    run = cli(command, write("unreadable.jsonl", "?"), "-o", tmp_path / name, *options)
    assert run.status == 2 and "end its name in" in run.err
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(("command", "read"), [("recover", read_recoveries), ("convert", read_drawings)])
def test_json_is_one_list_and_no_ending_gives_lines(cli, boxes, tmp_path, command, read):
    printed = cli(command, boxes(2))
    for name in ("x.JSON", "x"):
        assert cli(command, boxes(2), "-o", tmp_path / name).status == 0
    assert json.loads((tmp_path / "x.JSON").read_text()) == printed.records
    assert [item.to_json() for item in read(tmp_path / "x.JSON")] == printed.records
    assert (tmp_path / "x").read_text() == printed.out


def test_numbered_files_leave_none_stale_and_take_none_of_the_users(cli, boxes, tmp_path):
    def recover(count, *options):
        run = cli("recover", boxes(count), "--model", "paper", "-o", tmp_path / "m.ply", *options)
        return run, sorted(path.stem for path in tmp_path.glob("*.ply"))

    assert recover(1)[1] == ["m"]
    assert recover(4)[0].status == 2
    assert recover(4, "--overwrite")[1] == ["m-0001", "m-0002", "m-0003", "m-0004"]
    assert recover(1)[0].status == 2
    (tmp_path / "m-2024.ply").write_bytes((tmp_path / "m-0003.ply").read_bytes())
    (tmp_path / "m-0004.ply").write_bytes((tmp_path / "m-0004.ply").read_bytes() + b"\n")
    run, names = recover(2, "--overwrite")
    assert names == ["m-0001", "m-0002", "m-0004", "m-2024"]
    assert "m-0004.ply and 1 more: not of this result" in run.err
    assert recover(1, "--overwrite")[1] == ["m", "m-0004", "m-2024"]


def test_numbered_files_appear_together_or_not_at_all(cli, boxes, write, tmp_path):
    source, mine = boxes(3), write("m-0003.ply", "mine")
    assert cli("recover", source, "--model", "paper", "-o", tmp_path / "m.ply").status == 2
    assert set(tmp_path.iterdir()) == {source, mine}
    assert mine.read_text() == "mine"


def on_cp1252(*arguments):
    run = subprocess.run(
        [sys.executable, "-m", "msda_core", *arguments],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    return run.stdout


def test_a_name_that_the_output_cannot_encode(write):
    path = write("Δ.jsonl", json.dumps(box().to_json() | {"id": "Δ"}))
    assert rb"\u0394.jsonl" in on_cp1252("evaluate", path, "--model", "paper")
    assert json.loads(on_cp1252("recover", path, "--model", "paper"))["id"] == "Δ"
    assert "Δ.jsonl" in on_cp1252("report", path, "--model", "paper").decode("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/stdout")
def test_standard_output_can_be_named(boxes):
    assert on_cp1252("convert", boxes(2), "-o", "/dev/stdout") == boxes(2).read_bytes().replace(b" ", b"")

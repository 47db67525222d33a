"""Time and memory of recovery against the baseline, and of each command at usual size and ten times that."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from harness import ROOT, add_reference_option, baseline, export, print_table, timed
from scipy.spatial.transform import Rotation

from msda_core import Drawing, read_drawings, recover, recover_stream
from msda_core.io.files import json_line
from msda_core.options import MODELS

BATCH = 2000
# A child's peak memory starts from its parent's, so each command gets a small parent.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def command(*arguments: object, program: tuple[object, ...] = ("-m", "msda_core")) -> tuple[float, float]:
    """A whole process's CPU seconds and peak megabytes."""
    words = [str(word) for word in (sys.executable, *program, *arguments)]
    seconds, kilobytes = subprocess.check_output([sys.executable, "-S", "-c", LAUNCHER, *words]).split()
    return float(seconds), int(kilobytes) / 1024


def written(path: Path, drawings: list[Drawing], count: int) -> Path:
    lines = [json_line(drawing.to_json()) for drawing in drawings]
    with path.open("w") as file:
        file.writelines(lines[index % len(lines)] for index in range(count))
    return path


def sheet(side: int) -> Drawing:
    """A curved grid of side × side vertices."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, side)] * 2))
    points = np.column_stack([x, y, 0.1 * np.sin(3 * y) - 0.3 * (x**2 + y**2)])
    points = Rotation.from_euler("xy", [20, 25], degrees=True).apply(points)
    index = np.arange(side**2).reshape(side, side)
    edges = [np.column_stack([own[1:].ravel(), own[:-1].ravel()]) for own in (index, index.T)]
    return Drawing(points[:, :2] / (1 - points[:, 2:] / 11), np.concatenate(edges), 11)


def against_baseline(drawings: list[Drawing], reference: Path, work: Path) -> Iterator[list[str]]:
    _, yardstick = baseline(reference, drawings, "msda")

    def batch(own: list[Drawing], model: str, backend: str) -> float:
        list(recover_stream(own, model, backend=backend))
        return timed(lambda: list(recover_stream((own * BATCH)[:BATCH], model, backend=backend)))[1] / BATCH

    without_cameras = [replace(drawing, camera=None) for drawing in drawings]
    for name, model, own in [
        *((m, m, drawings) for m in MODELS),
        ("full, no camera", "full", without_cameras),
    ]:
        single = np.mean([timed(partial(recover, drawing, model))[1] for drawing in own])
        whole = command("recover", written(work / "batch.jsonl", own, BATCH), "--model", model)[0] / BATCH
        times = batch(own, model, "numpy"), batch(own, model, "torch"), whole, float(single)
        yield [name, *(f"{1000 * seconds:.2f} ms, {yardstick / seconds:.1f}×" for seconds in times)]
    yield ["baseline msda", f"{1000 * yardstick:.1f} ms", "", "", ""]


def usual_and_tenfold(work: Path) -> Iterator[list[str]]:
    script = (ROOT / "batch_export.py",)
    rows: dict[str, list[tuple[float, float]]] = {}
    for factor in (1, 10):
        folder, out = work / f"set{factor}", work / f"out{factor}"
        objects = ("--preset", "novel", "--count", 20 * factor, "--blocks", 5 * factor)
        lines = export(work / f"lines{factor}", "novel", *objects[2:], "--images", "lines")
        pictures = sorted(lines.glob("images/*.svg"))[: 10 * factor]
        jobs: dict[str, tuple[object, ...]] = {
            "`batch_export.py`, 20 objects in 80 views": (*objects, "--out", folder),
            "`batch_export.py --images --recover`": (*objects, "--images", "--recover", "--out", out / "all"),
            "`recover`, 80 drawings": ("recover", folder),
            "`recover -o .obj`": ("recover", folder, "-o", out / "shapes.obj"),
            "`evaluate`": ("evaluate", folder),
            "`convert` to the paper's form": ("convert", folder, "-o", out / "form.txt"),
            "`convert` from the paper's form": ("convert", out / "form.txt"),
            "`convert` from 10 SVG files": ("convert", *pictures),
            "`train`, 2 epochs": ("train", folder, "--epochs", 2, "-o", out / "weights.npz"),
            "`report`": ("report", folder, "-o", out / "report.html"),
            "`experiment build`": ("experiment", "build", lines, "-o", out / "experiment"),
            "`experiment simulate`": ("experiment", "simulate", folder, "-o", out / "responses"),
            "`experiment analyze`": ("experiment", "analyze", out / "responses", "-o", out / "analysis"),
        }
        for name, arguments in jobs.items():
            measured = command(*arguments, program=script) if "batch_export" in name else command(*arguments)
            rows.setdefault(name, []).append(measured)
    for name, both in rows.items():
        yield [name, *map(time_and_memory, both)]


def extremes(drawings: list[Drawing], work: Path, longest: int) -> Iterator[list[str]]:
    large = written(work / "large.jsonl", [sheet(32)], 1)
    small = written(work / "small.jsonl", drawings, BATCH)
    jobs: dict[str, tuple[object, ...]] = {
        "`--help`": ("--help",),
        "One drawing of 100 vertices": ("recover", written(work / "medium.jsonl", [sheet(10)], 1)),
        "One drawing of 1,024 vertices": ("recover", large),
        f"{BATCH:,} small drawings": ("recover", small),
        "Both of those together": ("recover", large, small),
    }
    for count in (longest // 10, longest):
        jobs[f"{count:,} drawings"] = ("recover", written(work / f"{count}.jsonl", drawings, count))
    for name, arguments in jobs.items():
        yield [name, time_and_memory(command(*arguments))]


def time_and_memory(measured: tuple[float, float]) -> str:
    return f"{measured[0]:.2f} s, {measured[1]:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_reference_option(parser)
    parser.add_argument("--longest", type=int, default=20_000, help="drawings in the longest stream")
    parser.add_argument("--only", choices=("baseline", "commands", "extremes"))
    options = parser.parse_args()
    drawings = read_drawings(options.reference / "data/drawings/symmetric.jsonl")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        tables = {
            "baseline": (
                ["Model", "API, NumPy", "API, torch", "CLI, with start-up", "One drawing, NumPy"],
                against_baseline(drawings, options.reference, work),
            ),
            "commands": (["Command", "Usual", "Ten times"], usual_and_tenfold(work)),
            "extremes": (["`msda_core`", "Cost"], extremes(drawings, work, options.longest)),
        }
        for title, (header, rows) in tables.items():
            if options.only in (None, title):
                print_table(title, header, rows)


if __name__ == "__main__":
    main()

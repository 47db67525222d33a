"""Rebuilds the shipped weights: exports the training drawings, then trains on them.

A run that was stopped goes on where it was. The weights land in the work folder; copy them over those in
msda_core/weights/ to ship them.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FIRST_SEED = 1000  # benchmarks use seeds below it
# Objects of each preset. `paper` and `shepard_metzler` stay out, to show how the model generalises.
OBJECTS = {
    "warped": 16000, "creased": 5000, "cuboids": 2000, "novel": 4000, "hulls": 3000, "prisms": 2000,
    "joined_boxes": 2500, "regular": 6000, "machined": 3500, "made": 7000, "furniture": 3000,
}  # fmt: skip
# Each way of viewing, and its share of the objects.
VIEWINGS = {
    "usual": (0.56, []),
    "near": (0.08, ["--distance", "5.5"]),
    "far": (0.07, ["--distance", "24"]),
    "orthographic": (0.2, ["--projection", "orthographic"]),
    "wire": (0.045, ["--see-through"]),
    "wire-orthographic": (0.045, ["--see-through", "--projection", "orthographic"]),
}
VIEWS = 6


def export(folder: Path, preset: str, count: int, seed: int, options: list[str]) -> Path:
    command = [sys.executable, str(ROOT / "batch_export.py"), "--preset", preset, "--out", str(folder)]
    command += ["--count", str(count), "--seed", str(seed), "--min-distance", "0", "--quiet", *options]
    # Status 1 means that a few objects failed, which training does not mind.
    if subprocess.run(command, check=False).returncode not in (0, 1):
        raise SystemExit(f"could not export {folder}")
    return folder


def export_families(work: Path) -> list[Path]:
    jobs = [
        (work / f"{preset}-{viewing}", preset, round(count * share), seed, ["--views", str(VIEWS), *options])
        for preset, count in OBJECTS.items()
        for seed, (viewing, (share, options)) in enumerate(VIEWINGS.items(), FIRST_SEED)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda job: export(*job), jobs))


def train(inputs: list[Path], out: Path, options: list[str]) -> None:
    if out.exists():
        return
    resume = ["--resume"] if out.with_name(out.name + ".checkpoint").exists() else []
    command = [sys.executable, "-m", "msda_core", "train", *map(str, inputs), "-o", str(out)]
    if status := subprocess.run([*command, *options, *resume], check=False).returncode:
        raise SystemExit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the exports (about 1 GB) and the weights")
    work = parser.parse_args().work
    boxes = export(work / "boxes", "cuboids", 20000, 0, [])
    train([boxes], work / "paper.npz", ["--model", "paper", "--epochs", "10", "--batch-size", "32"])
    train(export_families(work), work / "full.npz", ["--model", "full"])


if __name__ == "__main__":
    main()

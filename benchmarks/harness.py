"""What the recovery benchmarks share: the test sets, the yardstick, and timing."""

import argparse
import importlib.util
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from msda_core import Drawing

ROOT = Path(__file__).resolve().parents[1]
Result = TypeVar("Result")


def add_reference_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reference",
        type=Path,
        default=ROOT.parent / "shared",
        help="the folder with baseline.py and data/drawings/ (default: ../shared)",
    )


def baseline(reference: Path, drawings: Sequence[Drawing], method: str) -> tuple[list[float], float]:
    """The SciPy yardstick's depth errors, with the better reversal for free, and its seconds a drawing."""
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location("baseline", reference / "baseline.py")
    assert spec is not None and spec.loader is not None
    module: Any = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    records, rng = [drawing.to_json() for drawing in drawings], np.random.default_rng(0)
    with threadpool_limits(1):
        depths, seconds = timed(lambda: [module.recover(record, method, 8, rng) for record in records])
    errors = [
        min(module.depth_error(sign * (z - z.mean()), record) for sign in (1, -1))
        for z, record in zip(depths, records, strict=True)
    ]
    return errors, seconds / len(records)


def export(folder: Path, preset: str, *options: object) -> Path:
    command = [
        sys.executable,
        ROOT / "batch_export.py",
        "--preset",
        preset,
        "--out",
        folder,
        "--quiet",
        *options,
    ]
    subprocess.run([str(part) for part in command], check=True, capture_output=True)
    return folder


def timed(run: Callable[[], Result]) -> tuple[Result, float]:
    """CPU seconds, so that ratios hold on a busy machine."""
    began = time.process_time()
    return run(), time.process_time() - began


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)

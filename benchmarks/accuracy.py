"""Error and speed of every model and both baselines on every set, with an ablation of each prior."""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import add_reference_option, baseline, export, print_table, timed

from msda_core import Drawing, Recovery, Score, load_model, recover_stream, score, summarise
from msda_core.geometry.graphs import largest_part, subdrawing
from msda_core.io.reading import read_drawings
from msda_core.models.full.model import FullModel
from msda_core.options import MODELS, PRIORS
from msda_core.report.picture import save_picture
from msda_core.truth import Truth

FRESH = ("--count", 50, "--views", 4, "--seed", 7, "--min-distance", 0)  # training uses seeds from 1000
OWN_SETS: dict[str, tuple[Any, ...]] = {
    "paper": ("paper",),
    "shepard_metzler": ("shepard_metzler", *FRESH, "--no-mirror-foils"),
    "novel": ("novel", *FRESH),
    "novel, see-through": ("novel", *FRESH, "--see-through"),
    "furniture": ("furniture", *FRESH),
}
IN_PARTS = ("shepard_metzler", "furniture")  # occlusion often cuts these into unconnected parts
GALLERY_SETS = ("paper", "symmetric", "symmetric_orthographic", "polyhedra", "machined", "novel")


@dataclass(frozen=True)
class Run:
    cases: list[tuple[Drawing, Recovery, Score]]
    seconds: float

    @property
    def summary(self) -> dict[str, Any]:
        return summarise([case[2] for case in self.cases])


def run(drawings: list[Drawing], model: Any) -> Run:
    list(recover_stream(drawings[:20], model))
    results, seconds = timed(lambda: list(recover_stream(drawings, model)))
    pairs = zip(drawings, results, strict=True)
    return Run([(d, r, score(d, r)) for d, r in pairs if isinstance(r, Recovery)], seconds / len(drawings))


def load_sets(reference: Path, work: Path) -> Iterator[tuple[str, list[Drawing]]]:
    for path in sorted(reference.glob("data/drawings/*.jsonl")):
        yield path.stem, read_drawings(path)
    for number, (name, options) in enumerate(OWN_SETS.items()):
        drawings = read_drawings(export(work / str(number), *options))
        yield name, drawings
        if name in IN_PARTS:
            yield f"{name}, largest part", [main_part(drawing) for drawing in drawings]


def main_part(drawing: Drawing) -> Drawing:
    kept = largest_part(drawing)
    return replace(subdrawing(drawing, kept), truth=Truth(drawing.true_z()[kept]))


def error_and_time(error: float, seconds: float) -> str:
    return f"{error:.3f} ({1000 * seconds:.1f} ms)"


def figure(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


def comparison_row(name: str, drawings: list[Drawing], full: Run, reference: Path) -> list[str]:
    runs = [full, *(run(drawings, model) for model in MODELS if model != "full")]
    cells = [error_and_time(own.summary["depth_error"], own.seconds) for own in runs]
    for method in ("msda", "planar"):
        if (reference / "baseline.py").exists() and name.split(",")[0] not in IN_PARTS and "," not in name:
            errors, seconds = baseline(reference, drawings, method)
            cells.append(error_and_time(float(np.median(errors)), seconds))
        else:
            cells.append("–")
    return [name, *cells]


def detail_row(name: str, summary: dict[str, Any]) -> list[str]:
    shares = ("with_mirror", "mirror_precision", "mirror_recall", "hidden_precision", "hidden_recall")
    tail = figure(summary["depth_error_p90"], 3), f"{summary['worse_than_flat']:.1%}"
    return [name, *tail, *(figure(summary[key]) for key in ("uncertainty_rank_correlation", *shares))]


def ablation_row(name: str, drawings: list[Drawing], full: Run, model: FullModel) -> list[str]:
    ablations = [*([prior] for prior in PRIORS), list(PRIORS)]
    runs = [full, *(run(drawings, model.without(*priors)) for priors in ablations)]
    errors = ([case[2].depth_error for case in own.cases] for own in runs)
    return [name, *(f"{np.median(own):.3f} / {np.mean(own):.3f}" for own in errors)]


def save_gallery(runs: dict[str, Run], path: Path) -> None:
    items = []
    for name in filter(runs.__contains__, GALLERY_SETS):
        cases = sorted(runs[name].cases, key=lambda case: case[2].depth_error)
        for label, share in (("median", 0.5), ("90th percentile", 0.9), ("worst", 1)):
            drawing, recovery, own = cases[round(share * (len(cases) - 1))]
            caption = f"{name}, {label}\nerror {own.depth_error:.2f}, expected {recovery.uncertainty:.2f}"
            items.append((caption, drawing, recovery))
    save_picture(items, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_reference_option(parser)
    parser.add_argument("--gallery", type=Path, help="also save a picture of typical and worst cases")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        sets = dict(load_sets(options.reference, Path(work)))
    model = load_model("full")
    assert isinstance(model, FullModel)
    runs = {name: run(drawings, model) for name, drawings in sets.items()}
    if options.gallery:
        save_gallery(runs, options.gallery)
    pooled = summarise([case[2] for own in runs.values() for case in own.cases])
    header = ["Set", "90th percentile", "Above 1", "Uncertainty ρ", "With a mirror", "Mirrors right"]
    print_table(
        "The full model in detail",
        [*header, "Mirrors found", "Hidden right", "Hidden found"],
        [*(detail_row(name, own.summary) for name, own in runs.items()), detail_row("all together", pooled)],
    )
    for title, columns, row in (
        (
            "Median depth error, and CPU time a drawing",
            [*MODELS, "baseline msda", "baseline planar"],
            partial(comparison_row, reference=options.reference),
        ),
        (
            "Median / mean depth error with one prior left out",
            ["all priors", *(f"no {prior}" for prior in PRIORS), "network alone"],
            partial(ablation_row, model=model),
        ),
    ):
        print_table(title, ["Set", *columns], (row(name, sets[name], runs[name]) for name in sets))


if __name__ == "__main__":
    main()

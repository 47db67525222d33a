"""Train the paper's network by its protocol, and draw its model results beside ours and the controls."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import MsdaError
from ..options import MODELS
from .output import table
from .report import add_destination, add_seed

EXPORTS = {"cuboids": "--preset cuboids --count 1100", "paper": "--preset paper"}


def add_arguments(parser: ArgumentParser) -> None:
    for name, recipe in EXPORTS.items():
        meaning = f"an export made with {recipe} (default: out/{name})"
        parser.add_argument(f"--{name}", type=Path, default=Path("out", name), metavar="DIR", help=meaning)
    add_destination(
        parser, "the folder to write (default: out/reproduction)", default=Path("out/reproduction")
    )
    parser.add_argument(
        "--model",
        action="append",
        help=f"a model or weights file to show as well; can be repeated (default: {', '.join(MODELS)})",
    )
    parser.add_argument("--quick", action="store_true", help="a small run for tests, with no other models")
    add_seed(parser)


def run(options: Namespace) -> int:
    for name, recipe in EXPORTS.items():
        if not (path := getattr(options, name)).exists():
            raise MsdaError(f"{path} does not exist. To make it: msda_export {recipe} --out {path}")
    from ..behaviour.stimuli import StimulusSet
    from ..io.reading import read_drawings
    from ..paper.published import is_paper_set
    from ..paper.report import reproduction_report
    from ..paper.reproduction import QUICK, Protocol, reproduce, split_cuboids
    from ..report.document import REPORT, ReportFile
    from ..report.runs import run_models

    file = ReportFile(options.out / REPORT, options.overwrite)
    cuboids, stimuli = read_drawings(options.cuboids), StimulusSet.read(options.paper)
    protocol = QUICK if options.quick else Protocol()
    training, unseen = split_cuboids(cuboids, protocol)
    if not is_paper_set(stimuli):
        raise MsdaError(
            f"{options.paper} is not an export of the `paper` preset, with its own views and camera"
        )
    others = run_models(
        stimuli.drawings, options.model or ([] if options.quick else list(MODELS)), options.seed
    )
    result = reproduce(
        training,
        unseen,
        stimuli,
        [run.source() for run in others],
        protocol,
        options.seed,
        lambda text: print(text, file=sys.stderr),
    )
    document = reproduction_report(result, others)
    file.write(document, {"paper.npz": result.weights})
    rows = document.table("published-and-ours")
    print(table(list(rows[0]), (list(row.values()) for row in rows)), end="")
    print(f"Wrote {file.path}", file=sys.stderr)
    return 0

"""Write one offline HTML page on an export, a drawings file or its recoveries."""

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from .arguments import MODEL_HELP, add_distance, add_inputs
from .output import Tally


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_destination(
        parser, "the page to write; its figures and tables go beside it (default: standard output)"
    )
    parser.add_argument(
        "--model", action="append", default=[], help=f"also run {MODEL_HELP}; can be repeated"
    )
    add_distance(parser)
    add_pairing(parser)
    add_noise(parser)
    add_seed(parser)


def add_destination(parser: ArgumentParser, meaning: str, **options: Any) -> None:
    parser.add_argument("-o", "--out", type=Path, help=meaning, **options)
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files that are yours, or were edited"
    )


def add_pairing(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--pair", choices=("block", "foil"), help="where a different object comes from (default: block)"
    )


def add_noise(parser: ArgumentParser) -> None:
    parser.add_argument("--noise", type=_noise, help="the simulated observer's, in RMS radii (default: 0.05)")


def add_seed(parser: ArgumentParser, default: int | None = 0) -> None:
    parser.add_argument("--seed", type=_seed, default=default, help="for every random choice (default: 0)")


def _noise(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise ArgumentTypeError(f"must be a number above 0, not {text!r}")


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 1 << 62:
        raise ArgumentTypeError(f"must be a whole number, 0 or more, not {text!r}")
    return int(text)


def run(options: Namespace) -> int:
    from ..behaviour.observer import NOISE
    from ..recovery import Failure
    from ..report.document import ReportFile, rendered
    from ..report.runs import gather
    from ..report.stimulus_report import stimulus_report

    file = options.out and ReportFile(options.out, options.overwrite)
    gathered, tally = gather(options.inputs, options.model, options.seed, options.distance), Tally()
    for item in gathered.unreadable:
        tally.fail(item.id, item.message)
    for result in (result for run in gathered.runs for result in run.results):
        if isinstance(result, Failure):
            tally.fail(result.id, result.message)
        else:
            tally.done += 1
    status, more = tally.status(), len(options.inputs) - 1
    document = stimulus_report(
        f"Recovered shapes: {options.inputs[0].resolve().name}" + f" and {more} more" * (more > 0),
        gathered,
        pairing=options.pair or "block",
        noise=options.noise or NOISE,
        seed=options.seed,
    )
    if file:
        file.write(document)
        print(f"Wrote {options.out}", file=sys.stderr)
    else:
        sys.stdout.buffer.write(rendered(document, None)[0])
    return status

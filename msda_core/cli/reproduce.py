"""Train the paper's network by its protocol, and draw its model results beside ours and the controls."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..options import MODELS, PAPER_EXPORTS
from .arguments import add_models, add_output, add_seed, given_options
from .output import print_rows, say


def add_arguments(parser: ArgumentParser) -> None:
    for name, recipe in PAPER_EXPORTS.items():
        meaning = f"an export made with {recipe} (default: out/{name})"
        parser.add_argument(f"--{name}", type=Path, metavar="DIR", help=meaning)
    add_output(parser, "the folder to write (default: out/reproduction)", default=Path("out/reproduction"))
    add_models(parser, f"a model or weights file to show as well (default: {', '.join(MODELS)})")
    parser.add_argument("--quick", action="store_true", help="a small run for tests, with no other models")
    add_seed(parser)


def run(options: Namespace) -> int:
    from ..report.html import REPORT
    from ..workflows.reproducing import reproduce

    document = reproduce(**given_options(options))
    if document.stamp:
        print(document.stamp)
    print_rows(document.table("published-and-ours"))
    say(f"Wrote {options.out / REPORT}")
    return 0

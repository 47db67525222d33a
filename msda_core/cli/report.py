"""Write one offline HTML page on an export, a drawings file or its recoveries."""

import sys
from argparse import ArgumentParser, Namespace

from .arguments import (
    MODEL_HELP,
    add_distance,
    add_inputs,
    add_models,
    add_noise,
    add_output,
    add_pairing,
    add_seed,
    given_options,
)
from .output import say


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser, "the .html page to write; figures and tables go beside it (default: standard output)")
    add_models(parser, f"also run {MODEL_HELP}")
    for add in (add_distance, add_pairing, add_noise, add_seed):
        add(parser)


def run(options: Namespace) -> int:
    from ..report.html import page_and_files
    from ..workflows.reporting import make_report

    document = make_report(*options.inputs, **given_options(options, "inputs"))
    if options.out:
        say(f"Wrote {options.out}")
    else:
        sys.stdout.buffer.write(page_and_files(document, None)[0])
    return int(document.failures > 0)

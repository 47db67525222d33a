"""Estimate each vertex's depth, and write one JSON line for each drawing."""

from argparse import ArgumentParser, Namespace

from ..options import DEFAULT_MODEL
from .arguments import MODEL_HELP, PRIORS_HELP, add_inputs, add_output, add_run_options
from .output import Tally, results_file, with_progress


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--model", help=MODEL_HELP)
    choice.add_argument("--priors", help=f"minimise just these, with no network: {PRIORS_HELP}")
    add_run_options(parser)


def run(options: Namespace) -> int:
    from ..formats.files import json_line
    from ..formats.reading import stream_drawings
    from ..formats.recovery import Failure
    from ..recovering import recover_stream

    results = recover_stream(
        stream_drawings(options.inputs),
        options.model or DEFAULT_MODEL,
        priors=options.priors,
        backend=options.backend,
        device=options.device,
        seed=options.seed,
    )
    tally = Tally()
    with results_file(options, '{"format":"msda-recovery/') as file:
        for result in with_progress(results):
            file.write(json_line(result.to_json()))
            if isinstance(result, Failure):
                tally.fail(result.id, result.message)
            else:
                tally.done += 1
        return tally.status()

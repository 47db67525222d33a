"""Estimate each vertex's depth. Writes one JSON line for each drawing, or meshes, or a picture."""

from argparse import ArgumentParser, Namespace

from .arguments import (
    FILE_HELP,
    MODEL_HELP,
    PRIORS_HELP,
    add_backend,
    add_device,
    add_distance,
    add_inputs,
    add_output,
    add_seed,
    given_options,
)


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser, f"{FILE_HELP}; by its ending .jsonl, .obj, .ply, or a picture as .png, .pdf or .svg")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--model", help=MODEL_HELP)
    choice.add_argument("--priors", help=f"minimise just these, with no network: {PRIORS_HELP}")
    for add in (add_distance, add_backend, add_device, add_seed):
        add(parser)


def run(options: Namespace) -> int:
    from ..io.reading import stream_drawings
    from ..recovering import with_recoveries
    from ..workflows.saving import save_recoveries

    keywords = given_options(options, "inputs", "out", "overwrite", "distance", "model")
    outcomes = with_recoveries(stream_drawings(options.inputs, options.distance), options.model, **keywords)
    return int(save_recoveries(outcomes, options.out, overwrite=options.overwrite) > 0)

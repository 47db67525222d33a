"""Write drawings as JSON lines, or in the paper's form: vertices and a connection vector."""

from argparse import ArgumentParser, Namespace

from .arguments import FILE_HELP, add_distance, add_inputs, add_output, viewpoint_options


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser, f"{FILE_HELP}: .jsonl, .json, or .txt for the paper's form")
    add_distance(parser)
    parser.add_argument(
        "--to", choices=("jsonl", "paper"), help="where no ending of -o says which (default: jsonl)"
    )


def run(options: Namespace) -> int:
    from ..io.files import check_not_input
    from ..io.reading import stream_drawings
    from ..workflows.saving import save_drawings

    check_not_input(options.out, options.inputs)
    drawings = stream_drawings(options.inputs, **viewpoint_options(options))
    return int(save_drawings(drawings, options.out, form=options.to, overwrite=options.overwrite) > 0)

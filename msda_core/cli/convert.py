"""Write drawings as JSON lines, or in the paper's form: vertices and a connection vector."""

from argparse import ArgumentParser, Namespace

from .arguments import FILE_HELP, add_distance, add_inputs, add_output


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser, FILE_HELP)
    add_distance(parser)
    parser.add_argument(
        "--to", choices=("jsonl", "paper"), help="default: paper if -o ends in .txt, else jsonl"
    )


def run(options: Namespace) -> int:
    from ..io.reading import stream_drawings
    from ..workflows.saving import save_drawings

    drawings = stream_drawings(options.inputs, options.distance)
    return int(save_drawings(drawings, options.out, form=options.to, overwrite=options.overwrite) > 0)

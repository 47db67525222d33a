"""Write drawings as JSON lines, or in the paper's form: vertices and a connection vector."""

from argparse import ArgumentParser, Namespace

from ..errors import DrawingError
from .arguments import add_distance, add_inputs, add_output
from .output import Tally, results_file, with_progress


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser)
    add_distance(parser)
    parser.add_argument(
        "--to", choices=("jsonl", "paper"), help="default: paper if -o ends in .txt, else jsonl"
    )


def run(options: Namespace) -> int:
    from ..io.files import json_line
    from ..io.paper_form import paper_form
    from ..io.reading import Unreadable, stream_drawings

    as_text = options.to == "paper" if options.to else str(options.out).lower().endswith(".txt")
    drawings, tally = stream_drawings(options.inputs, options.distance), Tally()
    # Drawings are a user's source data, so no earlier file counts as ours to replace.
    with results_file(options, opening=None) as file:
        for item in with_progress(drawings):
            if isinstance(item, Unreadable):
                tally.fail(item.id, item.message)
                continue
            try:
                file.write(paper_form(item) if as_text else json_line(item.to_json()))
            except (DrawingError, ValueError) as error:
                tally.fail(item.id, str(error))
            else:
                tally.done += 1
        return tally.status()

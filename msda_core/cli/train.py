"""Train a network on drawings, and write its weights for `--model`."""

from argparse import ArgumentParser, Namespace

from .arguments import PRIORS_HELP, add_device, add_inputs, add_output, add_seed, given_options
from .output import say


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser, "the weights file to write (.npz)", required=True)
    parser.add_argument(
        "--model",
        choices=("paper", "full"),
        default="paper",
        help="the paper's network (default), which never sees true depth, or the one of `full`, which does",
    )
    parser.add_argument(
        "--priors", help=f"the paper's network learns from these instead of SDA: {PRIORS_HELP}"
    )
    parser.add_argument("--epochs", type=int, help="default: 10 for paper, 9 for full")
    parser.add_argument("--batch-size", type=int, help="default: 5 for paper, 64 for full")
    parser.add_argument(
        "--learning-rate", type=float, help="the peak of a cosine schedule (0.002; 0.003 for full)"
    )
    parser.add_argument("--max-vertices", type=int, help="that the paper's network will take (default: 64)")
    parser.add_argument("--start", metavar="FILE.npz", help="begin from these weights, not from random ones")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    add_device(parser)
    add_seed(parser)


def run(options: Namespace) -> int:
    from ..io.files import check_not_input
    from ..io.reading import every_drawing, stream_drawings
    from ..training.options import checkpoint_of
    from ..training.train import train

    for file in (options.out, checkpoint_of(options.out)):
        check_not_input(file, options.inputs)
    drawings = every_drawing(stream_drawings(options.inputs, whole_objects=True))
    train(drawings, progress=True, **given_options(options, "inputs"))
    say(f"Wrote {options.out}")
    return 0

"""Train a network on drawings, and write its weights for `--model`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from .arguments import PRIORS_HELP, add_device_and_seed, add_inputs


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("-o", "--out", type=Path, required=True, help="the weights file to write (.npz)")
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
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument("--overwrite", action="store_true", help="replace existing weights or a checkpoint")
    add_device_and_seed(parser)


def run(options: Namespace) -> int:
    from ..io.reading import every_drawing
    from ..io.whole_objects import stream_with_objects
    from ..training.train import train

    settings = {name: value for name, value in vars(options).items() if name not in ("run", "inputs")}
    train(every_drawing(stream_with_objects(options.inputs)), progress=True, **settings)
    print(f"Wrote {options.out}", file=sys.stderr)
    return 0

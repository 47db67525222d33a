"""Train a network on drawings, and write its weights for `--model`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from .arguments import add_device_and_seed, add_inputs


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("-o", "--out", type=Path, required=True, help="the weights file to write (.npz)")
    parser.add_argument("--epochs", type=int, help="default: 10")
    parser.add_argument("--batch-size", type=int, help="default: 5")
    parser.add_argument("--learning-rate", type=float, help="the peak of a cosine schedule (default: 0.002)")
    parser.add_argument(
        "--max-vertices", type=int, default=64, help="the most that it will take (default: 64)"
    )
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument("--overwrite", action="store_true", help="replace existing weights or a checkpoint")
    add_device_and_seed(parser)


def run(options: Namespace) -> int:
    from ..formats.reading import read_drawings
    from ..training.train import train

    settings = {name: value for name, value in vars(options).items() if name not in ("run", "inputs")}
    train(read_drawings(*options.inputs), progress=True, **settings)
    print(f"Wrote {options.out}", file=sys.stderr)
    return 0

"""The options that sub-commands share."""

from argparse import ArgumentParser
from pathlib import Path

from ..options import BACKENDS, DEFAULT_MODEL, MODELS, PRIORS

MODEL_HELP = f"{', '.join(MODELS)}, or a weights file from `train` (default: {DEFAULT_MODEL})"
PRIORS_HELP = f"such as msda,symmetry=2; from {', '.join(PRIORS)}"


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="an export folder, or a .jsonl, .json, .svg, .csv, .tsv, .txt or .pickle file",
    )


def add_distance(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--distance",
        type=float,
        help="take drawings that name no camera as perspective, from this far away in their own units",
    )


def add_output(parser: ArgumentParser, formats: str = "") -> None:
    parser.add_argument(
        "-o", "--out", type=Path, help=f"the file to write (default: standard output){formats}"
    )
    parser.add_argument("--overwrite", action="store_true", help="let -o replace a file of another kind")


def add_run_options(parser: ArgumentParser) -> None:
    parser.add_argument("--backend", choices=BACKENDS, help="default: numpy on the CPU, torch elsewhere")
    add_device_and_seed(parser)


def add_device_and_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--device", help="a torch device, such as cuda (default: cpu)")
    parser.add_argument("--seed", type=int, default=0, help="for every random choice (default: 0)")

"""Score models, or stored recoveries, against the drawings' true depth."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..versions import EVALUATION_FORMAT
from .arguments import (
    FILE_HELP,
    MODEL_HELP,
    PRIORS_HELP,
    add_backend,
    add_device,
    add_inputs,
    add_output,
    add_seed,
    given_options,
    weights_files,
)
from .output import text_table

HEADINGS = {
    "depth_error": "depth error",
    "depth_error_p90": "90th pct",
    "worse_than_flat": "share > 1",
    "angle_error": "angle error",
    "sda": "SDA",
    "true_sda": "true SDA",
}
STRUCTURE_HEADINGS = {
    "uncertainty_rank_correlation": "uncertainty rho",
    "within_uncertainty_90": "within 90th",
    "sure_and_wrong": "sure, wrong",
    "with_mirror": "with mirror",
    "mirror_precision": "mirrors right",
    "mirror_recall": "mirrors found",
    "hidden_precision": "hidden right",
    "hidden_recall": "hidden found",
}
LEGEND = "Medians over the scored drawings. Depth error: 0 is exact, 1 is a flat answer. Angles in radians."


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser, f"{FILE_HELP}: .txt for the table, or .json")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--model",
        dest="models",
        action="append",
        metavar="MODEL",
        help=MODEL_HELP + "; repeat it to compare models",
    )
    source.add_argument("--priors", action="append", help=f"{PRIORS_HELP}; repeat it to compare")
    source.add_argument("--recoveries", type=Path, help="score this output of `recover` instead")
    parser.add_argument(
        "--by", metavar="FIELD", help="a row for each value of a field: object, view, id, ..."
    )
    parser.add_argument(
        "--json", action="store_true", help="JSON in place of a table (default for -o *.json)"
    )
    for add in (add_backend, add_device, add_seed):
        add(parser)


def run(options: Namespace) -> int:
    from ..io.export_folder import RECOVERIES
    from ..io.files import check_ending, check_not_input, text_output
    from ..io.reading import input_files
    from ..workflows.evaluating import evaluate

    stored = (
        [options.recoveries, *input_files([options.recoveries], RECOVERIES)] if options.recoveries else []
    )
    check_not_input(options.out, [*options.inputs, *stored, *weights_files(options.models or [])])
    as_json = check_ending(options.out, (".txt", ".json")) == ".json" or options.json
    opening = '{\n "format": "msda-evaluation/' if as_json else LEGEND.partition(".")[0]
    with text_output(options.out, options.overwrite, opening) as file:
        rows = evaluate(*options.inputs, **given_options(options, "inputs", "out", "overwrite", "json"))
        record = {"format": EVALUATION_FORMAT, "rows": rows}
        file.write(json.dumps(record, indent=1) + "\n" if as_json else _text(rows))
    return int(any(row["failed"] for row in rows))


def _text(rows: list[dict[str, Any]]) -> str:
    text = f"{LEGEND}\n" + _table(rows, {"scored": "scored", "failed": "failed", **HEADINGS})
    if structured := [row for row in rows if "with_mirror" in row]:
        text += "\n" + _table(structured, STRUCTURE_HEADINGS)
    return text


def _table(rows: list[dict[str, Any]], headings: dict[str, str]) -> str:
    keys = [
        key for key in ("input", "model", "group", *headings) if any(row.get(key) is not None for row in rows)
    ]
    return text_table(
        [headings.get(key, key) for key in keys], ([row.get(key) for key in keys] for row in rows)
    )

"""Score models, or stored recoveries, against the drawings' true depth."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..errors import MsdaError
from ..options import DEFAULT_MODEL
from .arguments import MODEL_HELP, add_inputs, add_output, add_run_options
from .output import Tally, results_file, table, with_progress

FORMAT = "msda-evaluation/1"
HEADINGS = {
    "depth_error": "depth error",
    "depth_error_p90": "90th pct",
    "worse_than_flat": "share > 1",
    "angle_error": "angle error",
    "sda": "SDA",
    "true_sda": "true SDA",
}
LEGEND = "Medians over the scored drawings. Depth error: 0 is exact, 1 is a flat answer. Angles in radians."


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--model", action="append", help=MODEL_HELP + "; repeat it to compare models")
    source.add_argument("--recoveries", type=Path, help="score this output of `recover` instead")
    parser.add_argument(
        "--by", metavar="FIELD", help="a row for each value of a field: object, view, id, ..."
    )
    parser.add_argument(
        "--json", action="store_true", help="JSON in place of a table (default for -o *.json)"
    )
    add_run_options(parser)


def run(options: Namespace) -> int:
    from ..formats.reading import stream_drawings
    from ..scoring.evaluation import evaluate, with_new_recoveries, with_stored_recoveries

    as_json = options.json or str(options.out).lower().endswith(".json")
    if options.recoveries:
        if len(options.inputs) > 1:
            raise MsdaError("--recoveries goes with one INPUT")
        runs = [
            (options.inputs[0], with_stored_recoveries(stream_drawings(options.inputs), options.recoveries))
        ]
    else:
        settings = {"backend": options.backend, "device": options.device, "seed": options.seed}
        runs = [
            (source, with_new_recoveries(stream_drawings([source]), model, **settings))
            for source in options.inputs
            for model in options.model or [DEFAULT_MODEL]
        ]
    tally, rows = Tally(), []
    with results_file(options, '{\n "format": "msda-evaluation/' if as_json else LEGEND[:30]) as file:
        for source, pairs in runs:
            for row in evaluate(with_progress(pairs), options.by, tally.fail):
                rows.append({"input": str(source), **row})
                tally.done += row["scored"]
        status = tally.status()
        file.write(json.dumps({"format": FORMAT, "rows": rows}, indent=1) + "\n" if as_json else _text(rows))
        return status


def _text(rows: list[dict[str, Any]]) -> str:
    columns = [
        key
        for key in ("input", "model", "group", "scored", "failed", *HEADINGS)
        if any(row.get(key) is not None for row in rows)
    ]
    header = [HEADINGS.get(key, key) for key in columns]
    return f"{LEGEND}\n" + table(header, ([row.get(key) for key in columns] for row in rows))

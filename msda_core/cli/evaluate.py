"""Score models, or stored recoveries, against the drawings' true depth."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..errors import MsdaError
from ..options import DEFAULT_MODEL
from .arguments import MODEL_HELP, PRIORS_HELP, add_inputs, add_output, add_run_options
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
STRUCTURE_HEADINGS = {
    "uncertainty_rank_correlation": "uncertainty rho",
    "with_mirror": "with mirror",
    "mirror_precision": "mirrors right",
    "mirror_recall": "mirrors found",
    "hidden_precision": "hidden right",
    "hidden_recall": "hidden found",
}
LEGEND = "Medians over the scored drawings. Depth error: 0 is exact, 1 is a flat answer. Angles in radians."


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--model", action="append", help=MODEL_HELP + "; repeat it to compare models")
    source.add_argument("--priors", action="append", help=f"{PRIORS_HELP}; repeat it to compare")
    source.add_argument("--recoveries", type=Path, help="score this output of `recover` instead")
    parser.add_argument(
        "--by", metavar="FIELD", help="a row for each value of a field: object, view, id, ..."
    )
    parser.add_argument(
        "--json", action="store_true", help="JSON in place of a table (default for -o *.json)"
    )
    add_run_options(parser)


def run(options: Namespace) -> int:
    from ..io.whole_objects import stream_with_objects
    from ..recovering import with_recoveries
    from ..scoring.evaluation import evaluate, with_stored_recoveries

    as_json = options.json or str(options.out).lower().endswith(".json")
    if options.recoveries:
        if len(options.inputs) > 1:
            raise MsdaError("--recoveries goes with one INPUT")
        runs = [
            (
                options.inputs[0],
                with_stored_recoveries(stream_with_objects(options.inputs), options.recoveries),
            )
        ]
    else:
        settings = {"backend": options.backend, "device": options.device, "seed": options.seed}
        runs = [
            (source, with_recoveries(stream_with_objects([source]), model, priors=priors, **settings))
            for source in options.inputs
            for model in options.model or [DEFAULT_MODEL]
            for priors in options.priors or [None]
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
    text = f"{LEGEND}\n" + _table(rows, {"scored": "scored", "failed": "failed", **HEADINGS})
    if structured := [row for row in rows if "with_mirror" in row]:
        text += "\n" + _table(structured, STRUCTURE_HEADINGS)
    return text


def _table(rows: list[dict[str, Any]], headings: dict[str, str]) -> str:
    keys = [
        key for key in ("input", "model", "group", *headings) if any(row.get(key) is not None for row in rows)
    ]
    return table([headings.get(key, key) for key in keys], ([row.get(key) for key in keys] for row in rows))

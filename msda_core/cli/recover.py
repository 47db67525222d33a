"""Estimate each vertex's depth. Writes one JSON line for each drawing, or meshes, or a picture."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from ..options import DEFAULT_MODEL
from .arguments import MODEL_HELP, PRIORS_HELP, add_distance, add_inputs, add_output, add_run_options
from .output import Tally, check_replaceable, results_file, with_progress

if TYPE_CHECKING:
    from ..drawing import Drawing
    from ..recovering import Pair
    from ..recovery import Recovery

    Shapes = Iterator[tuple[Drawing, Recovery]]

PICTURES = (".png", ".pdf", ".svg")
MOST_IN_PICTURE = 24


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_output(parser, "; by its ending .jsonl, .obj, .ply, or a picture as .png, .pdf or .svg")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--model", help=MODEL_HELP)
    choice.add_argument("--priors", help=f"minimise just these, with no network: {PRIORS_HELP}")
    add_distance(parser)
    add_run_options(parser)


def run(options: Namespace) -> int:
    from ..io.reading import stream_drawings
    from ..recovering import with_recoveries

    pairs = with_recoveries(
        stream_drawings(options.inputs, options.distance),
        options.model or DEFAULT_MODEL,
        priors=options.priors,
        backend=options.backend,
        device=options.device,
        seed=options.seed,
    )
    tally = Tally()
    pairs = _counted(with_progress(pairs), tally)
    suffix = options.out.suffix.lower() if options.out else ""
    if write := {".obj": _write_obj, ".ply": _write_ply, **dict.fromkeys(PICTURES, _write_picture)}.get(
        suffix
    ):
        write(_shapes(pairs), options)
    else:
        _write_json(pairs, options)
    return tally.status()


def _counted(pairs: "Iterable[Pair]", tally: Tally) -> "Iterator[Pair]":
    from ..recovery import Failure

    for drawing, result in pairs:
        if isinstance(result, Failure):
            tally.fail(result.id, result.message)
        else:
            tally.done += 1
        yield drawing, result
    tally.check_any_done()


def _shapes(pairs: "Iterable[Pair]") -> "Shapes":
    """A mesh has no field for a doubt, so it goes to standard error."""
    from ..drawing import Drawing
    from ..recovery import Recovery

    for drawing, result in pairs:
        if isinstance(drawing, Drawing) and isinstance(result, Recovery):
            if result.ambiguity:
                print(f"msda_core: {result.id} cannot fix its depth: {result.ambiguity}", file=sys.stderr)
            yield drawing, result


def _write_json(pairs: "Iterable[Pair]", options: Namespace) -> None:
    from ..io.files import json_line

    with results_file(options, '{"format":"msda-recovery/') as file:
        file.writelines(json_line(result.to_json()) for _, result in pairs)


def _write_obj(shapes: "Shapes", options: Namespace) -> None:
    from ..io.meshes import mesh_of, obj_text

    written = 0
    with results_file(options, opening=None) as file:
        for drawing, recovery in shapes:
            file.write(obj_text(mesh_of(drawing, recovery), written))
            written += len(recovery.z)


def _write_ply(shapes: "Shapes", options: Namespace) -> None:
    """The format holds one mesh, so several drawings give numbered files."""
    from ..io.meshes import mesh_of, ply_text

    first = list(islice(shapes, 2))
    for number, (drawing, recovery) in enumerate(chain(first, shapes), 1):
        path = options.out.with_stem(f"{options.out.stem}-{number:04}") if len(first) > 1 else options.out
        with results_file(Namespace(out=path, overwrite=options.overwrite), opening=None) as file:
            file.write(ply_text(mesh_of(drawing, recovery)))


def _write_picture(shapes: "Shapes", options: Namespace) -> None:
    from ..io.files import replacing
    from ..report.picture import save_picture

    check_replaceable(options, opening=None)
    shown = list(islice(shapes, MOST_IN_PICTURE + 1))
    if len(shown) > MOST_IN_PICTURE:
        print(f"msda_core: a picture holds the first {MOST_IN_PICTURE}; `report` shows all", file=sys.stderr)
    items = [
        (f"{str(recovery.id)[-34:]}\n{recovery.projection}", drawing, recovery) for drawing, recovery in shown
    ]
    with replacing(options.out) as scratch:
        save_picture(items[:MOST_IN_PICTURE], scratch)

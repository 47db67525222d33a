"""The batch export, as a command."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import bpy

from msda_core.errors import MsdaError
from msda_core.options import DEFAULT_MODEL

from .export.options import job_from, make_parser
from .export.progress import run_steps
from .export.recovering import check_recovery, recovery_steps
from .export.running import Export
from .export.workers import run_in_parallel, work

FAILURES_SHOWN = 20


def main(arguments: Sequence[str] | None = None, script: Path | None = None) -> int:
    """Returns the exit status. `script` is the file that called, which workers then run too."""
    arguments = _own_arguments() if arguments is None else list(arguments)
    try:
        return _export(arguments, script)
    except SystemExit as stop:  # from argparse
        return int(stop.code or 0)
    except (MsdaError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to resume.", file=sys.stderr)
        return 130


def _export(arguments: list[str], script: Path | None) -> int:
    options = make_parser(script.name if script else "msda_export").parse_args(arguments)
    export = Export(job_from(options))
    if options.worker:
        work(export, *options.worker)
        return 0
    model = options.model or DEFAULT_MODEL
    if options.recover:
        check_recovery(export, model)
    run = partial(run_steps, show=not options.quiet)
    parallel = partial(run_in_parallel, command=[*_launcher(script), *arguments], jobs=options.jobs)
    run(export.steps(parallel) if options.jobs > 1 else export.steps())
    failures = list(export.manifest["failures"])
    if options.recover:
        run(recovery_steps(export, model))
        if count := export.manifest["recovery"]["failures"]:
            failures.insert(0, f"{count} drawings could not be recovered; recoveries.jsonl says why")
    for failure in failures[:FAILURES_SHOWN]:
        print(f"failed: {failure}", file=sys.stderr)
    if len(failures) > FAILURES_SHOWN:
        print(f"manifest.json lists all {len(export.manifest['failures'])} failures", file=sys.stderr)
    objects, drawings = export.manifest["objects"], export.manifest["drawings"]
    print(f"{export.folder.path}: {objects:,} objects, {drawings:,} drawings", file=sys.stderr)
    return int(bool(failures))


def _own_arguments() -> list[str]:
    """The Blender program keeps those before `--` for itself."""
    if "--" in sys.argv:
        return sys.argv[sys.argv.index("--") + 1 :]
    return [] if bpy.app.binary_path else sys.argv[1:]


def _launcher(script: Path | None) -> list[str]:
    if script and bpy.app.binary_path:
        return [bpy.app.binary_path, "--background", "--factory-startup", "--python", str(script), "--"]
    return [sys.executable, str(script)] if script else [sys.executable, "-m", __spec__.name]


if __name__ == "__main__":
    sys.exit(main())

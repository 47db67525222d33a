"""Adds recoveries to a finished export."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice

from msda_core.errors import MsdaError
from msda_core.io import export_folder as names
from msda_core.io.files import json_line, replacing
from msda_core.io.reading import stream_drawings
from msda_core.recovery import Failure

from .running import Export
from .stages import Progress


def check_recovery(export: Export, model: str) -> None:
    """Raises if `recovery_steps` would, so that no time goes into the export first."""
    if find_spec("array_api_compat") is None:
        raise MsdaError(
            "--recover needs array_api_compat, which this Blender lacks. Install and enable the extension "
            "zip (python build_addon.py makes it), whose wheels bring it; or export without --recover, "
            "and run msda_core recover on the folder"
        )
    from msda_core.recovering import recover_stream

    list(recover_stream([], model=model))  # refuses an unknown model
    folder = export.folder.path
    recovered = (folder / names.RECOVERIES).exists() and (folder / names.MANIFEST).exists()
    if recovered and names.read_manifest(folder).get("recovery", {}).get("model") != model:
        raise MsdaError(f"{folder / names.RECOVERIES} holds other recoveries: move or delete it first")


def recovery_steps(
    export: Export, model: str, backend: str | None = None, at_once: int | None = None
) -> Iterator[Progress]:
    """Afterwards, `export.manifest["recovery"]["failures"]` counts the drawings that failed.

    Taking only a few drawings `at_once` is slower in all, but keeps each step short.
    """
    from msda_core.models.loading import load_model
    from msda_core.recovering import recover_stream

    folder, total = export.folder, export.manifest["drawings"]
    summary = export.manifest["recovery"] = {"model": model}
    folder.write_manifest(export.manifest)
    drawings = stream_drawings([folder.path / names.DRAWINGS] if total else [])
    chunks = iter(lambda: list(islice(drawings, at_once)), []) if at_once else [drawings]
    loaded, failures = load_model(model), 0
    results = (result for chunk in chunks for result in recover_stream(chunk, loaded, backend=backend))
    with (
        replacing(folder.path / names.RECOVERIES) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as file,
    ):
        for done, result in enumerate(results, 1):
            file.write(json_line(result.to_json()))
            failures += isinstance(result, Failure)
            yield Progress("Recovering", done, total)
    export.manifest["recovery"] = summary | {"failures": failures}
    folder.write_manifest(export.manifest)

"""A set of drawings with each model's results, gathered from the files and models that a user names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..behaviour.sources import Shapes, Source
from ..behaviour.stimuli import StimulusSet, foils_in
from ..drawing import Drawing
from ..errors import DrawingError, MsdaError
from ..io.export_folder import DRAWINGS, MANIFEST, RECOVERIES
from ..io.reading import (
    JSON_SUFFIXES,
    Unreadable,
    input_files,
    json_records,
    stream_drawings,
    stream_recoveries,
)
from ..options import DEFAULT_MODEL
from ..recovering import recover_stream
from ..recovery import Failure, Recovery
from ..scoring.evaluation import with_stored_recoveries
from ..scoring.scores import Score, score


@dataclass(frozen=True, eq=False)
class Run:
    """One model's result for each drawing, and its score where the drawing has a true depth."""

    name: str
    results: Sequence[Recovery | Failure]
    scores: Sequence[Score | None]

    @classmethod
    def of(cls, name: str, drawings: Sequence[Drawing], results: Iterable[Recovery | Failure]) -> "Run":
        results = list(results)
        return cls(name, results, [_score(*pair) for pair in zip(drawings, results, strict=True)])

    def source(self) -> Source:
        return Source(self.name, lambda _: Shapes.of(self.results))


@dataclass(frozen=True, eq=False)
class Gathered:
    stimuli: StimulusSet
    runs: list[Run]
    unreadable: list[Unreadable]
    has_edges: bool = True


def gather(
    inputs: Sequence[Path], models: Sequence[str], seed: int, distance: float | None = None
) -> Gathered:
    """`inputs` are an export or files of drawings, and any recoveries of them. Recoveries alone will do."""
    stored = [path for path in inputs if _holds_recoveries(path)]
    sources = [path for path in inputs if path not in stored]
    if len(sources) > 1 and (folder := next((path for path in sources if path.is_dir()), None)):
        raise MsdaError(f"the export {folder} needs a report of its own, with no other drawings")
    if not sources:
        if (beside := stored[0].with_name(DRAWINGS)).is_file():
            with suppress(MsdaError):  # they may be other drawings
                source = beside.parent if beside.with_name(MANIFEST).is_file() else beside
                return _gather([source], stored, models, seed, distance)
        if models or len(stored) > 1:
            raise MsdaError("to compare models, name their export or drawings file as well")
        return _points_alone(stored[0])
    if sources[0].is_dir() and not stored and input_files(sources)[0].with_name(RECOVERIES).exists():
        stored = sources
    return _gather(sources, stored, models or ([] if stored else [DEFAULT_MODEL]), seed, distance)


def _gather(
    sources: Sequence[Path], stored: Sequence[Path], models: Sequence[str], seed: int, distance: float | None
) -> Gathered:
    items = list(stream_drawings(sources, distance))
    drawings = [item for item in items if isinstance(item, Drawing)]
    unreadable = [item for item in items if isinstance(item, Unreadable)]
    if not drawings:
        raise MsdaError(f"no drawing could be used ({unreadable[0].message})")
    stimuli = StimulusSet(drawings, foils_in(sources[0]))
    for name, count in Counter(drawings[view].id for view in stimuli.vertex_ids).most_common(1):
        if count > 1:
            raise MsdaError(f"{count} drawings are named {name}, so their objects cannot be told apart")
    earlier = [
        [result for item, result in with_stored_recoveries(items, path) if isinstance(item, Drawing)]
        for path in stored
    ]
    runs = run_models(drawings, models, seed, earlier)
    return Gathered(stimuli, runs, unreadable)


def run_models(
    drawings: Sequence[Drawing],
    models: Sequence[str],
    seed: int,
    earlier: Sequence[list[Recovery | Failure]] = (),
) -> list[Run]:
    """Each under a name of its own. A model whose results are among `earlier` is listed once."""
    streams = [recover_stream(drawings, model, seed=seed) for model in dict.fromkeys(models)]
    runs: list[Run] = []
    for results in (*earlier, *map(list, streams)):
        provenance = results[0].provenance
        if all(run.results[0].provenance != provenance for run in runs):
            taken = any(run.name == provenance.model for run in runs)
            runs.append(Run.of(str(provenance.model) + f" ({len(runs) + 1})" * taken, drawings, results))
    return runs


def _points_alone(path: Path) -> Gathered:
    results = list(stream_recoveries([path]))
    none = Drawing.from_json({"vertices": [], "edges": []})
    drawings = [
        Drawing(
            result.points[:, :2] if isinstance(result, Recovery) else none.vertices, none.edges, id=result.id
        )
        for result in results
    ]
    return Gathered(
        StimulusSet(drawings), [Run.of(results[0].provenance.model, drawings, results)], [], False
    )


def _holds_recoveries(path: Path) -> bool:
    if not (path.is_file() and path.suffix.lower() in JSON_SUFFIXES):
        return False
    record = None
    with suppress(MsdaError):  # reading it as drawings will name the fault
        _, record = next(json_records(path), (None, None))
    return isinstance(record, dict) and str(record.get("format")).startswith("msda-recovery/")


def _score(drawing: Drawing, result: Recovery | Failure) -> Score | None:
    with suppress(DrawingError):  # no usable truth
        if isinstance(result, Recovery):
            return score(drawing, result)
    return None

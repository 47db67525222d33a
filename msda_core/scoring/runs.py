"""Several models' results on one set of drawings, each with its scores."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..drawing import Drawing
from ..errors import DrawingError
from ..models.loading import ModelChoice
from ..recovering import recover_stream
from ..recovery import Failure, Recovery
from .scores import Score, score


@dataclass(frozen=True, eq=False)
class ModelRun:
    """One model's result for each drawing, and its score where the drawing has a true depth."""

    name: str
    drawings: Sequence[Drawing]
    results: Sequence[Recovery | Failure]
    scores: Sequence[Score | None]

    @classmethod
    def of(cls, name: str, drawings: Sequence[Drawing], results: Iterable[Recovery | Failure]) -> "ModelRun":
        results = list(results)
        return cls(name, drawings, results, [_score(*pair) for pair in zip(drawings, results, strict=True)])


def run_models(
    drawings: Sequence[Drawing],
    models: Sequence[ModelChoice],
    seed: int,
    earlier: Sequence[list[Recovery | Failure]] = (),
) -> list[ModelRun]:
    """Each under a name of its own. A model whose results are among `earlier` is listed once."""
    streams = [recover_stream(drawings, model, seed=seed) for model in dict.fromkeys(models)]
    runs: list[ModelRun] = []
    for results in (*earlier, *map(list, streams)):
        provenance = results[0].provenance
        if all(run.results[0].provenance != provenance for run in runs):
            taken = any(run.name == provenance.model for run in runs)
            runs.append(ModelRun.of(str(provenance.model) + f" ({len(runs) + 1})" * taken, drawings, results))
    return runs


def _score(drawing: Drawing, result: Recovery | Failure) -> Score | None:
    with suppress(DrawingError):  # no usable truth
        if isinstance(result, Recovery):
            return score(drawing, result)
    return None

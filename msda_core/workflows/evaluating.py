"""Scores of models on whole files."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import MsdaError
from ..io.files import PathName
from ..io.reading import stream_drawings
from ..models.loading import ModelChoice
from ..options import DEFAULT_MODEL, as_list
from ..priors.catalogue import PriorChoice
from ..recovering import Outcome, with_recoveries
from ..scoring.evaluation import grouped_summaries, with_stored_recoveries
from .tally import Tally, with_progress


def evaluate(
    *sources: PathName,
    models: Sequence[ModelChoice] = (),
    priors: Sequence[PriorChoice] = (),
    recoveries: PathName | None = None,
    by: str | None = None,
    backend: str | None = None,
    device: str | None = None,
    seed: int = 0,
) -> list[dict[str, Any]]:
    """Score models, or stored recoveries, against the drawings' true depth, as `msda_core evaluate` does.

    Parameters
    ----------
    *sources : str or path
        Export folders, or files of drawings with their truth. Each gets rows of its own.
    models : sequence of str, path or Model, optional
        As for `recover`. With no `priors` or `recoveries` either, it is the default model.
    priors : sequence of str or mapping, optional
        Sets of priors to score in place of models, each as for `recover`.
    recoveries : str or path, optional
        Score this output of `recover` in place of running anything. It goes with one source.
    by : str, optional
        Give a row for each value of this field of the drawings, such as "object", "view" or "block".
    backend, device, seed
        As for `recover`.

    Returns
    -------
    list of dict
        A row for each source, model and group. It has the `input`, the model's provenance, the `group`, and
        what `summarise` gives. Drawings that fail, or have no usable truth, are counted as `failed`.

    Examples
    --------
    >>> rows = msda_core.evaluate("shapes", models=["full", "paper"])
    >>> [row["model"] for row in rows], rows[0]["depth_error"] < rows[1]["depth_error"]
    (['full', 'paper'], True)
    """
    if sum(map(bool, (models, priors, recoveries))) > 1:
        raise MsdaError("give only one of models, priors and recoveries")
    if recoveries and len(sources) > 1:
        raise MsdaError("--recoveries goes with one INPUT")

    def outcomes_of(source: PathName) -> list[Iterator[Outcome]]:
        drawings = partial(stream_drawings, source, whole_objects=True)
        if recoveries:
            return [with_stored_recoveries(drawings(), Path(recoveries))]
        run = partial(with_recoveries, backend=backend, device=device, seed=seed)
        if priors:
            return [run(drawings(), None, priors=choice) for choice in as_list(priors)]
        return [run(drawings(), model) for model in as_list(models) or [DEFAULT_MODEL]]

    # Made first, so that a missing file or model is refused before any work.
    streams = [(source, outcomes) for source in sources for outcomes in outcomes_of(source)]
    tally, rows = Tally(), []
    for source, outcomes in streams:
        for row in grouped_summaries(with_progress(outcomes), by, tally.fail):
            rows.append({"input": str(source), **row})
            tally.done += row["scored"]
    tally.finish()
    return rows

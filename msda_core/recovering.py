"""From drawings to recoveries: the one path that the API, the CLI and the add-on all take."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import Any

import numpy as np

from . import __version__
from .arrays import Backend, choose_backend
from .batching.ambiguity import ambiguities
from .batching.batch import Batch, Shape, batches
from .batching.limits import checked_shape
from .drawing import Drawing
from .errors import DrawingError, MsdaError
from .io.reading import Unreadable
from .models.base import Estimate, Model
from .models.direct import DirectModel
from .models.loading import ModelChoice, load_model
from .options import DEFAULT_MODEL
from .priors.catalogue import PriorChoice, Theory
from .recovery import Failure, Provenance, Recovery

WINDOW_VERTICES = 40_000  # read ahead: enough to fill batches of each size, and it bounds memory

Pair = tuple[Drawing | Unreadable, Recovery | Failure]


def recover(
    drawing: Drawing,
    model: ModelChoice = DEFAULT_MODEL,
    *,
    priors: PriorChoice | None = None,
    backend: str | None = None,
    device: str | None = None,
    seed: int = 0,
) -> Recovery:
    """The depth of one drawing. Raises `DrawingError` if it cannot be recovered."""
    (result,) = recover_stream([drawing], model, priors=priors, backend=backend, device=device, seed=seed)
    if isinstance(result, Failure):
        raise DrawingError(result.message)
    return result


def recover_stream(
    drawings: Iterable[Drawing | Unreadable],
    model: ModelChoice = DEFAULT_MODEL,
    *,
    priors: PriorChoice | None = None,
    backend: str | None = None,
    device: str | None = None,
    seed: int = 0,
) -> Iterator[Recovery | Failure]:
    """A result for each drawing, in order, in batches and in flat memory. Bad options raise at once.

    `priors`, such as "msda,symmetry=2", takes the model's place: just those are minimised.
    """
    if seed < 0:
        raise MsdaError(f"the seed must be 0 or more, not {seed}")
    loaded = DirectModel(Theory(priors)) if priors is not None else load_model(model)
    chosen = choose_backend(backend, device)
    return (result for window in _windows(drawings) for result in _recover_all(window, loaded, chosen, seed))


def with_recoveries(
    drawings: Iterable[Drawing | Unreadable], model: ModelChoice, **settings: Any
) -> Iterator[Pair]:
    """As `recover_stream`, with each result beside its drawing."""
    mine, theirs = tee(drawings)
    return (
        (drawing, result)
        for result, drawing in zip(recover_stream(theirs, model, **settings), mine, strict=True)
    )


def _windows(drawings: Iterable[Drawing | Unreadable]) -> Iterator[list[Drawing | Unreadable]]:
    window, load = [], 0
    for item in drawings:
        window.append(item)
        load += 1 + (len(item.vertices) if isinstance(item, Drawing) else 0)
        if load >= WINDOW_VERTICES:
            yield window
            window, load = [], 0
    yield window


def _recover_all(
    items: Sequence[Drawing | Unreadable], model: Model, backend: Backend, seed: int
) -> list[Recovery | Failure]:
    provenance = Provenance(model.name, seed, model.supervised, model.weights_hash, __version__)
    results: dict[int, Recovery | Failure] = {}
    places: list[int] = []
    drawings: list[Drawing] = []
    shapes: list[Shape] = []
    for place, item in enumerate(items):
        if isinstance(item, Unreadable):
            results[place] = Failure(item.id, provenance, item.message)
            continue
        try:
            shapes.append(checked_shape(item, model.max_vertices))
        except DrawingError as error:
            results[place] = Failure(item.id, provenance, str(error))
        else:
            places.append(place)
            drawings.append(item)
    with backend.one_thread(), np.errstate(all="ignore"):  # a result that is not finite becomes a Failure
        for chosen, batch in batches(drawings, shapes):
            recovered = _recover_batch([drawings[i] for i in chosen], batch, model, backend, provenance)
            results.update(zip((places[index] for index in chosen), recovered, strict=True))
    return [results[place] for place in range(len(items))]


def _recover_batch(
    drawings: Sequence[Drawing], batch: Batch, model: Model, backend: Backend, provenance: Provenance
) -> Iterator[Recovery | Failure]:
    try:
        estimate = model.estimate(batch, backend, provenance.seed)
    except backend.singular_error:
        if len(batch) == 1:
            yield Failure(drawings[0].id, provenance, "its geometry is too degenerate to solve")
            return
        for row, drawing in enumerate(drawings):  # so that one such drawing does not cost the others
            yield from _recover_batch([drawing], batch.take([row]), model, backend, provenance)
    else:
        yield from _recoveries(drawings, batch, estimate, provenance)


def _recoveries(
    drawings: Sequence[Drawing], batch: Batch, estimate: Estimate, provenance: Provenance
) -> Iterator[Recovery | Failure]:
    depths = np.take_along_axis(estimate.z, np.argsort(batch.order, axis=1), 1) * batch.spread[:, None]
    sdas = batch.sda(estimate.z)
    doubts = ambiguities(batch, estimate.tied, estimate.free)
    for row, (drawing, ambiguity) in enumerate(zip(drawings, doubts, strict=True)):
        if not np.isfinite(sdas[row]):
            yield Failure(drawing.id, provenance, "the model gave no finite depth for it")
            continue
        z = depths[row, : len(drawing.vertices)]
        reason, least = ambiguity or (None, 0.0)
        yield Recovery(
            drawing.id,
            provenance,
            drawing.projection,
            z,
            drawing.points(z),
            float(sdas[row]),
            uncertainty=None
            if estimate.uncertainty is None
            else max(float(estimate.uncertainty[row]), least),
            ambiguity=reason,
            structure=None if estimate.structures is None else estimate.structures[row],
        )

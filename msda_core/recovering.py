"""From drawings to recoveries: the one path that the API, the CLI and the add-on all take."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import Any

import numpy as np

from .array_types import Floats
from .arrays import Backend, choose_backend
from .batching.limits import check_recoverable
from .drawing import Drawing
from .errors import DrawingError, MsdaError
from .geometry.corners import sda_of_each
from .io.reading import Unreadable
from .models.base import Estimate, Model
from .models.direct import DirectModel
from .models.loading import ModelChoice, load_model
from .options import DEFAULT_MODEL
from .priors.catalogue import PriorChoice, Theory
from .recovery import Failure, Provenance, Recovery
from .settings import check_seed
from .versions import VERSION

WINDOW_VERTICES = 40_000  # read ahead: enough to fill batches of each size, and it bounds memory

Outcome = tuple[Drawing | Unreadable, Recovery | Failure]


def recover(
    drawing: Drawing,
    model: ModelChoice | None = None,
    *,
    priors: PriorChoice | None = None,
    backend: str | None = None,
    device: str | None = None,
    seed: int = 0,
) -> Recovery:
    """Estimate the depth of each vertex of one drawing.

    Parameters
    ----------
    drawing : Drawing
        The model is given its lines and camera, and never its truth or names.
    model : str, path or Model, optional
        "full" (the default), "paper", "msda", a weights file from `train`, or a `Model`.
    priors : str or mapping, optional
        Minimise just these priors in place of a model, as "msda,symmetry=2" or as a mapping from names or
        `Prior` objects to weights. Giving both `model` and `priors` is an error.
    backend : {"numpy", "torch"}, optional
        The array library. The default is NumPy on the CPU, and torch on any other device.
    device : str, optional
        A torch device, such as "cuda".
    seed : int, default 0
        For the random starts of "paper", "msda" and `priors`.

    Returns
    -------
    Recovery

    Raises
    ------
    DrawingError
        If this drawing cannot be recovered.
    MsdaError
        If the options are unusable.

    Examples
    --------
    >>> drawing = msda_core.read_drawings("shapes")[0]
    >>> msda_core.recover(drawing).z.shape == (len(drawing.vertices),)
    True
    >>> msda_core.recover(drawing, priors="msda,planarity").provenance.model
    'priors:msda,planarity'
    """
    (result,) = recover_stream([drawing], model, priors=priors, backend=backend, device=device, seed=seed)
    if isinstance(result, Failure):
        raise DrawingError(result.message)
    return result


def recover_stream(
    drawings: Iterable[Drawing | Unreadable],
    model: ModelChoice | None = None,
    *,
    priors: PriorChoice | None = None,
    backend: str | None = None,
    device: str | None = None,
    seed: int = 0,
) -> Iterator[Recovery | Failure]:
    """Recover many drawings. It works in batches, so it is several times faster than `recover` on each.

    Parameters
    ----------
    drawings : iterable of Drawing or Unreadable
        Only a few thousand are held at a time, so they may come from `stream_drawings`.
    model, priors, backend, device, seed
        As for `recover`. Unusable options raise `MsdaError` at once, before any drawing is read.

    Returns
    -------
    iterator of Recovery or Failure
        One result for each drawing, in order.

    Examples
    --------
    >>> results = msda_core.recover_stream(msda_core.stream_drawings("shapes"), "paper")
    >>> sum(isinstance(result, msda_core.Recovery) for result in results)
    24
    """
    if model is not None and priors is not None:
        raise MsdaError("give either a model or priors, not both: priors take the model's place")
    check_seed(seed)
    loaded = load_model(model or DEFAULT_MODEL) if priors is None else DirectModel(Theory(priors))
    chosen = choose_backend(backend, device)
    return (result for window in _windows(drawings) for result in _recover_all(window, loaded, chosen, seed))


def with_recoveries(
    drawings: Iterable[Drawing | Unreadable], model: ModelChoice | None, **options: Any
) -> Iterator[Outcome]:
    """As `recover_stream`, with each result beside its drawing."""
    mine, theirs = tee(drawings)
    results = recover_stream(theirs, model, **options)
    return ((drawing, result) for result, drawing in zip(results, mine, strict=True))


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
    provenance = Provenance(model.name, seed, model.supervised, model.weights_hash, VERSION)
    results: dict[int, Recovery | Failure] = {}
    usable: dict[int, Drawing] = {}
    for place, item in enumerate(items):
        try:
            if isinstance(item, Unreadable):
                raise DrawingError(item.message)
            check_recoverable(item, model.max_vertices)
            usable[place] = item
        except DrawingError as error:
            results[place] = Failure(item.id, provenance, str(error))

    estimates = model.estimate([drawing.geometry() for drawing in usable.values()], backend, seed)
    if len(estimates) != len(usable):
        raise MsdaError(f"the model {model.name} gave {len(estimates)} results for {len(usable)} drawings")
    answered: dict[int, tuple[Drawing, Estimate, Floats]] = {}
    for (place, drawing), estimate in zip(usable.items(), estimates, strict=True):
        if isinstance(estimate, DrawingError):
            results[place] = Failure(drawing.id, provenance, str(estimate))
        elif fault := _depth_fault(drawing, estimate.z):
            results[place] = Failure(drawing.id, provenance, fault)
        else:
            answered[place] = drawing, estimate, _centred_points(drawing, estimate.z)
    if answered:
        results.update(zip(answered, _recoveries(list(answered.values()), provenance), strict=True))
    return [results[place] for place in range(len(items))]


def _depth_fault(drawing: Drawing, z: Floats) -> str | None:
    if np.shape(z) != (len(drawing.vertices),):
        return f"the model gave depths of shape {np.shape(z)} for its {len(drawing.vertices)} vertices"
    if not np.isfinite(z).all():
        return "the model gave no finite depth for it"
    if drawing.distance is not None and np.max(z) >= drawing.distance:
        return f"the model put a vertex at or behind the eye, which is at z = {drawing.distance:g}"
    return None


def _centred_points(drawing: Drawing, z: Floats) -> Floats:
    """The same shape at mean depth 0: shifted if orthographic, else scaled about the eye."""
    mean = np.mean(z)
    return drawing.points((z - mean) / (1 - mean / (drawing.distance or np.inf)))


def _recoveries(
    answered: Sequence[tuple[Drawing, Estimate, Floats]], provenance: Provenance
) -> Iterator[Recovery]:
    sdas = sda_of_each([points for *_, points in answered], [drawing.edges for drawing, *_ in answered])
    for (drawing, estimate, points), sda in zip(answered, sdas.tolist(), strict=True):
        findings = estimate.uncertainty, estimate.ambiguity, estimate.structure
        projection = drawing.assumed_camera.projection
        yield Recovery(drawing.id, provenance, projection, points[:, 2].copy(), points, sda, *findings)

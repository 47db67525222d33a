"""From drawings and options to a weights file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..arrays import choose_backend
from ..drawing import Drawing
from ..errors import MsdaError
from ..io.files import PathName, check_ending, check_not_input, check_replaceable
from ..priors.catalogue import PriorChoice, Theory
from .options import History, TrainingOptions, checkpoint_of


def train(
    drawings: Iterable[Drawing],
    out: PathName,
    *,
    model: str = "paper",
    priors: PriorChoice | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    max_vertices: int | None = None,
    start: PathName | None = None,
    seed: int = 0,
    device: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> History:
    """Train a network, and write its weights for `load_model` and ``--model``. It needs torch.

    Parameters
    ----------
    drawings : iterable of Drawing
        The training set. For "full" they must come from export folders, by `read_drawings`.
    out : str or path
        The weights file (.npz). A checkpoint is kept beside it until the run ends.
    model : {"paper", "full"}, default "paper"
        The paper's network never sees true depth, and "full" learns from it.
    priors : str or mapping, optional
        As for `recover`. The paper's network learns from these in place of SDA.
    epochs, batch_size : int, optional
        By default 10 and 5 for "paper", as in the paper, and 9 and 64 for "full".
    learning_rate : float, optional
        The peak of a cosine schedule: by default 0.002 for "paper" and 0.003 for "full".
    max_vertices : int, optional
        The largest drawing that the paper's network will take, by default 64.
    start : str or path, optional
        Weights of the same network to begin from, in place of random ones.
    seed : int, default 0
        For the first weights, the order of the drawings and their augmentation.
    device : str, optional
        A torch device, such as "cuda".
    resume : bool, default False
        Go on from the checkpoint. The run ends with the same weights as an unbroken one.
    overwrite : bool, default False
        Replace existing weights, or an unfinished run's checkpoint.
    progress : bool, default False
        Show a progress bar on standard error.

    Returns
    -------
    dict of str to list of float
        Each learning path's loss at every step.

    Examples
    --------
    >>> history = msda_core.train(msda_core.read_drawings("boxes"), "mine.npz", epochs=1, max_vertices=8)
    >>> sorted(history), msda_core.load_model("mine.npz").supervised
    (['reverse', 'sda'], False)
    """
    given: dict[str, Any] = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
    schedule = {name: value for name, value in given.items() if value is not None}
    theory = None if priors is None else Theory(priors)
    options = TrainingOptions(
        model, theory, schedule, max_vertices, seed, resume, progress, None if start is None else Path(start)
    )
    path, checkpoint = Path(out), checkpoint_of(Path(out))
    check_ending(path, (".npz",))
    check_not_input(path, [] if start is None else [start])
    check_replaceable(path, overwrite)
    if resume and not checkpoint.is_file():
        raise MsdaError(f"there is nothing to resume: {checkpoint} does not exist")
    check_replaceable(
        checkpoint, overwrite, is_ours=resume, switch="--resume that unfinished run, or give --overwrite"
    )
    backend = choose_backend("torch", device)  # says so in one line if torch is missing
    from .running import train_network

    return train_network(drawings, path, options, backend)

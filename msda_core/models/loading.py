"""From a model's name, or a weights file, to the model."""

import logging
from functools import cache
from os import PathLike
from pathlib import Path

from ..document import CAUTION
from ..errors import MsdaError, errors_at
from ..io.weights import read_weights
from ..options import MODELS
from ..priors.catalogue import Theory
from .base import Model
from .direct import DirectModel
from .full.model import FullModel
from .paper.model import PaperModel

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights"
LARGEST_SIZE = 4096  # of a width or a count of layers, so that a damaged file cannot exhaust memory
ARCHITECTURES = {"paper": PaperModel, "full": FullModel}

ModelChoice = str | PathLike[str] | Model


def load_model(model: ModelChoice) -> Model:
    """Load a model once, for use in many calls.

    Parameters
    ----------
    model : str, path or Model
        "full", "paper", "msda", or a weights file that `train` wrote. Reading one runs no code from it.

    Returns
    -------
    Model

    Raises
    ------
    MsdaError
        If the file is damaged, or its network was trained on other input features than this version has.

    Examples
    --------
    >>> model = msda_core.load_model("paper")
    >>> model.supervised, model.max_vertices
    (False, 64)
    """
    if isinstance(model, Model):
        return model
    if isinstance(model, str) and model.lower() in MODELS:
        return _shipped(model.lower())
    if not Path(model).is_file():
        raise MsdaError(f"the model is {', '.join(MODELS)} or a weights file, and {str(model)!r} is none")
    return _from_file(Path(model).name, Path(model))


@cache
def _shipped(name: str) -> Model:
    if name == "msda":
        return DirectModel(Theory(name), name)
    return _from_file(name, SHIPPED_WEIGHTS / f"{name}.npz")


def _from_file(name: str, path: Path) -> Model:
    weights = read_weights(path)
    if caution := weights.about.get(CAUTION):
        logging.getLogger(__name__).warning(f"{path}: {caution}")
    try:
        if not all(0 < size <= LARGEST_SIZE for size in weights.about["sizes"].values()):
            raise ValueError("a size is out of range")
        with errors_at(path):
            return ARCHITECTURES[weights.about["architecture"]](name, weights)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise MsdaError(f"{path} is damaged, or is for a network that this version lacks ({error})") from None

"""Depth from line drawings.

    drawing = msda_core.read_drawings("drawings.jsonl")[0]
    recovery = msda_core.recover(drawing)
    msda_core.score(drawing, recovery).depth_error

Names load on first use, so that importing the package costs nothing and needs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import DrawingError, MsdaError

if TYPE_CHECKING:
    from .drawing import Drawing
    from .io.reading import read_drawings, stream_drawings
    from .models.loading import load_model
    from .recovering import recover, recover_stream
    from .recovery import Failure, Recovery
    from .scoring.scores import Score, score, summarise
    from .training.train import train

__version__ = "0.1.0"

_MODULES = {
    "drawing": ("Drawing",),
    "io.reading": ("read_drawings", "stream_drawings"),
    "recovery": ("Failure", "Recovery"),
    "models.loading": ("load_model",),
    "recovering": ("recover", "recover_stream"),
    "scoring.scores": ("Score", "score", "summarise"),
    "training.train": ("train",),
}
__all__ = [
    "Drawing", "DrawingError", "Failure", "MsdaError", "Recovery", "Score", "load_model", "read_drawings",
    "recover", "recover_stream", "score", "stream_drawings", "summarise", "train",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

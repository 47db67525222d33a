"""Faults that a user can mend. Every interface shows them as one line, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

STATS_ADVICE = 'run pip install ".[stats]" in the project\'s folder'


class MsdaError(Exception):
    """Unusable input or options. The message names the cause.

    Examples
    --------
    >>> try:
    ...     msda_core.read_drawings("missing.jsonl")
    ... except msda_core.MsdaError as error:
    ...     print(error)
    missing.jsonl does not exist
    """


class DrawingError(MsdaError):
    """One drawing is unusable. In a batch it becomes a `Failure`, and the other drawings go on.

    Examples
    --------
    >>> try:
    ...     msda_core.Drawing([[0, 0], [1, 1]], [[0, 2]])
    ... except msda_core.DrawingError as error:
    ...     print(error)
    edges[0] names vertex 2, but the vertices are 0 to 1
    """


class MissingPackageError(MsdaError):
    """An optional package is not installed, so no other input would fare better."""


@contextmanager
def errors_at(place: object) -> Iterator[None]:
    """Puts `place`, such as a file's name, before the message of an error in the block."""
    try:
        yield
    except MsdaError as error:
        raise type(error)(f"{place}: {error}") from None


def optional_package(name: str, advice: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError:
        raise MissingPackageError(f"this needs {name}, which is not installed: {advice}") from None

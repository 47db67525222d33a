"""Where results, progress and messages go."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO, TypeVar

from ..errors import MsdaError

MOST_MESSAGES = 20

Item = TypeVar("Item")


@contextmanager
def results_file(options: Namespace, opening: str | None) -> Iterator[TextIO]:
    """Standard output, or `-o`. That replaces only an earlier result, known by how its text opens."""
    from ..io.files import replacing

    path = options.out
    if path is None:
        yield sys.stdout
        return
    check_replaceable(options, opening)
    try:
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
            yield file
    except OSError as error:
        if error.filename is not None or isinstance(error, BrokenPipeError):
            raise
        raise MsdaError(f"cannot write {path}: {error.strerror}") from None


def check_replaceable(options: Namespace, opening: str | None) -> None:
    path = options.out
    if path.is_dir():
        raise MsdaError(f"{path} is a folder, and -o needs a file name")
    if path.is_file() and not options.overwrite:
        with path.open("rb") as file:
            start = file.read(100)
        if start and not (opening and start.startswith(opening.encode())):
            raise MsdaError(f"{path} exists: choose another name, or give --overwrite")


def with_progress(items: Iterable[Item]) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, unit=" drawings", delay=2, leave=False)


class Tally:
    """Counts items, names the first that fail, and gives the exit status."""

    def __init__(self) -> None:
        self.done = self.failed = 0

    def fail(self, name: str | None, message: str) -> None:
        self.failed += 1
        if self.failed <= MOST_MESSAGES:
            print(
                f"msda_core: {message}" if f"{name}:" in message else f"msda_core: {name}: {message}",
                file=sys.stderr,
            )

    def check_any_done(self) -> None:
        """Called before a file is closed, so that an earlier result is not replaced by errors alone."""
        if not self.done:
            raise MsdaError("no drawing could be used" if self.failed > 1 else "")

    def status(self) -> int:
        self.check_any_done()
        if self.failed:
            print(f"msda_core: {self.failed:,} of {self.done + self.failed:,} failed", file=sys.stderr)
        return int(self.failed > 0)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text to the left and numbers to the right."""
    values = list(rows)
    cells = [header, *([_cell(value) for value in row] for row in values)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    textual = [any(isinstance(row[index], str) for row in values) for index in range(len(header))]
    return "".join(
        "  ".join(
            cell.ljust(width) if left else cell.rjust(width)
            for cell, width, left in zip(row, widths, textual, strict=True)
        ).rstrip()
        + "\n"
        for row in cells
    )


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else " ".join(str(value).split())

"""A text file of drawings, read a line at a time, so that too large a drawing is refused part of the way."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import MsdaError
from .files import reading_text

OPENING = 1 << 18  # characters in which a file must show its kind: far more than any title and notes
LONGEST_LINE = 8 << 20  # characters: twice the connection vector of the paper's form at its largest
MOST_LINES = 1_200_000  # of one drawing: a row for each pair of the 1,500 vertices that a model takes
MOST_ROWS = 100_000  # of vertices or edges in one drawing: far past any model's limit, yet quick to read


class TextLines:
    """`opening` is the start of the text, and `number` is that of the last line given."""

    def __init__(self, path: Path) -> None:
        self._path, self.number, self._drawing_start = path, 0, 0
        with reading_text(path) as file:
            self.opening = file.read(OPENING)

    def __iter__(self) -> Iterator[str]:
        with reading_text(self._path) as file:
            while line := file.readline(LONGEST_LINE + 1):
                self.number += 1
                if len(line) > LONGEST_LINE:
                    raise self._over_limit(f"{LONGEST_LINE >> 20} MB for a line")
                if self.number - self._drawing_start > MOST_LINES:
                    raise self._over_limit(f"{MOST_LINES:,} lines for a drawing")
                yield line

    def begin_drawing(self) -> None:
        self._drawing_start = self.number

    def check_rows(self, count: int) -> None:
        if count > MOST_ROWS:
            raise self._over_limit(f"{MOST_ROWS:,} vertices or edges for a drawing")

    def _over_limit(self, limit: str) -> MsdaError:
        return MsdaError(f"reading stopped at line {self.number}, which is over the limit of {limit}")

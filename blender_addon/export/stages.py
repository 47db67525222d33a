"""Work on many objects, cut into parts. A part's file appears only once all of it is done."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msda_core.io.files import replacing

MAX_PART = 64  # objects; it is the most that a kill can lose
EVEN_PARTS = 32  # a small set is cut into about this many, so that workers end at nearly one time


@dataclass(frozen=True)
class Progress:
    stage: str
    done: float
    total: int


class Stage:
    """`write` puts what it makes of some objects into a file, and yields how many of them are done.

    Within `part_sizes`, the least and most objects of a part, there are enough parts to keep workers even.
    """

    def __init__(
        self,
        title: str,
        objects: range,
        stem: Path,
        write: Callable[[range, Path], Iterator[float]],
        part_sizes: tuple[int, int],
    ) -> None:
        self.title, self.name, self._objects, self._write = title, stem.name, objects, write
        least, most = part_sizes
        size = max(1, min(most, MAX_PART, max(least, 1 + len(objects) // EVEN_PARTS)))
        self._parts = [objects[start : start + size] for start in range(0, len(objects), size)]
        self.files = [stem.with_name(f"{stem.name}-{number}") for number in range(len(self._parts))]

    def missing(self, worker: int = 0, workers: int = 1) -> list[int]:
        """The parts that are left, of this worker's share."""
        return [part for part in range(worker, len(self.files), workers) if not self.files[part].exists()]

    def progress(self) -> Progress:
        waiting = sum(len(self._parts[part]) for part in self.missing())
        return Progress(self.title, len(self._objects) - waiting, len(self._objects))

    def run(self, parts: Sequence[int] | None = None) -> Iterator[Progress]:
        done = self.progress().done
        for part in self.missing() if parts is None else parts:
            with replacing(self.files[part]) as scratch:
                for count in self._write(self._parts[part], scratch):
                    yield Progress(self.title, done + count, len(self._objects))
            done += len(self._parts[part])

"""Counts the items that a command has done and failed, and shows its progress."""

import logging
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from ..errors import MsdaError
from ..recovery import GUESS_ERROR, Failure, Recovery

MOST_MESSAGES = 20  # about a screenful; the rest are only counted
QUIET_SECONDS = 2  # shorter work needs no counter

Item = TypeVar("Item")


@dataclass
class Tally:
    done: int = 0
    failed: int = 0
    guessed: int = 0
    assumed_orthographic: int = 0
    messages: list[str] = field(default_factory=list)

    def fail(self, name: str | None, message: str) -> None:
        self.failed += 1
        if self.failed <= MOST_MESSAGES:
            self.messages.append(message if f"{name}:" in message else f"{name}: {message}")

    def count(self, result: Recovery | Failure) -> None:
        if isinstance(result, Failure):
            self.fail(result.id, result.message)
        else:
            self.done += 1
            self.guessed += result.is_guess
            self.assumed_orthographic += result.camera_source == "assumed"

    def finish(self) -> int:
        """Logs the first failures, and returns how many there were. Raises if there was nothing else.

        Call it before the output is closed, so that errors alone never replace an earlier result.
        """
        if not self.done and self.failed == 1:
            raise MsdaError(self.messages[0])
        warn = logging.getLogger(__name__).warning
        for message in self.messages:
            warn(message)
        if not self.done:
            raise MsdaError("no drawing could be used")
        if self.assumed_orthographic:
            warn(
                f"{self.assumed_orthographic:,} of {self.done:,} name no camera, and this model cannot "
                "estimate one, so it took them as orthographic"
            )
        if self.guessed:
            warn(
                f"{self.guessed:,} of {self.done:,} are guesses: the model expects a depth error over "
                f"{GUESS_ERROR} (see each result's uncertainty)"
            )
        if self.failed:
            warn(f"{self.failed:,} of {self.done + self.failed:,} failed")
        return self.failed


def with_progress(items: Iterable[Item]) -> Iterable[Item]:
    """A terminal gets a counter, once the work has gone on for a while."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, unit=" drawings", delay=QUIET_SECONDS, leave=False)

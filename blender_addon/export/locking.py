"""Lets one export at a time write to a folder, also from several computers, and frees it after a kill.

The system's file lock settles that on one computer, and ends with its process. A shared disk may keep such
locks to each computer (NFS's `nolock`, Lustre's `localflock`) or have none. So the writer also names itself
in a file that only one can create, and touches that file for as long as it works.
"""

import errno
import os
import socket
import sys
import time
import uuid
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msda_core.errors import MsdaError

from .stages import Progress

LOCK, WRITER = ".export.lock", ".export.writer"
BEAT = 1.0  # seconds between the writer's signs of life, each of which is a call to the disk's server
SILENCE = 60.0  # seconds without one until it counts as killed: a busy disk or a dense mesh takes far less
POLL = 0.05  # seconds between looks at another's file, short enough to leave the panel responsive
EMPTY_POLLS = 100  # a claim that is still empty after these was left by a kill


def first_claim(path: Path, text: str) -> str:
    """Creates the file with `text`, unless it exists. Returns what it then holds."""
    for _ in range(EMPTY_POLLS):
        with suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
            file.write(text)
            return text
        if found := _text_of(path):
            return found
        time.sleep(POLL)
    path.write_text(text, encoding="utf-8")
    return text


def withdraw_claim(path: Path, text: str) -> None:
    if _text_of(path) == text:
        with suppress(FileNotFoundError, PermissionError):  # Windows keeps a file that another has open
            path.unlink()


@contextmanager
def made_on_trial(folder: Path) -> Iterator[None]:
    """A folder that had to be made is removed again if it stays empty."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def writer_of(folder: Path) -> str:
    """The name that the export in `folder` goes by, even if it was killed, or else nothing."""
    return _text_of(folder / WRITER)


def as_only_writer(folder: Path, steps: Generator[Progress, None, None]) -> Iterator[Progress]:
    """Runs `steps` while no other export can write to `folder`."""
    name = f"{socket.gethostname()} {uuid.uuid4().hex}"
    with ExitStack() as stack:
        stack.enter_context(made_on_trial(folder))
        is_locked = stack.enter_context(_system_lock(folder))
        stack.callback(withdraw_claim, folder / WRITER, name)
        while (other := first_claim(folder / WRITER, name)) != name:
            # Had it been running on this computer, it would have held the system's lock.
            if not (is_locked and other.rpartition(" ")[0] == socket.gethostname()):
                yield from _await_silence(folder, other)
            if writer_of(folder) == other:
                (folder / WRITER).unlink(missing_ok=True)
        yield from as_writer(folder, name, stack.enter_context(closing(steps)), touch=True)


def as_writer(folder: Path, name: str, steps: Iterator[Progress], touch: bool = False) -> Iterator[Progress]:
    """Stops `steps` if the folder passes to another export, as it can while this one is suspended."""
    due = 0.0
    for progress in steps:
        yield progress
        if time.monotonic() >= due:
            due = time.monotonic() + BEAT
            if writer_of(folder) != name:
                raise MsdaError(f"another export has taken over {folder}, so this one has stopped")
            if touch:
                os.utime(folder / WRITER)


def _await_silence(folder: Path, other: str) -> Iterator[Progress]:
    """Raises at the other writer's next sign of life. Times are the disk's own, since clocks differ."""
    with suppress(FileNotFoundError):  # then it has just ended
        last = _modified(folder / WRITER)
        (folder / LOCK).touch()
        silent_since = time.monotonic() - max(0, _modified(folder / LOCK) - last)
        while (silence := time.monotonic() - silent_since) < SILENCE:
            yield Progress("Waiting for signs of another export", silence, round(SILENCE))
            time.sleep(POLL)
            if _modified(folder / WRITER) != last:
                raise _in_use(folder, f" on {other.rpartition(' ')[0]}")


@contextmanager
def _system_lock(folder: Path) -> Iterator[bool]:
    """Yields whether the disk has such locks."""
    path = folder / LOCK
    with path.open("ab") as file:
        try:
            _lock(file.fileno())
            is_locked = True
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EACCES):
                raise _in_use(folder) from None
            is_locked = False
        if not (path.exists() and os.path.samestat(os.fstat(file.fileno()), path.stat())):
            raise _in_use(folder)  # its holder removed it between our opening and our locking
        try:
            yield is_locked
        finally:
            if sys.platform == "win32":  # which removes no open file, and so none that another has locked
                file.close()
            if not writer_of(folder):
                with suppress(FileNotFoundError, PermissionError):
                    path.unlink()


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _modified(path: Path) -> float:
    """NFS asks its server when a file is opened, whereas `stat` alone may answer from a cache."""
    with path.open("rb") as file:
        return os.fstat(file.fileno()).st_mtime


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return ""


def _in_use(folder: Path, where: str = "") -> MsdaError:
    return MsdaError(f"another export{where} is writing to {folder}: let it end, or choose another folder")

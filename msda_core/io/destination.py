"""Writes a command's files, and replaces only what an earlier run wrote and nobody has changed since."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import MsdaError
from ..versions import LEDGER_FORMAT
from .files import check_replaceable, replacing

REPORT_LEDGER = ".written.json"  # beside a report's tables and figures


class Destination:
    """File names are relative to `folder`. The file `ledger` remembers each one's hash."""

    def __init__(self, folder: Path, ledger: str, main_file: str, overwrite: bool = False) -> None:
        """Refuses now, not after the work, if `main_file` is in the way."""
        self.folder, self._ledger, self._overwrite = folder, folder / ledger, overwrite
        if folder.exists() and not folder.is_dir():
            raise MsdaError(f"{folder} is a file, and a folder is needed there")
        self._written = self._read_ledger()
        self._check([main_file])

    def write(self, files: Mapping[str, bytes]) -> None:
        hashes = {name: _hash(content) for name, content in files.items()}
        changed = [name for name in files if self._found(name) != hashes[name]]
        self._check(changed)
        stale = [name for name in self._written if name not in files and self._is_ours(name)]
        # With both hashes on record, a run that is killed halfway leaves nothing that seems foreign.
        either = {
            name: [*self._written.get(name, []), hashes.get(name, "")] for name in self._written | hashes
        }
        self._write_ledger(either)
        for name in changed:
            with replacing(self.folder / name) as scratch:
                scratch.write_bytes(files[name])
        for name in stale:
            (self.folder / name).unlink()
        self._write_ledger({name: [value] for name, value in hashes.items()})

    def _check(self, names: Iterable[str]) -> None:
        for name in names:
            check_replaceable(self.folder / name, self._overwrite, is_ours=self._is_ours(name))

    def _found(self, name: str) -> str | None:
        return _hash((self.folder / name).read_bytes()) if (self.folder / name).is_file() else None

    def _is_ours(self, name: str) -> bool:
        return self._found(name) in self._written.get(name, [])

    def _read_ledger(self) -> dict[str, list[str]]:
        try:
            listed = json.loads(self._ledger.read_bytes())["files"].items()
            inside = self.folder.resolve()
            return {n: list(hashes) for n, hashes in listed if (inside / n).resolve().is_relative_to(inside)}
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            return {}

    def _write_ledger(self, files: Mapping[str, list[str]]) -> None:
        with replacing(self._ledger) as scratch:
            scratch.write_text(json.dumps({"format": LEDGER_FORMAT, "files": files}), encoding="utf-8")


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

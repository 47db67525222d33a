"""An export folder while it is written. Finished parts wait in `.parts/`, so a killed run loses little."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from msda_core.errors import MsdaError
from msda_core.io import export_folder as names
from msda_core.io.files import replacing

from .locking import LOCK, WRITER, first_claim
from .other_versions import what_was_asked

IMAGES, MASKS, DEPTH, MESHES = "images", "masks", "depth", "meshes"
FILES = (names.OBJECTS, names.DRAWINGS, names.RECOVERIES, names.PAPER_FORM, names.CONTACT_SHEET)
FAILURES = "failures"
RESERVATION = ".export.run"

Entry = tuple[str, str]  # the name of a file, or FAILURES, and the text to add to it


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.parts = path, path / ".parts"
        self.plan = self.parts / "plan.json"

    def earlier_run(self, description: Mapping[str, Any], root: Path) -> dict[str, Any] | None:
        """The manifest that this same run left here, if any. Another run, or files in the way, are refused.

        `root` is the folder that the user named, which is this one's parent if this is a shard.
        """
        if root.exists() and not root.is_dir():
            raise MsdaError(f"{root} is a file, and the export needs a folder")
        shards = [shard for shard in names.shard_folders(root) if (shard / names.MANIFEST).exists()]
        sharded = self.path != root
        if (root / names.MANIFEST).exists() if sharded else shards:
            raise _another_run(root, "it is split into shards differently")
        own = names.read_manifest(self.path) if (self.path / names.MANIFEST).exists() else None
        if own and self.is_finished(own) and own.get("versions") != description["versions"]:
            _check_same_run(what_was_asked(own), what_was_asked(description), root)
            return own
        for shard in shards[:1]:
            _check_same_run(names.read_manifest(shard), description, root)
            if shard.name.rpartition("-")[2] != self.path.name.rpartition("-")[2]:
                raise _another_run(root, "it is split into shards differently")
        if own is not None:
            _check_same_run(own, description, root)
            return own
        ours = (*FILES, IMAGES, MASKS, DEPTH, MESHES, self.parts.name)
        if taken := [name for name in ours if (self.path / name).exists()]:
            raise MsdaError(f"{self.path / taken[0]} exists, and would be replaced: choose another folder")
        return None

    def is_finished(self, manifest: Mapping[str, Any]) -> bool:
        files = (self.path / name for name in (names.OBJECTS, names.DRAWINGS))
        return bool(manifest.get("complete")) and all(path.exists() for path in files)

    @property
    def is_tidy(self) -> bool:
        """Whether no export is running here, and none was killed before it had cleared up."""
        return not any((self.path / name).exists() for name in (self.parts.name, LOCK, WRITER, RESERVATION))

    def write_manifest(self, manifest: Mapping[str, Any]) -> None:
        write_text(self.path / names.MANIFEST, json.dumps(manifest, indent=2) + "\n")

    def join_parts(self, parts: Iterable[Path], summary: dict[str, Any]) -> Iterator[int]:
        """Writes the folder's files from the parts, and counts into `summary`. Yields the parts done."""
        counts = dict.fromkeys((names.OBJECTS, names.DRAWINGS), 0)
        failures = []
        with ExitStack() as stack:
            files = {}
            for name in (*counts, *[names.PAPER_FORM] * summary["outputs"]["paper_form"]):
                scratch = stack.enter_context(replacing(self.path / name))
                files[name] = stack.enter_context(scratch.open("w", encoding="utf-8", newline=""))
            for done, part in enumerate(parts, 1):
                for name, text in _entries(part):
                    if name == FAILURES:
                        failures.append(text)
                    else:
                        files[name].write(text)
                        counts[name] = counts.get(name, 0) + 1
                yield done
        summary.update(objects=counts[names.OBJECTS], drawings=counts[names.DRAWINGS], failures=failures)

    def tidy(self) -> None:
        """Removes the parts, and the scratch files that a killed run left."""
        if self.parts.exists():
            shutil.rmtree(self.parts)
        for name in map(Path, (*FILES, names.MANIFEST)):
            for scratch in self.path.glob(f".{name.stem}.*.part{name.suffix}"):
                scratch.unlink()

    @contextmanager
    def abandoned_on_error(self) -> Iterator[None]:
        """For faults that no resuming would mend. It frees the folder for a run with other options."""
        try:
            yield
        except MsdaError:
            self.tidy()
            for name in (names.OBJECTS, names.DRAWINGS, names.PAPER_FORM, names.MANIFEST):
                (self.path / name).unlink(missing_ok=True)
            raise


def reserve(root: Path, run: str) -> None:
    """Keeps other runs out of `root`. Shards that start together cannot yet see each other's manifests."""
    if first_claim(root / RESERVATION, run) != run:
        raise _another_run(root, f"it has reserved the folder with the file {RESERVATION}")


def write_entries(path: Path, entries: Iterable[Entry]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"{name} {len(text)}\n{text}" for name, text in entries)


def _entries(path: Path) -> Iterator[Entry]:
    with path.open(encoding="utf-8", newline="") as file:
        while header := file.readline():
            name, size = header.split()
            yield name, file.read(int(size))


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def _check_same_run(found: Mapping[str, Any], description: Mapping[str, Any], root: Path) -> None:
    if differing := [key for key in description if found.get(key) != description[key]]:
        raise _another_run(root, f"it differs in its {differing[0]}")


def _another_run(folder: Path, difference: str) -> MsdaError:
    return MsdaError(f"{folder} holds another run ({difference}): choose another folder, or delete that one")

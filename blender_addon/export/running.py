"""An export as a generator of small steps. Stop it anywhere: the same job resumes to the same files."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from msda_core.errors import MsdaError
from msda_core.formats import export_folder as names
from msda_core.formats.files import replacing

from ..images.contact_sheet import MAX_TILES, contact_sheet, tile
from ..images.encoding import png
from ..images.rendering import Grey
from ..presets.schema import check_names
from ..sets.planning import ObjectSet, Plan
from ..viewing.camera import Camera
from ..viewing.views import fixed_poses
from .folder import FAILURES, Entry, Folder, write_text
from .job import Job
from .records import checked_views, object_entry, view_entries

MAX_PART = 64  # objects; it is the most that a kill can lose


@dataclass(frozen=True)
class Progress:
    stage: str
    done: float
    total: int


class Export:
    """`for progress in export.steps(): ...`, and then `manifest` holds the counts and the `failures`."""

    def __init__(self, job: Job) -> None:
        for path in job.meshes:
            if not path.is_file():
                raise MsdaError(f"the mesh file {path} does not exist")
        fixed_poses(job.preset.views)  # refuses views that share a name
        check_names([pose.name for pose in job.poses], "view", ".+-")
        check_names([job.stimulus.id] if job.stimulus else [], "object")
        self.job, self.folder = job, Folder(job.folder)
        self.objects = ObjectSet(job.preset, job.seed, job.meshes, job.stimulus)
        self.share = job.share(self.objects.size)
        size = min(MAX_PART, 1 + len(self.share) // 32)
        self.parts = [self.share[start : start + size] for start in range(0, len(self.share), size)]
        self.manifest: dict[str, Any] = {}

    def steps(
        self, write_parts: Callable[["Export"], Iterator[Progress]] | None = None
    ) -> Iterator[Progress]:
        """`write_parts` may share the missing parts out among processes."""
        description = self.job.description(self.objects.size)
        earlier = self.folder.earlier_run(description, self.job.out)
        files = (self.folder.path / name for name in (names.OBJECTS, names.DRAWINGS))
        if earlier and earlier.get("complete") and all(path.exists() for path in files):
            self.manifest = earlier
            self.folder.tidy()
            return
        if earlier and self.folder.plan.exists():
            self.load_plan()
        else:
            for done in self.objects.planning():
                yield Progress("Choosing objects", done, self.objects.size)
        shard = self.job.shard and dict(zip(("number", "of"), self.job.shard, strict=True))
        self.manifest = description | self.job.display(self.camera) | {"shard": shard, "complete": False}
        self.folder.write_manifest(self.manifest)
        write_text(self.folder.plan, json.dumps(asdict(self.objects.plan)))

        yield from write_parts(self) if write_parts else self.write_parts(self.missing_parts())
        for done in self.folder.join_parts(len(self.parts), self.manifest):
            yield Progress("Joining files", done, len(self.parts))
        if self.manifest["failures"] and not self.manifest["objects"] and not self.job.shard:
            self.folder.abandon()
            raise MsdaError("nothing was exported: " + "\n".join(self.manifest["failures"][:5]))
        yield from self._contact_sheet()
        self.manifest["complete"] = True
        self.folder.write_manifest(self.manifest)
        self.folder.tidy()

    @property
    def camera(self) -> Camera:
        preset = self.job.preset
        return self.job.camera or Camera.from_settings(preset.camera, preset.images, self.objects.plan.radius)

    def load_plan(self) -> None:
        self.objects.plan = Plan(**json.loads(self.folder.plan.read_text(encoding="utf-8")))

    def missing_parts(self) -> list[int]:
        return [number for number in range(len(self.parts)) if not self.folder.part(number).exists()]

    def progress(self, missing: list[int]) -> Progress:
        waiting = sum(len(self.parts[number]) for number in missing)
        return Progress("Exporting", len(self.share) - waiting, len(self.share))

    def write_parts(self, numbers: list[int]) -> Iterator[Progress]:
        camera, done = self.camera, self.progress(numbers).done
        for number in numbers:
            entries: list[Entry] = []
            for index in self.parts[number]:
                for share in self._write_object(index, camera, entries):
                    yield Progress("Exporting", done + share, len(self.share))
                done += 1
            self.folder.write_part(number, entries)

    def _write_object(self, index: int, camera: Camera, entries: list[Entry]) -> Iterator[float]:
        """Adds the records of an object and its foils. Yields the share of them that is done."""
        try:
            viewed = [(item, checked_views(self.job, item, camera)) for item in self.objects.stimuli(index)]
        except MsdaError as error:
            entries.append((FAILURES, str(error)))
            yield 1
            return
        done, total = 0, sum(len(views) for _, views in viewed)
        for stimulus, views in viewed:
            entries.append(object_entry(self.job, stimulus, views))
            for view in views:
                entries += view_entries(self.job, stimulus, view)
                done += 1
                yield done / total

    def _contact_sheet(self) -> Iterator[Progress]:
        tiles: list[Grey] = []
        camera, total = self.camera, min(MAX_TILES, self.manifest["objects"])
        for index in self.share:
            if len(tiles) >= total:
                break
            yield Progress("Contact sheet", len(tiles), total)
            with suppress(MsdaError):  # it is among the failures already
                for stimulus in self.objects.stimuli(index):
                    tiles.append(tile(checked_views(self.job, stimulus, camera)[0].sight, stimulus.id))
        if tiles:
            with replacing(self.folder.path / names.CONTACT_SHEET) as scratch:
                scratch.write_bytes(png(contact_sheet(tiles[:MAX_TILES])))

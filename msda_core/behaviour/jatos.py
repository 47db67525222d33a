"""The page as a study that JATOS can import."""

import io
import json
import uuid
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .design import Design

# Prolific needs one of the General kinds.
LINK_KINDS = ("Jatos", "PersonalSingle", "PersonalMultiple", "GeneralSingle", "GeneralMultiple")


def jatos_archive(design: Design, page: Mapping[str, bytes], index: str, earlier: Path) -> bytes:
    """It holds the page alone, and none of the files that list the answers.

    JATOS takes an archive with a known UUID for a new version of that study, and one server may hold many
    labs' studies. So the UUID is random, and is kept only where the `earlier` archive holds this very study.
    """
    with suppress(OSError, ValueError, IndexError, zipfile.BadZipFile), zipfile.ZipFile(earlier) as archive:
        same = _study_archive(design, page, index, uuid.UUID(Path(archive.namelist()[0]).stem[-32:]))
        if same == earlier.read_bytes():
            return same
    return _study_archive(design, page, index, uuid.uuid4())


def _study_archive(design: Design, page: Mapping[str, bytes], index: str, study_id: uuid.UUID) -> bytes:
    def part(title: str) -> dict[str, Any]:
        return {"uuid": str(uuid.uuid5(study_id, title)), "title": title, "active": True}

    folder = f"msda-{study_id.hex}"
    study = {
        "uuid": str(study_id),
        "title": f"msda-{design.id}",
        "dirName": folder,
        "groupStudy": False,
        "endRedirectUrl": design.settings.return_url or None,
        "componentList": [part("Experiment") | {"htmlFilePath": index, "reloadable": True}],
        "batchList": [part("Default") | {"allowedWorkerTypes": LINK_KINDS}],
    }
    files = {f"{folder}.jas": json.dumps({"version": "3", "data": study}).encode()}
    files |= {f"{folder}/{name}": content for name, content in page.items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()

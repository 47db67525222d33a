"""A network's weights, as a .npz file of plain arrays. Reading one runs no code."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import MsdaError
from .files import replacing

FORMAT = "msda-weights/1"
MAX_BYTES = 512 << 20
ABOUT = "about.json"


@dataclass(frozen=True, eq=False)
class Weights:
    """`about` has the `architecture`, its `sizes`, whether it was `supervised`, and its `training`."""

    arrays: Mapping[str, Any]
    about: Mapping[str, Any]
    hash: str


def write_weights(path: Path, arrays: Mapping[str, Any], about: Mapping[str, Any]) -> None:
    contents: dict[str, Any] = {ABOUT: np.array(json.dumps({"format": FORMAT, **about})), **arrays}
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **contents)


def read_weights(path: Path) -> Weights:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise MsdaError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for weights")
        content = path.read_bytes()
        with np.load(io.BytesIO(content), allow_pickle=False) as stored:
            about = json.loads(str(stored[ABOUT]))
            arrays = {name: np.asarray(stored[name], np.float32) for name in stored.files if name != ABOUT}
        version = about["format"]
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, MemoryError):
        raise MsdaError(f"{path} is damaged, or is no weights file from `msda_core train`") from None
    if version != FORMAT:
        raise MsdaError(f"{path} has the format {version!r}, and this version reads {FORMAT!r}")
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise MsdaError(f"{path} is damaged: it holds numbers that are not finite")
    return Weights(arrays, about, "sha256:" + hashlib.sha256(content).hexdigest())

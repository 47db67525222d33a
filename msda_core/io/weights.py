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

from ..errors import MsdaError, errors_at
from ..versions import WEIGHTS_FORMAT, check_format
from .files import replacing

MAX_BYTES = 512 << 20
ABOUT = "about.json"
UNNAMED_FEATURES = Path(__file__).with_name("unnamed_features.json")


@dataclass(frozen=True, eq=False)
class Weights:
    """`about` has the `architecture`, its `sizes` and `features`, and how it was trained."""

    arrays: Mapping[str, Any]
    about: Mapping[str, Any]
    hash: str


def write_weights(path: Path, arrays: Mapping[str, Any], about: Mapping[str, Any]) -> None:
    contents: dict[str, Any] = {ABOUT: np.array(json.dumps({"format": WEIGHTS_FORMAT, **about})), **arrays}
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
    with errors_at(path):
        check_format(version, WEIGHTS_FORMAT)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise MsdaError(f"{path} is damaged: it holds numbers that are not finite")
    return Weights(arrays, with_feature_names(about), "sha256:" + hashlib.sha256(content).hexdigest())


def with_feature_names(about: Mapping[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 stored no feature names. `UNNAMED_FEATURES` lists its own, and never changes."""
    if "features" in about:
        return dict(about)
    released = json.loads(UNNAMED_FEATURES.read_bytes())
    return {**about, "features": released.get(str(about.get("architecture")), {})}

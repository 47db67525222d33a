"""PLY holds one mesh, so `x.ply` stands for `x-0001.ply`, `x-0002.ply` and so on where there are several."""

import hashlib
import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from .files import check_replaceable, replacing
from .meshes import PLY_OPENING, PolygonMesh, ply_text

DIGITS = 4  # so that the names sort in order
SEAL = b"comment msda_core sha256 "


def ply_series(path: Path) -> list[Path]:
    """The existing files that the name `path` can stand for."""
    name = re.compile(rf"{re.escape(path.stem)}(-\d{{{DIGITS},}})?{re.escape(path.suffix)}")
    return sorted(file for file in path.parent.glob("*") if name.fullmatch(file.name) and file.is_file())


def write_ply_series(meshes: Iterator[PolygonMesh], path: Path, overwrite: bool) -> None:
    """Nothing is replaced until all are written. Then the unedited rest of an earlier series is removed."""
    earlier = {file: _is_sealed(file) for file in ply_series(path)}
    for file in (path, _numbered(path, 1), *(file for file, sealed in earlier.items() if sealed)):
        check_replaceable(file, overwrite)
    first = list(islice(meshes, 2))
    with ExitStack() as unfinished:
        for number, mesh in enumerate(chain(first, meshes), 1):
            file = _numbered(path, number) if len(first) > 1 else path
            check_replaceable(file, overwrite)
            body = ply_text(mesh).removeprefix(PLY_OPENING).encode()
            unfinished.enter_context(replacing(file)).write_bytes(_sealed(file, body))
            earlier.pop(file, None)
    for file in earlier:
        if _is_sealed(file):
            file.unlink()
    if kept := [file for file in earlier if file.exists()]:
        logging.getLogger(__name__).warning(
            f"{kept[0]}{f' and {len(kept) - 1} more' * (len(kept) > 1)}: not of this result, "
            "and kept as yours or changed"
        )


def _numbered(path: Path, number: int) -> Path:
    return path.with_stem(f"{path.stem}-{number:0{DIGITS}}")


def _sealed(path: Path, body: bytes) -> bytes:
    """With a hash of its name and content, so that an edited or renamed file is known to be the user's."""
    digest = hashlib.sha256(bytes(Path(path.name)) + body).hexdigest()
    return PLY_OPENING.encode() + SEAL + digest.encode() + b"\n" + body


def _is_sealed(path: Path) -> bool:
    opening = PLY_OPENING.encode() + SEAL
    with path.open("rb") as file:
        if file.read(len(opening)) != opening:
            return False
        digest, body = file.readline(), file.read()
    return opening + digest + body == _sealed(path, body)

"""Builds the Blender extension, dist/msda-VERSION.zip. It needs neither Blender nor a network."""

import argparse
import base64
import hashlib
import io
import json
import sys
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from msda_core import MsdaError, __version__
from msda_core.io.files import replacing

ROOT = Path(__file__).resolve().parent
MANIFEST = "blender_manifest.toml"
LIBRARIES = ("array_api_compat", "threadpoolctl")  # pure Python; Blender brings its own NumPy
MAX_BYTES = 10_000_000
WHEEL = b"Wheel-Version: 1.0\nGenerator: build_addon.py\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
LEFT_OUT = {"__pycache__", "tests", "vendor_tests", "INSTALLER", "REQUESTED", "RECORD", "direct_url.json"}

Files = Mapping[str, bytes]


def build(folder: Path) -> Path:
    wheels = dict([_core_wheel(), *map(_library_wheel, LIBRARIES)])
    files = _sources(ROOT / "blender_addon", "") | _sources(ROOT / "stimuli_presets", "stimuli_presets/")
    settings = files[MANIFEST].partition(b"\n")[2]
    files[MANIFEST] = f'version = "{__version__}"\nwheels = {json.dumps(list(wheels))}\n'.encode() + settings
    files["LICENSE"] = (ROOT / "LICENSE").read_bytes()
    content = _zipped(files | {name.removeprefix("./"): wheel for name, wheel in wheels.items()})
    if len(content) > MAX_BYTES:
        raise MsdaError(f"the extension has {len(content):,} bytes, and the limit is {MAX_BYTES:,}")
    path = folder / f"msda-{__version__}.zip"
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path


def _sources(folder: Path, prefix: str) -> dict[str, bytes]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        prefix + path.as_posix(): (folder / path).read_bytes() for path in paths if _is_shipped(path.parts)
    }


def _is_shipped(parts: tuple[str, ...]) -> bool:
    return not any(part in LEFT_OUT or part.startswith(".") for part in parts)


def _core_wheel() -> tuple[str, bytes]:
    about = f"Metadata-Version: 2.4\nName: msda_core\nVersion: {__version__}\n"
    about += "License-Expression: GPL-3.0-or-later\n"
    files = _sources(ROOT / "msda_core", "msda_core/")
    files[f"msda_core-{__version__}.dist-info/METADATA"] = about.encode()
    return _wheel("msda_core", __version__, files)


def _library_wheel(name: str) -> tuple[str, bytes]:
    """Packs the installed copy again, so the zip holds the version that the tests ran on."""
    try:
        library = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        raise MsdaError(
            f"{name} is missing: run {sys.executable} -m pip install {' '.join(LIBRARIES)}"
        ) from None
    files = {path.as_posix(): path.read_binary() for path in library.files or () if _is_shipped(path.parts)}
    return _wheel(name, library.version, files)


def _wheel(name: str, version: str, files: Files) -> tuple[str, bytes]:
    info = f"{name}-{version}.dist-info"
    files = {**files, f"{info}/WHEEL": WHEEL}
    record = ""
    for path, content in sorted(files.items()):
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        record += f"{path},sha256={digest},{len(content)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    return f"./wheels/{name}-{version}-py3-none-any.whl", _zipped(files)


def _zipped(files: Files) -> bytes:
    """With no dates, so the same sources give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--out", type=Path, default=ROOT / "dist", metavar="DIR", help="default: dist")
    try:
        print(build(parser.parse_args().out))
    except (MsdaError, OSError) as error:
        parser.exit(2, f"error: {error}\n")

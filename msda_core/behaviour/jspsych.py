"""jsPsych's files, at pinned versions. npm fetches them once, and later builds need no network."""

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..errors import MsdaError
from ..io.files import replacing

SCRIPT = "package/dist/index.browser.min.js"
LICENCES = Path(__file__).with_name("jspsych_licences.txt")  # the npm packages carry none
FETCH_SECONDS = 180


class Package(NamedTuple):
    name: str
    version: str
    sha512: str  # npm's `dist.integrity`
    files: dict[str, str]  # our name for each, and its place in the archive


PACKAGES = (
    Package(
        "jspsych",
        "8.3.0",
        "UrwSVG14v8oRX6WFQ1L6uuGT0G7KgRDSH48iKIVIQI+yMRGAlvg+tEUNFKe/1xZxgk3kZiZ5xP0AnpPqPj1zkg==",
        {"jspsych.js": SCRIPT, "jspsych.css": "package/css/jspsych.css"},
    ),
    Package(
        "@jspsych/plugin-preload",
        "2.1.0",
        "tQUViQQNK5RXc+sYjNyV1NKl8gt9Wl+sZ55kpW1eEn9I84WCSBtjPDthr7WxGMZeK+E/ybYucWMVcIwlncaHAg==",
        {"preload.js": SCRIPT},
    ),
)


def jspsych_files() -> dict[str, bytes]:
    files = {"jspsych/LICENSE.txt": LICENCES.read_bytes()}
    for package in PACKAGES:
        credit = f"/* {package.name} {package.version}, under the MIT licence: see LICENSE.txt */\n"
        with tarfile.open(fileobj=io.BytesIO(_archive(package))) as archive:
            for name, place in package.files.items():
                member = archive.extractfile(place)
                assert member is not None
                # Its source map lies on a public server, which the page must never call.
                files[f"jspsych/{name}"] = credit.encode() + re.sub(
                    rb"//# sourceMappingURL=\S+", b"", member.read()
                )
    return files


def _archive(package: Package) -> bytes:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "msda"
    path = folder / f"{package.name.lstrip('@').replace('/', '-')}-{package.version}.tgz"
    if path.is_file() and _is_genuine(content := path.read_bytes(), package):
        return content
    wanted, npm = f"{package.name}@{package.version}", shutil.which("npm")
    if npm is None:
        raise MsdaError(f"the first build fetches {wanted} with npm: install Node.js, which brings it")
    with TemporaryDirectory() as scratch:
        command = [npm, "pack", wanted, "--ignore-scripts", "--no-update-notifier", "--fetch-retries=1"]
        try:
            subprocess.run(command, cwd=scratch, capture_output=True, check=True, timeout=FETCH_SECONDS)
        except subprocess.SubprocessError:
            raise MsdaError(f"npm could not fetch {wanted}: run `npm pack {wanted}` to see why") from None
        content = (Path(scratch) / path.name).read_bytes()
    if not _is_genuine(content, package):
        raise MsdaError(f"what npm gave for {wanted} is not the pinned release")
    with replacing(path) as scratch_file:
        scratch_file.write_bytes(content)
    return content


def _is_genuine(content: bytes, package: Package) -> bool:
    return base64.b64encode(hashlib.sha512(content).digest()).decode() == package.sha512

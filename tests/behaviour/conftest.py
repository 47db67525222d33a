import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from msda_core.behaviour.stimuli import StimulusSet
from msda_core.cli import main

ROOT = Path(__file__).resolve().parents[2]
EXPORTS = {
    "paper": "--preset paper",
    "cuboids": "--preset cuboids --count 120 --min-distance 0",
    "small": "--preset prisms --count 4 --blocks 2 --views 3 --images --size 160 --degrees 6",
    "mirrored": "--preset shepard_metzler --count 2",
}
CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1280,900 --screen-info={1280x900}"
)


@pytest.fixture(scope="session")
def exports(tmp_path_factory):
    """Real exports, all made by one Blender process."""
    folder = tmp_path_factory.mktemp("exports")
    commands = [
        [*options.split(), "--out", str(folder / name), "--quiet"] for name, options in EXPORTS.items()
    ]
    script = f"from blender_addon.batch import main; raise SystemExit(max(map(main, {commands!r})))"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
    return SimpleNamespace(**{name: folder / name for name in EXPORTS})


@pytest.fixture(scope="session")
def paper_set(exports):
    return StimulusSet.read(exports.paper)


@pytest.fixture
def cli(capsys):
    def run(*arguments, status=0):
        code = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        assert code == status, captured.err
        return captured

    return run


@pytest.fixture(scope="session")
def read_csv():
    def read(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read


def start_chromium(folder):
    """Its profile and downloads are in `folder`."""
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert browser and driver, "these tests need Chromium and its driver on the PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [
        *CHROMIUM_FLAGS.split(),
        f"--user-data-dir={folder / 'profile'}",
        *["--no-sandbox"] * as_root,
    ]:
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(folder / "downloads")})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(options, Service(driver))


@pytest.fixture
def chromium(tmp_path):
    """Starts a browser at each call, always on the same profile."""
    started = []

    def start():
        started.append(start_chromium(tmp_path))
        return started[-1]

    yield start
    for browser in started:
        browser.quit()

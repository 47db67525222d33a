import csv
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from msda_core.behaviour.stimuli import StimulusSet
from msda_core.cli import main

CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1280,900 --screen-info={1280x900}"
)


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

import csv

import pytest
from browsers import Chromium, Firefox
from player import Player

from msda_core import build_experiment
from msda_core.behaviour.stimuli import StimulusSet
from msda_core.cli import main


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


def starter(kind, folder):
    started = []

    def start():
        started.append(kind(folder))
        return started[-1]

    yield start
    for browser in started:
        browser.quit()


@pytest.fixture(params=[Chromium, Firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path):
    """Starts a browser at each call, always on the same profile. It downloads to `tmp_path/downloads`."""
    yield from starter(request.param, tmp_path)


@pytest.fixture
def chromium(tmp_path):
    """As `browser`, for what Chromium alone can do."""
    yield from starter(Chromium, tmp_path)


@pytest.fixture
def quick_player(exports, read_csv, tmp_path):
    """Builds 8 quick trials in `tmp_path/built`, and gives their player, whose `address` is the page's."""

    def build(browser, keys="fj", **settings):
        quick = {"repeats": 1, "practice": 0, "stimulus_ms": 40, "blank_ms": 20}
        build_experiment(exports.small, tmp_path / "built", **quick | settings)
        player = Player(browser, read_csv(tmp_path / "built/conditions.csv"), keys)
        player.address = (tmp_path / "built/index.html").as_uri()
        return player

    return build

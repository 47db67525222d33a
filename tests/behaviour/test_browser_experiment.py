"""The built experiment, played in Chromium with real key presses."""

import json
import math
import os
import signal
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from statistics import median

import pytest
from player import Player, downloaded
from selenium.webdriver import Keys

FAST = ("--stimulus-ms", 100, "--blank-ms", 50)
# The calls that the page makes, as JATOS documents them. Its server takes result data by PUT.
JATOS = b"""
window.jatos = {
  workerId: 7, urlQueryParameters: {}, onLoad: (ready) => setTimeout(ready),
  submitResultData: async (body) => {
    if (!(await fetch('resultData', {method: 'PUT', body})).ok) throw new Error();
  },
  endStudy: () => { document.title = 'ended'; },
};
"""


def test_a_whole_experiment_with_a_reload_goes_through_analyze(exports, cli, chromium, tmp_path, read_csv):
    built = tmp_path / "experiment"
    cli("experiment", "build", exports.small, "-o", built, "--repeats", 2, "--practice", 2, *FAST)
    conditions, browser = read_csv(built / "conditions.csv"), chromium()
    player = Player(browser, conditions)
    browser.get((built / "index.html").as_uri())
    player.play("=Zoë, <b>1", trials=7)
    width = browser.execute_script(
        "return document.querySelector('.trial img').getBoundingClientRect().width"
    )
    markup = browser.execute_script("return document.querySelector('.trial').outerHTML")
    assert "prisms" not in markup and "different" not in markup
    browser.refresh()
    assert player.play() == "end"
    assert [player.screens.count(name) for name in ("participant", "resume", "break")] == [1, 1, 1]

    file = downloaded(player, tmp_path)
    rows = read_csv(file)
    tests = [row for row in rows if row["phase"] == "test"]
    assert [int(row["position"]) for row in rows] == list(range(1, 19))
    assert [row["page_load"] for row in rows] == ["1"] * 7 + ["2"] * 11
    assert sorted(int(row["trial_id"]) for row in tests) == list(range(1, 17))
    for number, (row, images) in enumerate(zip(tests, player.seen[2:], strict=True), 3):
        condition = conditions[int(row["trial_id"]) - 1]
        assert images == (condition["first_image"], condition["second_image"])
        assert float(row["angle"]) == float(condition["angle"])
        assert row["correct"] == str(int(number % 5 != 0))
    assert rows[0]["participant"] == "'=Zoë, <b>1"

    # Frames can be late on a busy machine, but never early.
    onsets = [
        [float(row[f"{name}_onset_ms"]) for name in ("blank", "first", "gap", "second", "question")]
        for row in rows
    ]
    assert all(times == sorted(times) for times in onsets) and onsets == sorted(onsets)
    assert median(times[2] - times[1] for times in onsets) >= 90
    centimetres = width / float(rows[0]["pixels_per_cm"])
    assert math.degrees(2 * math.atan(centimetres / 2 / 80)) == pytest.approx(6, abs=0.02)

    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    ours = [sent["request"]["url"] for sent in requests if sent["documentURL"].startswith("file:")]
    assert ours and all(url.startswith((built.as_uri(), "data:", "blob:")) for url in ours)
    assert not [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]

    file.rename(built / "responses" / file.name)
    cli("experiment", "analyze", built / "responses", "-o", tmp_path / "results", "--model", "paper")
    (person,) = read_csv(tmp_path / "results/report-files/participants.csv")
    assert (person["analysed"], float(person["accuracy"])) == ("True", 13 / 16)
    assert read_csv(tmp_path / "results/report-files/observer-by-block.csv")

    browser.refresh()
    assert player.screen()[0] == "participant"
    player.press("=ZOË, <B>1", Keys.ENTER)
    player.until(lambda: "finished already" in browser.page_source)
    browser.get((built / "index.html").as_uri() + "#saved")
    player.until(lambda: "&lt;b&gt;1: 16 of 16" in browser.page_source)


def test_a_killed_browser_loses_no_trial_and_orders_are_seeded(exports, cli, chromium, tmp_path, read_csv):
    built = tmp_path / "experiment"
    options = ("--repeats", 1, "--practice", 0, "--yes-key", "left", "--no-key", "K", *FAST)
    cli("experiment", "build", exports.small, "-o", built, *options)
    conditions, address, keys = (
        read_csv(built / "conditions.csv"),
        (built / "index.html").as_uri(),
        (Keys.LEFT, "k"),
    )
    first = Player(chromium(), conditions, keys)
    first.browser.get(address)
    first.play("ann", trials=3)
    pending = tuple(first.screen()[1])
    os.kill(first.browser.capabilities["goog:processID"], signal.SIGKILL)

    second = Player(chromium(), conditions, keys)
    second.browser.get(address)
    assert second.play("Ann") == "end"
    assert second.seen[0] == pending and len(set(first.seen + second.seen)) == 8
    assert [row["page_load"] for row in read_csv(downloaded(second, tmp_path))] == ["1"] * 3 + ["2"] * 5

    other = Player(second.browser, conditions, keys)
    other.browser.get(address + "?participant=bob")
    other.play(trials=3)
    assert other.seen != first.seen


def test_on_jatos_the_server_gets_every_trial_and_nothing_is_downloaded(
    exports, cli, chromium, tmp_path, read_csv
):
    built = tmp_path / "experiment"
    cli("experiment", "build", exports.small, "-o", built, "--repeats", 1, "--practice", 0, *FAST)
    with zipfile.ZipFile(built / "experiment.jzip") as archive:
        archive.extractall(tmp_path / "publix")
    study = json.loads(next((tmp_path / "publix").glob("*.jas")).read_text())["data"]
    assets, (component,) = tmp_path / "publix" / study["dirName"], study["componentList"]
    assert component["reloadable"] and not list(assets.glob("*.csv")) and not list(assets.glob("*.jsonl"))
    (assets / "jatos.js").write_bytes(JATOS)
    received, refusing = [], threading.Event()

    class Handler(SimpleHTTPRequestHandler):
        def do_PUT(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.extend([] if refusing.is_set() else [body])
            self.send_response(500 if refusing.is_set() else 200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        player = Player(chromium(), read_csv(built / "conditions.csv"))
        player.browser.get(
            f"http://127.0.0.1:{server.server_port}/publix/{assets.name}/{component['htmlFilePath']}"
        )
        player.play(trials=4)
        player.until(lambda: len(received) == 4)
        refusing.set()
        player.play()
        player.until(lambda: "could not be sent" in player.browser.page_source)
        refusing.clear()
        player.browser.refresh()
        player.until(lambda: player.browser.title == "ended")
        server.shutdown()
    assert not list(tmp_path.glob("downloads/*"))

    # JATOS keeps one result for each page load, and exports them end to end.
    (tmp_path / "jatos_results.txt").write_bytes(received[3] + b"\n" + received[-1])
    cli(
        "experiment", "analyze", tmp_path / "jatos_results.txt", "-o", tmp_path / "results", "--keep-guessers"
    )
    (person,) = read_csv(tmp_path / "results/report-files/participants.csv")
    assert (person["participant"], person["trials"], person["analysed"]) == ("worker-7", "8", "True")


def test_own_texts_and_feedback_show_and_a_stale_window_overwrites_nothing(
    exports, cli, chromium, tmp_path, read_csv
):
    (tmp_path / "mine.toml").write_text(
        'feedback = "practice"\n[texts]\nright = "<b>Gut"\nquestion = "{yes}?"'
    )
    cli(
        "experiment",
        "build",
        exports.small,
        "-o",
        tmp_path / "built",
        "--settings",
        tmp_path / "mine.toml",
        *FAST,
    )
    player = Player(chromium(), read_csv(tmp_path / "built/conditions.csv"))
    browser, address = player.browser, (tmp_path / "built/index.html").as_uri() + "?participant=ann"
    browser.get(address)
    player.play(trials=0)
    assert browser.find_element("id", "question").text.startswith("F?")
    stale = browser.current_window_handle
    browser.switch_to.new_window()
    browser.get(address)
    player.play(trials=0)
    player.press("fj"[tuple(player.screen()[1]) not in {pair[::-1] for pair in player.same}])
    player.until(lambda: "&lt;b&gt;Gut" in browser.page_source)
    browser.switch_to.window(stale)
    player.press("f")
    player.until(lambda: "gone on in another window" in browser.page_source)

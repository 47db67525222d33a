"""The release's experiment settings, responses and stored sitting."""

import json
import tomllib

import pytest
from player import Player, downloaded
from selenium.webdriver import Keys

FILL_STORE = """
const [text, done] = arguments;
const { indexedDB: { name, version, store, keyPath, records }, localStorage: items } = JSON.parse(text);
Object.assign(localStorage, items);
const request = indexedDB.open(name, version);
request.onupgradeneeded = () => {
  const sittings = request.result.createObjectStore(store, { keyPath });
  records.forEach((record) => sittings.put(record));
};
request.onsuccess = () => done(request.result.close());
"""


@pytest.fixture
def built(released, cli, tmp_path):
    folder = tmp_path / "built"
    cli("experiment", "build", released / "export", "-o", folder, "--settings", released / "settings.toml")
    return folder


def test_the_settings_build_the_same_experiment(released, built, read_csv):
    before, after = (tomllib.loads((path / "settings.toml").read_text("utf-8")) for path in (released, built))
    assert after.pop("texts").items() >= before.pop("texts").items()
    assert after.items() >= before.items()
    rows = zip(read_csv(released / "conditions.csv"), read_csv(built / "conditions.csv"), strict=True)
    assert all(new.items() >= old.items() for old, new in rows)


def test_responses_are_analysed_whole(released, cli, tmp_path, read_csv):
    options = ("-o", tmp_path / "results", "--export", released / "export", "--model", "paper")
    for source, name in (("responses.csv", "scripted"), ("simulated", "simulated-001")):
        cli("experiment", "analyze", released / source, *options, "--keep-guessers")
        (person,) = read_csv(tmp_path / "results/report-files/participants.csv")
        rows = read_csv(released / (source if name == "scripted" else f"simulated/{name}.csv"))
        correct = [int(row["correct"]) for row in rows if row["phase"] == "test"]
        assert (person["participant"], person["trials"]) == (name, "16")
        assert float(person["accuracy"]) == sum(correct) / 16
        assert read_csv(tmp_path / "results/report-files/agreement-with-people.csv")


def test_a_folder_that_the_release_wrote_counts_as_ours(released, cli):
    cli("experiment", "simulate", released / "export", "-o", released / "simulated", "--runs", 0)
    assert len(list((released / "simulated").glob("simulated-*.csv"))) == 20


def test_a_stored_sitting_goes_on_where_it_stopped(released, built, browser, cli, tmp_path, read_csv):
    store = json.loads((released / "browser-store.json").read_text())
    records = store["indexedDB"]["records"]
    # The release kept an ID's leading zeros in its key.
    records.append(records[0] | {"key": records[0]["key"].replace("scripted", "007"), "participant": "007"})
    page = built / "index.html"
    player = Player(browser(), read_csv(built / "conditions.csv"), (Keys.LEFT, "k"))
    content = page.read_bytes()
    page.write_text("<!doctype html>")  # Firefox keeps a store for each file
    player.browser.get(page.as_uri())
    player.browser.execute_async_script(FILL_STORE, json.dumps(store))
    page.write_bytes(content)
    player.browser.refresh()
    assert player.play("scripted") == "end"
    assert len(player.seen) == 11

    file = downloaded(player, tmp_path)
    before, after = read_csv(released / "responses.csv"), read_csv(file)
    assert all(new.items() >= old.items() for old, new in zip(before[:7], after, strict=False))
    assert [row["trial_id"] for row in after] == [row["trial_id"] for row in before]
    cli("experiment", "analyze", file, "-o", tmp_path / "results", "--keep-guessers")
    (person,) = read_csv(tmp_path / "results/report-files/participants.csv")
    assert (person["trials"], person["analysed"]) == ("16", "True")

    player.browser.refresh()
    player.play("7", stop="resume")
    player.read("Welcome back, 007. You have done 5 of 16")


def test_a_settings_file_of_the_release_is_never_wiped(released, built, cli):
    settings = built / "settings.toml"
    settings.write_bytes(before := (released / "settings.toml").read_bytes())
    for options, status in ((("--settings", settings), 0), ((), 2)):
        cli("experiment", "build", released / "export", "-o", built, *options, status=status)
        assert settings.read_bytes() == before

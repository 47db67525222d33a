import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from msda_core import load_model
from msda_core.behaviour.controls import MEANINGS
from msda_core.errors import MsdaError
from msda_core.io.destination import Destination
from msda_core.io.weights import read_weights
from msda_core.models.loading import SHIPPED_WEIGHTS

HOSTILE = '=1+1</script><img src=x onerror="document.title=1">$^$'


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def assert_all_marked(folder, mark, read_csv):
    tables, figures = list(folder.glob("*.csv")), [*folder.glob("*.svg"), *folder.glob("*.pdf")]
    assert tables and all(mark in row["caution"] for path in tables for row in read_csv(path))
    assert figures and all(mark.encode() in path.read_bytes() for path in figures)


@pytest.fixture
def loose(exports, tmp_path):
    """Drawings with no truth, of which one has an awkward name."""
    records = [
        {key: item[key] for key in ("id", "vertices", "edges")}
        for item in lines(exports.small / "drawings.jsonl")
    ]
    records[0] |= {"id": HOSTILE, "block": HOSTILE}
    path = tmp_path / "loose.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_the_page_sorts_filters_and_turns(exports, cli, browser, tmp_path, read_csv, loose):
    cli("report", exports.small, "-o", tmp_path / "my report.html", "--model", "paper", "--model", "msda")
    files = tmp_path / "my report-files"
    assert (files / "depth-error.pdf").read_bytes().startswith(b"%PDF")
    assert {row["source"] for row in read_csv(files / "observer-by-block.csv")} == {
        "paper",
        "msda",
        *MEANINGS,
    }
    assert read_csv(files / "observer-by-block.csv")[0]["caution"] == "Simulated observer"
    scores = read_csv(files / "drawings.csv")
    assert "caution" not in scores[0]
    evaluated = json.loads(cli("evaluate", exports.small, "--model", "msda", "--json").out)["rows"][0]
    assert float(read_csv(files / "models.csv")[1]["depth_error"]) == pytest.approx(evaluated["depth_error"])

    window = browser()
    alone = shutil.copy(tmp_path / "my report.html", tmp_path / "alone.html")
    window.get(alone.as_uri())
    assert window.execute_script("return [...document.images].every((image) => image.naturalWidth > 0)")

    def click(text, within):
        window.find_element(By.XPATH, f"//*[@id='{within}']//button[.='{text}']").click()

    def column(selector):
        return [cell.text for cell in window.find_elements(By.CSS_SELECTOR, selector)]

    Select(window.find_element(By.ID, "gallery-model")).select_by_visible_text("msda")
    click("depth error", "gallery")
    click("depth error", "gallery")
    worst = sorted((float(row["depth_error"]) for row in scores if row["model"] == "msda"), reverse=True)
    assert list(map(float, column("#gallery td:nth-child(7)"))) == pytest.approx(worst[:8], abs=1e-3)
    click("Next", "gallery-controls")
    assert window.find_element(By.ID, "gallery-place").text == "9–12 of 12"
    click("depth error", "errors-by-block")
    errors = column("#errors-by-block td:nth-child(6)")
    assert len(errors) == 4 and errors == sorted(errors, key=float)

    canvas, pictures = window.find_element(By.CSS_SELECTOR, "canvas.turns"), set()
    window.execute_script("arguments[0].scrollIntoView({ block: 'center' })", canvas)
    for act in (
        lambda: None,
        ActionChains(window).drag_and_drop_by_offset(canvas, 40, 10).perform,
        lambda: canvas.send_keys(Keys.LEFT),
    ):
        act()
        pictures.add(window.execute_script("return arguments[0].toDataURL()", canvas))
    assert len(pictures) == 3

    cli("report", loose, "-o", tmp_path / "loose.html", "--model", "paper")
    window.get((tmp_path / "loose.html").as_uri())
    assert column("#gallery td:nth-child(3)")[0].startswith(HOSTILE) and window.title != "1"
    assert read_csv(tmp_path / "loose-files/drawings.csv")[0]["id"] == "'" + HOSTILE
    assert not window.page_errors()


def test_recoveries_are_reported_with_their_drawings_or_alone(exports, cli, tmp_path, loose):
    recoveries = tmp_path / "elsewhere/mine.jsonl"
    cli("recover", loose, "-o", recoveries, "--model", "paper")
    assert "hold no edges" in cli("report", recoveries).out
    page = cli("report", loose, recoveries).out
    assert "hold no edges" not in page and "no true depth" in page
    assert "is not of drawing" in cli("report", exports.cuboids, recoveries, status=2).err

    shutil.copy(loose, recoveries.with_name("drawings.jsonl"))  # nothing says that these belong together
    assert "hold no edges" in cli("report", recoveries).out

    export = shutil.copytree(exports.cuboids, tmp_path / "export")
    cli("recover", export, "-o", export / "recoveries.jsonl", "--priors", "perpendicular")
    for source in (export, export / "recoveries.jsonl"):
        page = cli("report", source).out
        assert "priors:perpendicular" in page and 'id="depth-error"' in page


def test_bad_drawings_are_named_and_the_rest_reported(cli, loose):
    with loose.open("a") as file:
        file.write('{"id": "bare", "vertices": [], "edges": []}\nnot json\n')
    result = cli("report", loose, "--model", "paper", status=1)
    assert "bare" in result.err and "line 14" in result.err
    assert "Failed: " in result.out and "could not be read" in result.out


def test_only_untouched_earlier_output_is_replaced(tmp_path):
    def write(files, overwrite=False):
        Destination(tmp_path, ".ledger", "main", overwrite).write(files)

    write({"main": b"1", "stale": b"1", "edited": b"1"})
    (tmp_path / "edited").write_bytes(b"mine")
    (tmp_path / "own").write_bytes(b"mine")
    for name in ("edited", "own"):
        with pytest.raises(MsdaError, match=name):
            write({"main": b"2", name: b"2"})
    assert (tmp_path / "main").read_bytes() == b"1"
    write({"main": b"2"})
    assert {path.name for path in tmp_path.iterdir()} == {".ledger", "main", "edited", "own"}
    write({"main": b"2", "own": b"3"}, overwrite=True)
    assert (tmp_path / "own").read_bytes() == b"3"


def test_a_quick_reproduction_draws_the_four_figures(exports, cli, tmp_path, read_csv):
    result = cli(
        "reproduce", "--cuboids", exports.cuboids, "--paper", exports.paper, "-o", tmp_path, "--quick"
    )
    files = tmp_path / "report-files"
    assert all(
        (files / f"figure-{n}.{ending}").exists() for n in (7, 12, 13, 14) for ending in ("svg", "pdf")
    )
    assert "Do not quote" in (tmp_path / "report.html").read_text() and "0.821" in result.out
    losses = np.array([float(row["sda"]) for row in read_csv(files / "training.csv")]).reshape(2, 20)
    assert losses[1].mean() < 0.8 * losses[0, :3].mean()
    unseen = [row["id"] for row in read_csv(files / "unseen-cuboids.csv")]
    assert unseen == [record["id"] for record in lines(exports.cuboids / "drawings.jsonl")[100:]]
    assert not load_model(files / "paper.npz").supervised
    assert "do not quote" in read_weights(files / "paper.npz").about["caution"]
    assert_all_marked(files, "do not quote", read_csv)
    compared = {(row["source"], row["by"]) for row in read_csv(files / "agreement-with-people.csv")}
    assert compared >= {(control, by) for control in MEANINGS for by in ("block", "rotation")}


def test_reproduce_refuses_other_exports(exports, cli, tmp_path):
    for cuboids, paper, cause in (
        (tmp_path / "none", exports.paper, "--count 1100"),
        (exports.paper, exports.paper, "`cuboids` preset"),
        (exports.cuboids, exports.small, "`paper` preset"),
    ):
        arguments = ("--cuboids", cuboids, "--paper", paper, "-o", tmp_path / "out", "--quick")
        assert cause in cli("reproduce", *arguments, status=2).err
    assert not (tmp_path / "out").exists()


def test_a_view_that_shows_nothing_is_counted_and_guessed_at(exports, cli, tmp_path):
    records = lines(exports.small / "drawings.jsonl")
    records[1] |= {"vertices": [], "edges": [], "truth": records[1]["truth"] | {"z": [], "vertex_ids": []}}
    (tmp_path / "views.json").write_text(json.dumps(records))
    page = cli("report", tmp_path / "views.json", "--model", "paper", status=1).out
    assert "1 of 8 views share no corner" in page and "With paper it had to guess on 8 trials" in page


def test_every_file_on_simulated_participants_says_so(exports, cli, tmp_path, read_csv):
    options = ("--effects", tmp_path / "effects.toml", "--participants", 3, "--runs", 0)
    (tmp_path / "effects.toml").write_text("block = {1 = 1.5, 2 = 2}")
    cli("experiment", "simulate", exports.small, "-o", tmp_path / "people", *options)
    (tmp_path / "people/stimuli.jsonl").unlink()
    cli("experiment", "analyze", tmp_path / "people", "-o", tmp_path / "results")
    assert_all_marked(tmp_path / "results/report-files", "Simulated participants", read_csv)


def test_every_fault_in_the_input_is_named_and_counted(exports, cli, tmp_path, read_csv):
    records = [
        item | {"block": 0, "view": 0, "object": None} for item in lines(exports.small / "drawings.jsonl")
    ]
    records[0]["truth"]["z"] = [1, 2]
    records[1]["truth"]["z"] = "deep"
    del records[2]["truth"]
    for name, text in {"good.json": json.dumps(records), "a.json": "{", "b.json": '{"vertices": []}'}.items():
        (tmp_path / name).write_text(text)
    result = cli(
        "report", *sorted(tmp_path.glob("*.json")), "-o", tmp_path / "r.html", "--model", "paper", status=1
    )
    page, rows = (tmp_path / "r.html").read_text(), read_csv(tmp_path / "r-files/drawings.csv")
    for cause in ("not valid JSON", "it has no", "one a vertex, not 2", "truth.z must hold numbers only"):
        assert cause in result.err and cause in page and sum(cause in row["note"] for row in rows) == 1
    (model,) = read_csv(tmp_path / "r-files/models.csv")
    assert (model["drawings"], model["failed"], model["scored"]) == ("14", "2", "9")
    assert (rows[0]["block"], rows[0]["view"]) == ("0", "0")


def test_an_ending_that_promises_another_format_is_refused(exports, cli, tmp_path):
    responses = Path(__file__).with_name("responses") / "sessions"
    for command in (("report", exports.small), ("experiment", "analyze", responses)):
        assert "as .pdf" in cli(*command, "-o", tmp_path / "x.pdf", status=2).err
    assert not any(tmp_path.iterdir())


def test_no_command_replaces_or_removes_its_own_input(exports, cli, tmp_path, loose):
    files = tmp_path / "report-files"
    files.mkdir()
    weights = shutil.copy(SHIPPED_WEIGHTS / "paper.npz", files)
    shutil.copy(
        Path(__file__).with_name("responses") / "jspsych_timeout_null.csv", files / "participants.csv"
    )
    (tmp_path / "link.html").symlink_to(loose)
    before = {path: path.read_bytes() for path in (loose, *files.iterdir())}
    for command in (
        ("report", loose, "-o", tmp_path / "link.html"),
        ("report", loose, "-o", tmp_path / "report.html", "--model", weights),
        ("experiment", "analyze", files, "-o", tmp_path),
        (
            "reproduce",
            "--cuboids",
            exports.cuboids,
            "--paper",
            exports.paper,
            "--model",
            weights,
            "-o",
            tmp_path,
        ),
    ):
        assert "would destroy the input" in cli(*command, "--overwrite", status=2).err
    assert {path: path.read_bytes() for path in (loose, *files.iterdir())} == before

import json
import shutil

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from msda_core import load_model
from msda_core.behaviour.controls import MEANINGS
from msda_core.errors import MsdaError
from msda_core.io.destination import Destination

HOSTILE = '=1+1</script><img src=x onerror="document.title=1">$^$'


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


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


def test_the_page_sorts_filters_and_turns(exports, cli, chromium, tmp_path, read_csv, loose):
    cli("report", exports.small, "-o", tmp_path / "my report.html", "--model", "paper", "--model", "msda")
    files = tmp_path / "my report-files"
    assert (files / "depth-error.pdf").read_bytes().startswith(b"%PDF")
    assert {row["source"] for row in read_csv(files / "observer-by-block.csv")} == {
        "paper",
        "msda",
        *MEANINGS,
    }
    scores = read_csv(files / "drawings.csv")
    evaluated = json.loads(cli("evaluate", exports.small, "--model", "msda", "--json").out)["rows"][0]
    assert float(read_csv(files / "models.csv")[1]["depth_error"]) == pytest.approx(evaluated["depth_error"])

    browser = chromium()
    alone = shutil.copy(tmp_path / "my report.html", tmp_path / "alone.html")
    browser.get(alone.as_uri())
    assert browser.execute_script("return [...document.images].every((image) => image.naturalWidth > 0)")

    def click(text, within):
        browser.find_element(By.XPATH, f"//*[@id='{within}']//button[.='{text}']").click()

    def column(selector):
        return [cell.text for cell in browser.find_elements(By.CSS_SELECTOR, selector)]

    Select(browser.find_element(By.ID, "gallery-model")).select_by_visible_text("msda")
    click("depth error", "gallery")
    click("depth error", "gallery")
    worst = sorted((float(row["depth_error"]) for row in scores if row["model"] == "msda"), reverse=True)
    assert list(map(float, column("#gallery td:nth-child(7)"))) == pytest.approx(worst[:8], abs=1e-3)
    click("Next", "gallery-controls")
    assert browser.find_element(By.ID, "gallery-place").text == "9–12 of 12"
    click("depth error", "errors-by-block")
    errors = column("#errors-by-block td:nth-child(6)")
    assert len(errors) == 4 and errors == sorted(errors, key=float)

    canvas, pictures = browser.find_element(By.CSS_SELECTOR, "canvas.turns"), set()
    for act in (
        lambda: None,
        ActionChains(browser).drag_and_drop_by_offset(canvas, 40, 10).perform,
        lambda: canvas.send_keys(Keys.LEFT),
    ):
        act()
        pictures.add(browser.execute_script("return arguments[0].toDataURL()", canvas))
    assert len(pictures) == 3

    cli("report", loose, "-o", tmp_path / "loose.html", "--model", "paper")
    browser.get((tmp_path / "loose.html").as_uri())
    assert column("#gallery td:nth-child(3)")[0].startswith(HOSTILE) and browser.title != "1"
    assert read_csv(tmp_path / "loose-files/drawings.csv")[0]["id"] == "'" + HOSTILE
    assert not browser.get_log("browser")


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

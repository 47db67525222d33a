"""What the report's page does in a browser."""

import json

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from msda_core.cli import main
from msda_core.document import Document, Section, Table
from msda_core.report.html import page_and_files
from msda_core.report.tables import MOST_ROWS

VIEWS = ["-30", "0", "7.25", "7.5", "30", "回転"]
OUT_OF_SIGHT = """
const { clientWidth, clientHeight } = document.documentElement;
return [...document.querySelectorAll(arguments[0])].filter((element) => {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const tooHighOrLow = arguments[1] && (top < 0 || bottom > clientHeight);
  return left < 0 || right > clientWidth || right === left || tooHighOrLow;
}).map((element) => element.outerHTML);
"""


@pytest.fixture(scope="module")
def page(exports, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    records = [json.loads(line) for line in (exports.small / "drawings.jsonl").read_text().splitlines()]
    for number, record in enumerate(records):
        record |= {"id": "a_long_name_" * 9 + str(number), "view": VIEWS[-number % 6], "object": None}
    (folder / "drawings.json").write_text(json.dumps(records))
    assert main(["report", str(folder / "drawings.json"), "-o", str(folder / "report.html")]) == 0
    return folder / "report.html"


def texts(window, selector):
    return window.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map((cell) => cell.textContent)", selector
    )


def test_the_gallerys_rows_follow_its_filters_also_after_back(page, browser):
    window = browser()
    window.get(page.as_uri())
    assert texts(window, "#gallery-view option") == ["all", *VIEWS]
    Select(window.find_element(By.ID, "gallery-view")).select_by_visible_text("7.5")
    Select(window.find_element(By.ID, "gallery-size")).select_by_visible_text("large")
    window.find_element(By.ID, "gallery-search").send_keys("name_9")
    assert texts(window, "#gallery td.view") == ["7.5"]
    window.execute_script("window.onunload = () => {}")  # so that the browser cannot keep the page alive
    window.get((page.parent / "report-files/depth-error.svg").as_uri())
    window.back()
    window.execute_async_script("setTimeout(arguments[0], 200)")  # forms are refilled after the page loads
    view, size, search = (
        window.find_element(By.ID, f"gallery-{name}").get_property("value")
        for name in ("view", "size", "search")
    )
    assert view == "all" or set(texts(window, "#gallery td.view")) == {view}
    assert all(search in name for name in texts(window, "#gallery td.id"))
    assert window.find_element(By.TAG_NAME, "canvas").rect["width"] == int(size)


def test_errors_headings_and_paging_stay_in_sight(page, browser):
    window = browser()
    window.get(page.as_uri())
    for width, size in ((1300, "small"), (1300, "large"), (760, "small"), (500, "large")):
        window.set_window_size(width, 700)
        Select(window.find_element(By.ID, "gallery-size")).select_by_visible_text(size)
        window.execute_script("document.querySelector('#gallery-rows tr:nth-child(5)').scrollIntoView()")
        assert not window.execute_script(OUT_OF_SIGHT, "#gallery td.number, #gallery canvas", False)
        assert not window.execute_script(OUT_OF_SIGHT, "#gallery th.number, #gallery-next", True)
    window.find_element(By.ID, "gallery-next").click()
    assert not window.execute_script(OUT_OF_SIGHT, "#gallery-rows tr:first-child .depth", True)
    assert not window.page_errors()


def test_a_cut_table_sorts_all_of_its_rows(browser, tmp_path):
    rows = [{"view": VIEWS[n % 6], "error": n / 100} for n in range(MOST_ROWS + 50)]
    rows += [{"view": "-45", "error": float("nan")}]
    document = Document("Long", [Section("Long", [Table("long", "Long.", rows)])])
    (tmp_path / "long.html").write_bytes(page_and_files(document, None)[0])
    window = browser()
    window.get((tmp_path / "long.html").as_uri())
    window.find_element(By.TAG_NAME, "summary").click()
    view, error = window.find_elements(By.CSS_SELECTOR, "th button")
    error.click()
    error.click()
    assert texts(window, "tbody tr:first-child td") == [VIEWS[1], "3.490"]
    view.click()
    assert list(dict.fromkeys(texts(window, "td:first-child"))) == ["-45", *VIEWS]
    assert len(texts(window, "tbody tr")) == MOST_ROWS

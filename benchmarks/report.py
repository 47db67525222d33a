"""A report's cost against the number of drawings: python benchmarks/report.py

Building is timed in CPU time, and the page in headless Chromium, which needs `chromedriver` on the PATH.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from selenium.webdriver import Chrome, ChromeOptions, ChromeService

from msda_core.cli import main as msda_core

ROOT = Path(__file__).resolve().parents[1]
VIEWS = 4  # of each object, so that constancy and the observer are part of the cost
IN_THE_PAGE = """
const timed = (element) => { const start = performance.now(); element.click(); document.body.offsetHeight;
                             return performance.now() - start; };
const heading = (name) => [...document.querySelectorAll('#gallery th')].find((th) => th.textContent == name);
return [performance.getEntriesByType('navigation')[0].loadEventEnd, timed(heading('depth error')),
        timed(heading('id')), timed(document.getElementById('gallery-side'))];
"""


def page_milliseconds(page: Path) -> list[float]:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ("--headless", "--disable-background-networking", *["--no-sandbox"] * as_root):
        options.add_argument(flag)
    with Chrome(options, ChromeService(shutil.which("chromedriver"))) as browser:
        browser.get(page.as_uri())
        return browser.execute_script(IN_THE_PAGE)


def measure(folder: Path, drawings: int) -> list[float]:
    export, page = folder / str(drawings), folder / f"{drawings}.html"
    recipe = f"--preset hulls --count {drawings // VIEWS} --views {VIEWS} --blocks 5 --min-distance 0 --quiet"
    subprocess.run([sys.executable, ROOT / "batch_export.py", *recipe.split(), "--out", export], check=True)
    msda_core(["recover", str(export), "-o", str(export / "recoveries.jsonl"), "--model", "paper"])
    start = time.process_time()
    msda_core(["report", str(export), "-o", str(page)])
    return [time.process_time() - start, page.stat().st_size / 1e6, *page_milliseconds(page)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drawings", type=int, nargs=2, default=(1000, 10_000), metavar=("FEW", "MANY"))
    few, many = parser.parse_args().drawings
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(Path(scratch), count) for count in (few, many))
    print(f"{'drawings':20}{few:10,}{many:10,}     ratio")
    names = ("build (s)", "page (MB)", "open (ms)", "sort by error (ms)", "sort by id (ms)", "turn (ms)")
    for name, first, second in zip(names, small, large, strict=True):
        print(f"{name:20}{first:10.1f}{second:10.1f}{second / first:10.1f}")

"""A document as one HTML page, with its figures and tables as files beside it."""

import base64
import math
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..document import Document, Markup, Notice, Part, Plot, Table
from ..io.destination import REPORT_LEDGER, Destination
from ..io.spreadsheets import columns_of, csv_bytes, is_missing
from ..versions import VERSION
from .plots import figure_files

ASSETS = Path(__file__).with_name("page")
OPEN_ROWS, MOST_ROWS = 16, 300  # a longer table starts folded, or is cut; its CSV has every row
REPORT = "report.html"
HEADINGS = {"chi_df": "χ² df", "rho": "ρ", "p_holm": "p (Holm)", "r_squared": "R²", "chi_squared": "χ²"}
ACRONYMS = {"sda", "rms", "se", "sd", "aic", "bic"}


class ReportFile:
    """A page NAME.html, and beside it the folder NAME-files."""

    def __init__(self, path: Path, overwrite: bool = False) -> None:
        self.path, self._folder = path, f"{path.stem}-files"
        self._destination = Destination(path.parent, f"{self._folder}/{REPORT_LEDGER}", path.name, overwrite)

    def write(self, document: Document, more_files: dict[str, bytes] | None = None) -> None:
        page, files = page_and_files(document, self._folder)
        files |= more_files or {}
        self._destination.write(
            {f"{self._folder}/{name}": data for name, data in files.items()} | {self.path.name: page}
        )


def page_and_files(document: Document, folder: str | None) -> tuple[bytes, dict[str, bytes]]:
    """The page, which needs no other file, and the files in `folder` that it links to."""
    files: dict[str, bytes] = {}

    def linked(name: str, contents: dict[str, bytes]) -> str:
        if folder is None:
            return ""
        files.update({f"{name}.{ending}": content for ending, content in contents.items()})
        links = (f'<a href="{quote(folder)}/{name}.{ending}">{ending.upper()}</a>' for ending in contents)
        return f' <span class="files">{" ".join(links)}</span>'

    def html(part: Part) -> str:
        if isinstance(part, Plot):
            pictures = figure_files(
                part.chart, part.size, document.stamp, ("svg", "pdf") if folder else ("svg",)
            )
            source = "data:image/svg+xml;base64," + base64.b64encode(pictures["svg"]).decode()
            caption = f"<figcaption>{escape(part.caption)}{linked(part.name, pictures)}</figcaption>"
            image = f'<img src="{source}" alt="{escape(part.caption)}">'
            return f'<figure id="{part.name}">{image}{caption}</figure>'
        if isinstance(part, Table):
            return _table(part, linked(part.name, {"csv": csv_bytes(part.rows)})) if part.rows else ""
        if isinstance(part, Notice):
            return f'<p class="notice">{escape(part.text)}</p>'
        return part.html if isinstance(part, Markup) else f"<p>{escape(part)}</p>"

    sections = list(enumerate(document.sections))
    contents = " ".join(f'<a href="#section-{n}">{escape(section.title)}</a>' for n, section in sections)
    body = "\n".join(
        f'<section id="section-{n}"><h2>{escape(section.title)}</h2>'
        f"{''.join(map(html, section.parts))}</section>"
        for n, section in sections
    )
    page = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(document.title)}</title><link rel="icon" href="data:,">
<style>{asset("report.css")}</style></head>
<body><header><h1>{escape(document.title)}</h1><nav>{contents}</nav></header><main>
{body}
</main><footer>Made by msda_core {VERSION}</footer><script>{asset("tables.js")}</script></body></html>
"""
    return page.encode("utf-8", "replace"), files


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _heading(column: str) -> str:
    words = (word.upper() if word in ACRONYMS else word for word in column.split("_"))
    return HEADINGS.get(column, " ".join(words).replace("d prime", "d′"))


def _table(table: Table, links: str) -> str:
    if not table.shown:
        return f'<p class="caption">{escape(table.caption)}{links}</p>' if links else ""
    rows, columns = table.rows[:MOST_ROWS], columns_of(table.rows)
    sides = {key: ' class="text"' * any(isinstance(row.get(key), str) for row in rows) for key in columns}
    head = "".join(f"<th{sides[key]}><button>{escape(_heading(key))}</button></th>" for key in columns)
    body = "".join(
        "<tr>"
        + "".join(f"<td{sides[key]}>{escape(_cell_text(row.get(key), key))}</td>" for key in columns)
        + "</tr>"
        for row in rows
    )
    cut = f" These are the first {MOST_ROWS} of {len(table.rows):,} rows." * (len(table.rows) > MOST_ROWS)
    return (
        f'<details id="{table.name}" {"open" if len(rows) <= OPEN_ROWS else "class=long"}>'
        f"<summary>{escape(table.caption)}{cut}{links}</summary>"
        '<div class="scrolls"><table class="sorts">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div></details>"
    )


def _cell_text(value: Any, column: str = "") -> str:
    if is_missing(value):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    return f"{value:.1e}" if column in ("p", "p_holm") and value < 0.001 else f"{value:z.3f}"

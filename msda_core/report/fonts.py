"""Fonts for labels in scripts that matplotlib's own font lacks, such as Japanese."""

import logging
import re
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager

OWN_FAMILY = "DejaVu Sans"  # comes with matplotlib
SANS_SERIF = re.compile(r"Sans|Gothic|Hei|Meiryo|Arial")
REGULAR_WEIGHT = 400


def font_settings(text: str) -> dict[Any, Any]:
    """The matplotlib settings with which `text` can be read."""
    own = font_manager.findfont(OWN_FAMILY)
    return _fallback_settings(_lacking(own, frozenset(filter(str.isprintable, text))))


@cache
def _fallback_settings(letters: frozenset[str]) -> dict[str, Any]:
    if not letters:
        return {}
    families, settings = [OWN_FAMILY], dict[str, Any]()
    for font in sorted(_installed(), key=lambda font: len(_lacking(font.fname, letters))):
        if (left := _lacking(font.fname, letters)) != letters:
            families.append(font.name)
            letters = left
            if not _is_true_type(font.fname):
                settings["pdf.fonttype"] = 3  # matplotlib would embed it as Type 42, which viewers garble
    if letters:
        settings["svg.fonttype"] = "none"  # text in place of outlines, which the reader's own fonts can show
        logging.getLogger(__name__).warning(
            f"no font here has {min(letters)!r}, so PDF and PNG figures show a box for it. "
            "Install a font that has it, such as one of the Noto family"
        )
    return settings | {"font.family": [*families, "sans-serif"]}


@cache
def _installed() -> list[font_manager.FontEntry]:
    """The upright ones, with regular sans-serif fonts first."""
    manager = font_manager.fontManager
    # matplotlib lists the fonts once, and would never see one that was installed since.
    present = set(font_manager.findSystemFonts())
    for path in present - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):  # such as a bitmap font
            manager.addfont(path)

    def preference(font: font_manager.FontEntry) -> tuple[int, bool, str]:
        weight = int(font_manager.weight_dict.get(str(font.weight), font.weight))
        return abs(weight - REGULAR_WEIGHT), not SANS_SERIF.search(font.name), font.name

    # Hidden families, such as ".LastResort" on macOS, have a placeholder for every letter.
    usable = (font for font in manager.ttflist if font.fname in present and not font.name.startswith("."))
    return sorted((font for font in usable if font.style == "normal"), key=preference)


def _lacking(path: str, letters: frozenset[str]) -> frozenset[str]:
    font = font_manager.get_font(path)
    return frozenset(letter for letter in letters if not font.get_char_index(ord(letter)))


def _is_true_type(path: str) -> bool:
    """OpenType fonts with PostScript outlines have version 0.5 of this table."""
    table = font_manager.get_font(path).get_sfnt_table("maxp")
    return table is not None and table["version"][0] == 1

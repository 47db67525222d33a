"""Users' names in figures."""

from itertools import combinations

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from msda_core.document import BarChart
from msda_core.report import fonts
from msda_core.report.labels import label_levels, wrapped_label
from msda_core.report.plots import drawn_figure, figure_files, panels

CHART = BarChart("block", ["回", "b"], "Error", np.ones(2), np.zeros(2))


@pytest.fixture
def installed(monkeypatch):
    """The system's fonts, which are none at first."""
    paths = []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    for cached in (fonts._installed, fonts._fallback_settings):
        monkeypatch.setattr(fonts, cached.__name__, cached.__wrapped__)
    return paths


def write_font(path, true_type):
    """It has the one letter 回, as a triangle."""
    names, builder = [".notdef", "kai"], FontBuilder(1000, isTTF=true_type)
    pen = TTGlyphPen(None) if true_type else T2CharStringPen(1000, None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 800))
    pen.lineTo((800, 0))
    pen.closePath()
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord("回"): "kai"})
    if true_type:
        builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    else:
        builder.setupCFF(path.stem, {"FullName": path.stem}, dict.fromkeys(names, pen.getCharString()), {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


@pytest.mark.parametrize(("name", "true_type"), [("KaiTrue.ttf", True), ("KaiOpen.otf", False)])
def test_an_installed_font_is_found_and_embedded(installed, tmp_path, caplog, name, true_type):
    installed.append(write_font(tmp_path / name, true_type))
    files = figure_files(CHART, (4, 3), "", ("svg", "pdf"))
    assert all(name[:-4].encode() in content for content in files.values())
    assert (b"/Type3" in files["pdf"]) != true_type and not caplog.records


def test_with_no_font_the_svg_leaves_the_letters_to_its_reader(installed, caplog):
    assert ">回</text>" in figure_files(CHART, (4, 3), "", ("svg", "pdf"))["svg"].decode()
    assert "no font here has '回'" in caplog.text


def test_long_names_are_shown_whole_and_squeeze_nothing():
    levels = [f"objects_with_a_mirror_plane_{n}_seen_for_the_first_time" for n in range(12)]

    def draw(figure):
        for axes in panels(figure, 3):
            label_levels(axes, levels, "block")

    with drawn_figure(draw, (10.5, 3.3)) as figure:
        figure.draw_without_rendering()
        boxes = [axes.xaxis.label.get_window_extent() for axes in figure.axes]
    assert all(level in "".join(figure.axes[0].get_xlabel().split()) for level in levels)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert min(box.y0 for box in boxes) >= 0 and figure.axes[0].bbox.height > 2.5 * figure.dpi


def test_wide_letters_wrap_sooner_and_an_endless_name_keeps_its_end():
    assert wrapped_label("回" * 8, 10) == "回" * 5 + "\n" + "回" * 3
    assert wrapped_label("a" * 500 + "_7", 6, 2) == "aaaaaa\n…aaa_7"

"""Which rows of a table are edges, and which are captions."""

from pathlib import Path

import pytest

from msda_core import MsdaError, read_drawings

CASES = Path(__file__).with_name("cases")
PAIRS = (CASES / "weight_column.csv").read_text()
HALF_FILLED = (CASES / "half_filled_row.csv").read_text()
PYRAMID = HALF_FILLED.replace("Apex,\n", "Apex,Right\n")


def edge_count(write, text):
    (drawing,) = read_drawings(write("a.csv", text))
    return len(drawing.edges)


def with_column(title, cells):
    vertices, edges = PYRAMID.split("\n\n")
    rows = (f"{row},{cell}" for row, cell in zip(edges.splitlines(), [title, *cells], strict=True))
    return "\n".join([vertices, "", *rows])


@pytest.mark.parametrize("title", ["Weight", "Connection", "VALUE", "edge (0/1)"])
@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("0.0", "1.0"), ("FALSE", "TRUE")])
def test_a_column_that_marks_edges_is_read(write, title, no, yes):
    text = PAIRS.replace("Weight", title).replace(",0\n", f",{no}\n").replace(",1\n", f",{yes}\n")
    assert edge_count(write, text) == 9
    assert (
        len(read_drawings(*(write(f"{n}.csv", half) for n, half in enumerate(text.split("\n\n"))))[0].edges)
        == 9
    )


@pytest.mark.parametrize(
    "text",
    [
        PAIRS.replace("Weight", "Kante"),
        PAIRS.replace("Weight", ""),
        PAIRS.replace(",0\n", ",\n"),
        PAIRS.replace("V6,1", "V6,2"),
        PAIRS.replace(",0\n", ",FALSCH\n").replace(",1\n", ",WAHR\n"),
        with_column("Hidden", "001000"),
        with_column("Weight", "012345"),
    ],
    ids=["unknown", "untitled", "blanks", "strengths", "words", "hidden", "one zero"],
)
def test_a_column_that_might_mark_edges_is_refused(write, text):
    with pytest.raises(MsdaError, match=r"column 3 .* may say which pairs are edges"):
        edge_count(write, text)


@pytest.mark.parametrize(
    ("title", "cells"), [("Edge", "012345"), ("", "012345"), ("Weight", "112231"), ("Hidden", "000000")]
)
def test_other_columns_take_no_edge_away(write, title, cells):
    assert edge_count(write, with_column(title, cells)) == 6


def test_a_column_of_the_vertices_marks_no_edges(write):
    assert edge_count(write, "x,y,visible,,from,to\n0,0,1,,0,1\n1,0,0,,1,2\n0,1,1,,2,0\n") == 3


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (HALF_FILLED, "Apex,"),
        (HALF_FILLED.replace("\n", "\n\n"), "Apex,"),
        (HALF_FILLED.replace("Apex,\n", ",Apex\n"), ",Apex"),
        (HALF_FILLED.replace("Apex,\n", "Apxe\n"), "Apxe"),
        (HALF_FILLED.replace("Apex", "Top corner"), "Top corner,"),
        (HALF_FILLED.replace("Apex", "A"), "A,"),
        (PYRAMID + "Ridge,\n", "Ridge,"),
        (PYRAMID + "Left,\n" + PYRAMID, "Left,"),
        (PYRAMID.replace("Left,0,0", "Spare,,\nLeft,0,0"), "Spare,,"),
    ],
    ids=range(9),
)
def test_a_half_filled_row_is_named(write, text, row):
    with pytest.raises(MsdaError, match=rf"line \d+: the row '{row}' is half filled"):
        read_drawings(write("a.csv", text))


@pytest.mark.parametrize(
    "text",
    [
        "Apex\n" + PYRAMID + "\nDrawn in March,,\n",
        PYRAMID.replace("\n\n", "\nThe edges,,\nBy name\n"),
        PYRAMID.replace("Apex,Left", "\nUpper edges\nApex,Left"),
        PYRAMID.replace("Apex,Left", "# Apex\nApex,Left"),
    ],
    ids=["around", "between", "set off", "comment"],
)
def test_captions_are_skipped(write, text):
    assert edge_count(write, text) == 6

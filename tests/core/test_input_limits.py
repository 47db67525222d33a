"""Too large a drawing is refused before the rest of it is read."""

import json
import pickle
import tracemalloc

import numpy as np
import pytest
from hulls import box

from msda_core import MsdaError, Unreadable, read_drawings, stream_drawings
from msda_core.io import json_files, text_lines
from msda_core.io.paper_form import paper_form

PAPER = "format msda-paper-form/1\ncamera unknown\nvertices 3\n"
SVG = '<svg xmlns="http://www.w3.org/2000/svg">'
MB = 1 << 20


@pytest.mark.parametrize(
    ("name", "opening", "repeated", "message"),
    [
        ("vertices.csv", "x,y\n", "1.5,2.5\n", "line 100002, which is over the limit"),
        ("other.csv", "", "1,2,3\n", "no header row"),
        ("wide.txt", PAPER, "0 ", "limit of 8 MB for a line"),
        ("paper.txt", PAPER, "1.5 2.5\n", "line 100003, which is over the limit"),
        ("one.json", '{"vertices": [', "[1,2],", "limit of 8 MB for one drawing"),
        ("one.jsonl", '{"vertices": [', "[1,2],", "limit of 8 MB for one drawing"),
        ("other.jsonl", "", "1,2,3\n", "none of its first 1,000 records"),
        ("elements.svg", SVG, "<g/>", "limit of 50,000 elements"),
    ],
    ids=lambda value: value[:12],
)
def test_a_refusal_takes_little_memory(write, name, opening, repeated, message):
    path = write(name, opening + repeated * (12 * MB // len(repeated)))
    tracemalloc.start()
    try:
        items = list(stream_drawings(path))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert message in items[-1].message
    assert peak < 50 * MB


@pytest.mark.parametrize(("opening", "repeated"), [("from,to,value\n", "A,B,0\n"), (PAPER, "\n")])
def test_lines_are_limited_for_each_drawing_and_not_for_the_file(write, monkeypatch, opening, repeated):
    monkeypatch.setattr(text_lines, "MOST_LINES", 20)
    table = "x,y\n0,0\n1,1\nfrom,to\n0,1\n"
    for text in (table, paper_form(box())):
        assert len(read_drawings(write("many.txt", text * 30))) == 30
    with pytest.raises(MsdaError, match="limit of 20 lines"):
        read_drawings(write("one.txt", opening + repeated * 30))


def test_a_long_path_and_its_clones_are_counted_before_parsing(write):
    path = '<path id="p" d="M0,0' + " 1,2" * 40_000 + '"/>'
    with pytest.raises(MsdaError, match="300,000 numbers and commands"):
        read_drawings(write("a.svg", SVG + path + '<use href="#p"/>' * 3 + "</svg>"))


@pytest.mark.parametrize(
    ("content", "message"),
    [([None] * 1_000_000, "1,000,000 items"), ([[np.zeros(4_000_001, "i1")] * 5], "4,000,000 numbers")],
    ids=["items", "array"],
)
def test_a_large_pickle_is_refused(write, content, message):
    with pytest.raises(MsdaError, match=message):
        read_drawings(write("a.pickle", pickle.dumps(content, protocol=3)))


def test_the_limit_for_one_drawing_is_none_on_a_list_of_them(write, monkeypatch):
    record = box().to_json()
    monkeypatch.setattr(json_files, "MAX_RECORD_BYTES", 2 * len(json.dumps(record)))
    assert len(read_drawings(write("a.json", json.dumps([record] * 20)))) == 20
    lines = [json.dumps(item) for item in (record | {"vertices": record["vertices"] * 20}, record)]
    items = stream_drawings(write("a.jsonl", "\n".join(lines)))
    assert [isinstance(item, Unreadable) for item in items] == [True, False]

import json
from dataclasses import replace

import numpy as np
import pytest
from hulls import box
from hypothesis import given
from hypothesis import strategies as st

from msda_core import Camera, Drawing, DrawingError, read_drawings, recover, save_drawings

OPTIONAL = [
    "truth",
    "partial_edges",
    "object",
    "view",
    "block",
    "rotation",
    "pixels",
    "folds",
    "image",
    "mine",
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 9) | st.floats(-9, 9) | st.text(max_size=2),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["z", "vertex_ids", "ends", "segments", "other"]), inner, max_size=3
        )
    ),
    max_leaves=8,
)


@pytest.mark.parametrize("ending", ["jsonl", "txt"])
def test_an_unknown_camera_stays_unknown_and_is_not_orthographic(tmp_path, ending):
    orthographic = box(distance=None)
    save_drawings([orthographic, replace(orthographic, camera=None)], path := tmp_path / f"both.{ending}")
    known, unknown = read_drawings(path)
    assert (known.camera, unknown.camera) == (Camera("orthographic"), None)
    assert [drawing.distance for drawing in read_drawings(path, distance=9)] == [None, 9]
    assert recover(unknown).projection == "orthographic"
    assert recover(unknown).z == pytest.approx(recover(known).z, abs=1e-3)


def test_a_camera_is_given_once():
    assert Drawing([], [], 5).camera == Camera("perspective", 5)
    with pytest.raises(DrawingError, match="not both"):
        Drawing([], [], 5, camera=Camera("orthographic"))


def test_an_exports_whole_truth_goes_through_json(released):
    for drawing in read_drawings(released / "export"):
        again = Drawing.from_json(json.loads(json.dumps(drawing.to_json())))
        assert len(again.truth.hidden_vertices) and not again.faults and not again.extra
        for name in ("z", "vertex_ids", "object_to_view", "mirror_planes", "hidden_vertices"):
            assert np.array_equal(getattr(again.truth, name), getattr(drawing.truth, name))


def test_a_bad_truth_is_kept_and_named_but_stops_no_recovery():
    record = box().to_json() | {"truth": {"z": ["deep"]}}
    drawing = Drawing.from_json(record)
    assert drawing.to_json() == record and recover(drawing).z.std() > 0
    with pytest.raises(DrawingError, match=r"truth\.z must hold numbers"):
        drawing.true_z()


@given(st.dictionaries(st.sampled_from(OPTIONAL), JSON))
def test_any_optional_fields_are_read_and_then_stay_the_same(fields):
    once = Drawing.from_json({"vertices": [[0, 0], [1, 1]], "edges": [[0, 1]], **fields}).to_json()
    assert {name for name, value in fields.items() if value is not None} <= set(once)
    assert Drawing.from_json(json.loads(json.dumps(once))).to_json() == once

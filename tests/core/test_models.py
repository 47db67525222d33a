"""What the contract asks of every model."""

from dataclasses import replace

import numpy as np
import pytest
from hulls import box, gem, shuffled
from hypothesis import given, settings
from hypothesis import strategies as st

from msda_core import (
    Drawing,
    DrawingError,
    Failure,
    MsdaError,
    read_drawings,
    recover,
    recover_stream,
    score,
    summarise,
)
from msda_core.geometry.corners import sda
from msda_core.models.base import Estimate, Model
from msda_core.models.batched import BatchedModel, BatchEstimate
from msda_core.options import MODELS

every_model = pytest.mark.parametrize("model", MODELS)
seeds = st.integers(0, 10_000)


@every_model
@pytest.mark.parametrize("distance", [11.0, None])
def test_a_result_is_centred_on_the_rays_and_convex(model, distance):
    for seed in range(4):
        drawing = box(seed, distance=distance)
        result = recover(drawing, model)
        shrink = 1 - result.points[:, 2:] / (distance or np.inf)
        assert result.z.mean() == pytest.approx(0, abs=1e-9)
        assert result.points[:, :2] / shrink == pytest.approx(drawing.vertices)
        assert result.sda == pytest.approx(sda(result.points, drawing.edges))
        assert score(drawing, result).depth_error < 0.4


@every_model
@settings(max_examples=8)
@given(seeds)
def test_order_changes_nothing(model, seed):
    drawing = gem(seed)
    other, order = shuffled(drawing, seed)
    assert recover(other, model).z == pytest.approx(recover(drawing, model).z[order], abs=1e-9)


@every_model
@settings(max_examples=8)
@given(seeds, st.floats(-3, 3), st.floats(-100, 100))
def test_an_orthographic_drawing_may_be_scaled_and_shifted(model, seed, exponent, shift):
    drawing, scale = gem(seed, distance=None), 10**exponent
    moved = replace(drawing, vertices=(drawing.vertices + shift) * scale)
    assert recover(moved, model).z / scale == pytest.approx(recover(drawing, model).z, abs=2e-3)


@every_model
def test_neighbours_in_a_batch_change_nothing(model):
    drawings = [make(seed) for seed in range(12) for make in (box, gem)]
    for drawing, together in zip(drawings, recover_stream(drawings, model), strict=True):
        assert together.z == pytest.approx(recover(drawing, model).z, abs=1e-5)


@every_model
def test_truth_and_names_are_not_read(model):
    drawing = gem(3)
    lying = Drawing.from_json(drawing.to_json() | {"id": "other", "truth": "nonsense", "object": 1})
    assert recover(lying, model).z.tolist() == recover(drawing, model).z.tolist()


@every_model
def test_torch_and_numpy_agree(model):
    drawings = [make(seed) for seed in range(10) for make in (box, gem)]
    runs = (recover_stream(drawings, model, backend=backend) for backend in ("numpy", "torch"))
    gaps = [np.abs(a.z - b.z).max() for a, b in zip(*runs, strict=True)]
    # Direct minimisation stops within a tolerance, and rounding can move it along a flat valley.
    assert np.median(gaps) < 1e-4
    assert max(gaps) < (0.05 if model == "msda" else 1e-3)


@every_model
@given(st.data())
def test_any_graph_gets_an_answer_or_a_message(model, data):
    coordinate = st.sampled_from([0, 1, -1, 0.5, 1e-9]) | st.floats(-50, 50)
    vertices = data.draw(st.lists(st.tuples(coordinate, coordinate), min_size=2, max_size=9))
    index = st.integers(0, len(vertices) - 1)
    edges = data.draw(st.lists(st.tuples(index, index).filter(lambda e: e[0] != e[1]), max_size=16))
    distance = data.draw(st.sampled_from([None, 0.7, 11]))
    (result,) = recover_stream([Drawing(vertices, edges, distance)], model)
    if isinstance(result, Failure):
        assert "finite" not in result.message
    else:
        assert np.isfinite(result.points).all()
        assert distance is None or result.z.max() < distance


@every_model
def test_a_repeated_edge_counts_once(model):
    drawing = box()
    doubled = replace(drawing, edges=np.concatenate([drawing.edges, drawing.edges[:3, ::-1]]))
    assert recover(doubled, model).z.tolist() == recover(drawing, model).z.tolist()


def test_limits_are_stated():
    ring = np.stack([np.arange(1501), np.roll(np.arange(1501), 1)], axis=1)
    with pytest.raises(DrawingError, match="1,501 vertices, and this model takes at most 1,500"):
        recover(Drawing(ring * 1.0, ring))
    with pytest.raises(DrawingError, match="corners"):
        recover(Drawing(ring[:300] * 1.0, [[0, spoke] for spoke in range(1, 300)]))
    with pytest.raises(DrawingError, match="at most 64"):
        recover(Drawing(ring[:65] * 1.0, ring[1:65]), "paper")


@pytest.mark.parametrize(
    "options",
    [
        {"model": "best"},
        {"backend": "jax"},
        {"device": "abacus"},
        {"seed": -1},
        {"model": "full", "priors": "msda"},
        {"backend": "numpy", "device": "cuda"},
    ],
)
def test_bad_options_raise_before_any_drawing_is_read(options):
    with pytest.raises(MsdaError):
        recover_stream([], **options)


def test_one_singular_drawing_does_not_cost_its_batch():
    class Fussy(BatchedModel):
        name = "fussy"

        def estimate_batch(self, batch, backend, seed):
            np.linalg.inv(batch.perspective[:, None, None])
            return BatchEstimate(0 * batch.origins[..., 0])

    results = recover_stream([box(0), box(1, distance=None), box(2)], Fussy())
    assert [isinstance(result, Failure) for result in results] == [False, True, False]


def test_msda_is_as_low_as_scipy_within_the_same_bound(shared, monkeypatch):
    monkeypatch.syspath_prepend(shared)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    import baseline

    drawings, rng = read_drawings(shared / "data/drawings/symmetric.jsonl")[:30], np.random.default_rng(0)
    results, theirs = list(recover_stream(drawings, "msda")), []
    for drawing, result in zip(drawings, results, strict=True):
        z, problem = baseline.recover(drawing.to_json(), "msda", 8, rng), baseline.Problem(drawing.to_json())
        theirs.append(problem.cost(z, 0)[0] ** 0.5)
        assert np.ptp(result.z) <= 6 * problem.spread * (1 + 1e-6)
        assert result.sda == pytest.approx(problem.cost(result.z, 0)[0] ** 0.5, abs=1e-5)
        assert score(drawing, result).depth_error == pytest.approx(
            baseline.depth_error(result.z, drawing.to_json())
        )
    assert np.median([result.sda for result in results]) <= np.median(theirs)


class Answering(Model):
    """Gives these answers, and keeps what it was given."""

    name = "answering"

    def __init__(self, *answers):
        self.answers = answers

    def estimate(self, drawings, backend, seed):
        self.given = drawings
        return [answer if isinstance(answer, DrawingError) else Estimate(answer) for answer in self.answers]


@pytest.mark.parametrize("distance", [11.0, None])
def test_a_users_model_works_in_the_callers_order_and_units_without_the_truth(distance):
    drawing = replace(box(1, distance=distance), object="box", view="R0", extra={"hint": 1})
    model = Answering(drawing.true_z())
    result = recover(drawing, model)
    assert score(drawing, result).depth_error < 1e-12
    assert (result.id, result.z.mean()) == (drawing.id, pytest.approx(0))
    geometry = {key: drawing.to_json()[key] for key in ("format", "camera", "vertices", "edges")}
    assert model.given[0].to_json() == geometry | {"id": None}


def test_a_users_bad_answer_costs_that_drawing_alone():
    z = box().true_z()
    model = Answering(z[:3], z * np.nan, z + 20, DrawingError("too plain"), z)
    *failures, good = recover_stream([box()] * 5, model)
    for failure, cause in zip(failures, ("shape (3,)", "finite", "behind the eye", "too plain"), strict=True):
        assert cause in failure.message
    summary = summarise(score(box(), result) for result in (*failures, good))
    assert (summary["scored"], summary["failed"], summary["depth_error"]) == (1, 4, pytest.approx(0))

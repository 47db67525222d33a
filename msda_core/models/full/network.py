"""The graph network: messages pass between half-edges, and least squares turns their outputs into depth.

Each round says how far each half-edge rises and how sure that is. Later rounds also see the shape so far,
and say how much to trust each local regularity. Solving all that at once gives a mean and a covariance.
Each also guesses the camera, which the next one sees by if it is unknown, and the noise in the drawing.
The last round can be told of a mirror plane, and then places the vertices that the mirror leaves free.
"""

from dataclasses import dataclass

from ...arrays import Array, detached, namespace, row_numbers
from ...priors.base import Measure
from ..network import Parameters, WeightShapes, dense, dense_shapes, flat_matmul, relu
from .belief import Belief, Hint
from .graph import Graph, mean_weights
from .half_edge_features import HalfEdgeFeatures
from .readout import OUTPUT_NAMES, ViewGuess, read_out, read_view
from .round_features import HintFeatures, ShapeFeatures, hint_features, shape_features

DEEPEST_SEEN = 8  # in spreads: a later round reads no wilder depth than this


@dataclass(frozen=True)
class FullSizes:
    width: int = 64
    hidden: int = 96
    first_layers: int = 4
    middle_layers: int = 2
    last_layers: int = 3

    @property
    def rounds(self) -> tuple[int, ...]:
        return self.first_layers, self.middle_layers, self.last_layers


@dataclass(frozen=True, eq=False)
class Round:
    features: Array  # (B, H, width)
    outputs: Array  # (B, H, outputs)
    belief: Belief
    view: ViewGuess

    def take(self, rows: Array) -> "Round":
        return Round(
            self.features[rows],
            self.outputs[rows],
            self.belief.take(rows),
            ViewGuess(*(part[rows] for part in self.view)),
        )


def network_shapes(sizes: FullSizes) -> WeightShapes:
    width, shapes = sizes.width, dense_shapes("hint", len(HintFeatures._fields), sizes.width)
    drawing_inputs, shape_inputs = len(HalfEdgeFeatures._fields), len(ShapeFeatures._fields)
    for number, layers in enumerate(sizes.rounds):
        shapes |= dense_shapes(f"r{number}_in", drawing_inputs + shape_inputs * (number > 0), width)
        for layer in range(layers):
            name = f"r{number}l{layer}"
            shapes[f"{name}_mix_weight"] = (4 * width + 3 * (width // 2), 2 * sizes.hidden)
            shapes |= dense_shapes(f"{name}_whole", width, 2 * sizes.hidden)
            shapes[f"{name}_out_weight"] = (sizes.hidden, width)
        shapes |= dense_shapes(f"r{number}_out", width, len(OUTPUT_NAMES))
    return shapes


def first_rounds(parameters: Parameters, sizes: FullSizes, graph: Graph) -> list[Round]:
    features = dense(parameters, "r0_in", _cast_like(graph.features, parameters["r0_in_bias"]))
    first = _finish_round(parameters, sizes, 0, graph, features, 0 * graph.vertex_mask, None)
    return [first, _later_round(parameters, sizes, 1, seen_by(graph, first), first.features, first.belief)]


def seen_by(graph: Graph, guess: Round) -> Graph:
    """With each unknown camera as that round guessed it."""
    return graph if graph.camera_known.all() else graph.with_camera(*guess.view.camera())


def last_round(
    parameters: Parameters, sizes: FullSizes, graph: Graph, before: Round, hint: Hint | None
) -> Round:
    """`graph` has the hint's cameras. The belief obeys the hint only after `Belief.given`."""
    features, belief = before.features, before.belief
    if hint is not None:
        belief = Belief(detached(belief.mean), detached(belief.covariance)).given(hint)
        told = _cast_like(hint_features(graph, belief.mean, hint), features)
        has_plane = told[..., HintFeatures._fields.index("has_plane"), None]
        features = features + told @ parameters["hint_weight"] + has_plane * parameters["hint_bias"]
    return _later_round(parameters, sizes, 2, graph, features, belief)


def _later_round(
    parameters: Parameters, sizes: FullSizes, number: int, graph: Graph, features: Array, belief: Belief
) -> Round:
    z = detached(belief.mean).clip(-DEEPEST_SEEN, DEEPEST_SEEN)
    measures = graph.problem.measure(graph.problem.state_at(z))
    shape = shape_features(graph, z, detached(belief.covariance), measures)
    seen = namespace(z).concat([_cast_like(graph.features, features), _cast_like(shape, features)], axis=2)
    features = features + dense(parameters, f"r{number}_in", seen)
    return _finish_round(parameters, sizes, number, graph, features, z, measures)


def _finish_round(
    parameters: Parameters,
    sizes: FullSizes,
    number: int,
    graph: Graph,
    features: Array,
    z: Array,
    measures: list[Measure] | None,
) -> Round:
    pools, mean = _cast_like(graph.pools, features), _cast_like(mean_weights(graph.mask)[:, None], features)
    links = graph.links.swapaxes(0, 1) + row_numbers(features) * features.shape[1]
    for layer in range(sizes.rounds[number]):
        features = features + _messages(parameters, f"r{number}l{layer}", features, links, pools, mean)
    outputs = _cast_like(dense(parameters, f"r{number}_out", _normalised(features)), z)
    return Round(features, outputs, read_out(graph, outputs, z, measures), read_view(graph, outputs))


def _messages(
    parameters: Parameters, name: str, features: Array, links: Array, pools: Array, mean: Array
) -> Array:
    """One layer: a gated linear unit on each half-edge, its three links, its pools and the drawing's mean."""
    xp, (count, size, width) = namespace(features), features.shape
    own = _normalised(features)
    linked = xp.take(own.reshape(-1, width), links.reshape(-1), axis=0).reshape(3, count, size, width)
    pooled = (pools @ own[..., : width // 2]).reshape(count, 3, size, -1).swapaxes(0, 1)
    seen = xp.concat([own, *linked, *pooled], axis=2)
    mixed = flat_matmul(seen, parameters[f"{name}_mix_weight"])
    mixed += dense(parameters, f"{name}_whole", mean @ own)
    gate, value = mixed.reshape(count, size, 2, -1).swapaxes(0, 2).swapaxes(1, 2)
    return flat_matmul(relu(gate) * value, parameters[f"{name}_out_weight"])


def _normalised(features: Array) -> Array:
    """RMS normalisation."""
    return features * ((features * features).mean(-1)[..., None] + 1e-6) ** -0.5


def _cast_like(array: Array, other: Array) -> Array:
    return namespace(array).astype(array, other.dtype, copy=False)

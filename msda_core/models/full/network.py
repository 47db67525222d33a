"""The graph network: messages pass between half-edges, and least squares turns their outputs into depth.

Each round says how far each half-edge rises and how sure that is. Later rounds also see the shape so far,
and say how much to trust each local regularity. Solving all that at once gives a mean and a covariance.
The last round can be told of a mirror plane, and then places the vertices that the mirror leaves free.
"""

from dataclasses import dataclass

from ...arrays import Array, detached, diagonal_matrices, namespace, row_numbers, scatter_sum, zeros
from ...priors.base import Measure
from ..network import Parameters, Shapes, dense, dense_shapes, product, relu
from .belief import Belief, Hint
from .graph import FEATURE_COUNT, Graph

SHAPE_FEATURE_COUNT = 12
HINT_FEATURE_COUNT = 11
# The columns of a round's output, at each half-edge.
RISE, HEIGHT = 0, 1
LOG_WEIGHTS = slice(2, 9)  # of the rise, the rise by vanishing point, the height, and each local prior
MODES = slice(9, 14)  # ways in which the whole shape may be wrong
HOLDS = slice(14, 18)  # logits: each local prior is exactly true here
ROLES = slice(18, 20)  # logits: the tail has a mirror partner; it lies on a mirror plane
OUTPUT_COUNT = 20
MEAN_VARIANCE = 1e-4  # a drawing cannot show mean depth, so it is held at 0


@dataclass(frozen=True)
class Sizes:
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
    outputs: Array  # (B, H, OUTPUT_COUNT)
    belief: Belief

    def take(self, rows: Array) -> "Round":
        return Round(self.features[rows], self.outputs[rows], self.belief.take(rows))


def network_shapes(sizes: Sizes) -> Shapes:
    width, shapes = sizes.width, dense_shapes("hint", HINT_FEATURE_COUNT, sizes.width)
    for number, layers in enumerate(sizes.rounds):
        shapes |= dense_shapes(f"r{number}_in", FEATURE_COUNT + SHAPE_FEATURE_COUNT * (number > 0), width)
        for layer in range(layers):
            name = f"r{number}l{layer}"
            shapes[f"{name}_mix_weight"] = (4 * width + 3 * (width // 2), 2 * sizes.hidden)
            shapes |= dense_shapes(f"{name}_whole", width, 2 * sizes.hidden)
            shapes[f"{name}_out_weight"] = (sizes.hidden, width)
        shapes |= dense_shapes(f"r{number}_out", width, OUTPUT_COUNT)
    return shapes


def first_rounds(parameters: Parameters, sizes: Sizes, graph: Graph) -> list[Round]:
    features = dense(parameters, "r0_in", _like(graph.features, parameters["r0_in_bias"]))
    first = _finish_round(parameters, sizes, 0, graph, features, 0 * graph.vertex_mask, None)
    return [first, _later_round(parameters, sizes, 1, graph, first.features, first.belief)]


def last_round(parameters: Parameters, sizes: Sizes, graph: Graph, before: Round, hint: Hint | None) -> Round:
    """Its belief does not yet obey the hint: the solver, or `Belief.given`, sees to that."""
    features, belief = before.features, before.belief
    if hint is not None:
        belief = Belief(detached(belief.mean), detached(belief.covariance)).given(hint)
        told = _like(_hint_features(graph, belief.mean, hint), features)
        features = features + told @ parameters["hint_weight"] + told[..., :1] * parameters["hint_bias"]
    return _later_round(parameters, sizes, 2, graph, features, belief)


def _later_round(
    parameters: Parameters, sizes: Sizes, number: int, graph: Graph, features: Array, belief: Belief
) -> Round:
    z = detached(belief.mean).clip(-8, 8)
    measures = graph.problem.measure(graph.problem.state_at(z))
    shape = _shape_features(graph, z, detached(belief.covariance), measures)
    seen = namespace(z).concat([_like(graph.features, features), _like(shape, features)], axis=2)
    features = features + dense(parameters, f"r{number}_in", seen)
    return _finish_round(parameters, sizes, number, graph, features, z, measures)


def _finish_round(
    parameters: Parameters,
    sizes: Sizes,
    number: int,
    graph: Graph,
    features: Array,
    z: Array,
    measures: list[Measure] | None,
) -> Round:
    pools, mean = _like(graph.pools, features), _like(_shares(graph.mask)[:, None], features)
    links = graph.links.swapaxes(0, 1) + row_numbers(features) * features.shape[1]
    for layer in range(sizes.rounds[number]):
        features = features + _messages(parameters, f"r{number}l{layer}", features, links, pools, mean)
    outputs = _like(dense(parameters, f"r{number}_out", _normalised(features)), z)
    return Round(features, outputs, _solve(graph, outputs, z, measures))


def _messages(
    parameters: Parameters, name: str, features: Array, links: Array, pools: Array, mean: Array
) -> Array:
    xp, (count, size, width) = namespace(features), features.shape
    own = _normalised(features)
    linked = xp.take(own.reshape(-1, width), links.reshape(-1), axis=0).reshape(3, count, size, width)
    pooled = (pools @ own[..., : width // 2]).reshape(count, 3, size, -1).swapaxes(0, 1)
    seen = xp.concat([own, *linked, *pooled], axis=2)
    mixed = product(seen, parameters[f"{name}_mix_weight"])
    mixed += dense(parameters, f"{name}_whole", mean @ own)
    gate, value = mixed.reshape(count, size, 2, -1).swapaxes(0, 2).swapaxes(1, 2)
    return product(relu(gate) * value, parameters[f"{name}_out_weight"])


def _normalised(features: Array) -> Array:
    return features * ((features * features).mean(-1)[..., None] + 1e-6) ** -0.5


def _like(array: Array, other: Array) -> Array:
    return namespace(array).astype(array, other.dtype, copy=False)


def _shares(mask: Array) -> Array:
    return mask / mask.sum(1)[:, None]


def _rise_to_vanishing(graph: Graph, z: Array) -> Array:
    """What each half-edge's rise must gain to point at its vanishing point."""
    tail, head = graph.at_ends(z)
    return graph.vanishing_rise * (1 - graph.perspective * (tail + head) / 2) - (head - tail)


def _solve(graph: Graph, outputs: Array, z: Array, measures: list[Measure] | None) -> Belief:
    """One Gauss–Newton step from `z`, on all that the network asks for."""
    xp, (count, size), rows = namespace(z), z.shape, row_numbers(z)
    weights = xp.exp(9 * xp.tanh(outputs[..., LOG_WEIGHTS] / 4.5)) * graph.mask[..., None]
    scale = graph.length + 0.3
    own, vanishing, height = 4 * weights[..., 0] / scale**2, 0.05 * weights[..., 1], 0.3 * weights[..., 2]
    rises = own * scale * outputs[..., RISE] + vanishing * _rise_to_vanishing(graph, z)
    twin = graph.links[:, 0]
    springs = own + vanishing + (own + vanishing)[rows, twin]
    cells = ((rows * size + graph.tail) * size + graph.head).reshape(-1)
    anchors = graph.sum_at_tails(springs + height) + 0.5 * (graph.sum_at_tails(graph.mask) == 0) + 1e-3
    precision = diagonal_matrices(anchors) - scatter_sum(cells, springs.reshape(-1), count * size**2).reshape(
        count, size, size
    )
    pull = graph.sum_at_tails(rises[rows, twin] - rises + height * outputs[..., HEIGHT])
    if measures is not None:
        trust = [weights[..., 3 + index] * group.weights for index, group in enumerate(graph.problem.groups)]
        normal = graph.problem.normal_equations(measures, trust)
        common = normal[:, size : size + 1]  # the common edge length is free
        normal = normal[:, :size] - normal[:, :size, size : size + 1] * common / (
            common[..., size, None] + 1e-9
        )
        precision, pull = precision + normal[..., :size], pull - normal[..., -1]
    covariance = xp.linalg.inv(precision)
    return _centred_belief(graph, outputs, z + (covariance @ pull[..., None])[..., 0], covariance)


def _centred_belief(graph: Graph, outputs: Array, mean: Array, covariance: Array) -> Belief:
    """Adds the ways in which the whole may be wrong: stretched, tilted, or as the network says."""
    xp, mask, share = namespace(mean), graph.vertex_mask, _shares(graph.vertex_mask)
    mean = (mean - (mean * share).sum(1)[:, None]) * mask
    amounts = 0.1 * outputs[..., MODES] + 0.03
    whole = _shares(graph.mask)[:, None] @ amounts[..., :2]
    stretch, tilts = detached(mean)[..., None] * whole[..., :1], graph.origins[..., :2] * whole[..., 1:]
    modes = xp.concat([stretch, tilts, graph.mean_at_tails(amounts[..., 2:])], axis=2)
    covariance = covariance + modes @ modes.swapaxes(1, 2)
    covariance = covariance - share[:, None] @ covariance
    covariance = covariance - covariance @ share[..., None]
    real = mask[..., None] * mask[:, None]
    return Belief(mean, (covariance + MEAN_VARIANCE) * real + diagonal_matrices(1 - mask + 1e-7))


def _shape_features(graph: Graph, z: Array, covariance: Array, measures: list[Measure]) -> Array:
    xp, rows = namespace(z), row_numbers(z)
    right, planar, parallel, equal = (measure.residuals for measure in measures)
    tail, head = graph.at_ends(z)
    variance = (
        sum(graph.at_ends(xp.linalg.diagonal(covariance))) - 2 * covariance[rows, graph.tail, graph.head]
    )
    columns = [
        tail / 2,
        head / 2,
        xp.atan2(head - tail, graph.length),
        right[0],
        xp.tanh(8 * right[0]),
        right[0][rows, graph.links[:, 2]],
        xp.tanh(5 * planar[0]),
        xp.tanh(5 * parallel[2]),
        xp.log((parallel**2).sum(0) + 1e-3) / 4,
        xp.tanh(2 * equal[0]),
        xp.tanh(3 * _rise_to_vanishing(graph, z)),
        xp.log(variance.clip(0, None) + 1e-4) / 4 + 1,
    ]
    return xp.stack(columns, axis=2) * graph.mask[..., None]


def _hint_features(graph: Graph, z: Array, hint: Hint) -> Array:
    """Where each half-edge lies and points, in relation to the mirror plane."""
    xp, normal = namespace(z), hint.plane[:, None, :3]
    points = graph.origins + z[..., None] * graph.rays
    heights = (points * normal).sum(2) - hint.plane[:, 3:]
    tail, head = graph.at_ends(heights)
    outward = xp.tanh(5 * (tail + head))
    steps, flat = (end - start for start, end in map(graph.at_ends, (points, graph.origins)))
    columns = [
        zeros(z, tail.shape) + (normal**2).sum(2),
        abs(tail),
        abs(head),
        outward * (head - tail) / xp.sqrt((steps**2).sum(2) + 1e-9),
        outward * normal[..., 2],
        outward * (flat * normal).sum(2) / graph.length,
        outward * (flat[..., 0] * normal[..., 1] - flat[..., 1] * normal[..., 0]) / graph.length,
    ]
    features = xp.concat([xp.stack(columns, axis=2), *graph.at_ends(hint.roles)], axis=2)
    return features.clip(-5, 5) * graph.mask[..., None]

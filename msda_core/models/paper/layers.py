"""The maths of the paper's network. Vertices are (B, 3, N) and edges (B, 3, E): x, y and z are channels."""

from dataclasses import dataclass
from typing import NamedTuple

from ...arrays import Array, array_like, namespace, row_numbers, zeros
from ...batching.convexity import made_convex
from ...geometry.connections import vertex_pairs
from ..network import FeatureNames, Parameters, WeightShapes, dense, dense_shapes, relu
from .inputs import Connections, Inputs


@dataclass(frozen=True)
class PaperSizes:
    max_vertices: int = 64
    layers: int = 6
    width: int = 48


class VertexFeatures(NamedTuple):
    """What the first layer reads at each vertex, as channels (B, C, N)."""

    position: Array  # x and y
    ray_slope: Array  # how x and y change with depth, scaled to about ±1
    degree: Array  # whether it shows two edges or three


class EdgeFeatures(NamedTuple):
    """What every layer reads at each edge of the shape so far, as channels (B, 3, E)."""

    step: Array
    direction: Array


PAPER_FEATURES: FeatureNames = {"vertex": list(VertexFeatures._fields), "edge": list(EdgeFeatures._fields)}


def edge_convolutions(vertices: Array) -> Array:
    """The kernel [1, −1] at dilations 1 to N − 1, joined end to end: every pair, in Algorithm 1's order."""
    first, second = (array_like(vertices, index) for index in vertex_pairs(vertices.shape[-1]))
    return vertices[..., first] - vertices[..., second]


def connected_edges(pairs: Array, connections: Connections) -> Array:
    """Drops the pairs that no edge joins."""
    kept = pairs.swapaxes(1, 2)[row_numbers(pairs), connections.positions].swapaxes(1, 2)
    return kept * (abs(connections.incidence).sum(2) / 2)[:, None]


def normalised(edges: Array) -> Array:
    return edges / namespace(edges).sqrt((edges * edges).sum(1)[:, None] + 1e-10)


def gram_matrix(edges: Array) -> Array:
    return edges.swapaxes(1, 2) @ edges


def sda_of_gram(gram: Array, connections: Connections) -> Array:
    """(B,), over the cells whose two edges meet, each angle measured away from its vertex."""
    xp = namespace(gram)
    signs = xp.triu(gram_matrix(connections.incidence.swapaxes(1, 2)), k=1)
    angles, meet = xp.acos((gram * signs).clip(-1 + 1e-6, 1 - 1e-6)), abs(signs)
    share = meet / meet.sum((1, 2)).clip(1, None)[:, None, None]
    deviations = angles - (angles * share).sum((1, 2))[:, None, None]
    return xp.sqrt((deviations**2 * share).sum((1, 2)) + 1e-10)


def depth_shapes(sizes: PaperSizes) -> WeightShapes:
    shapes = dense_shapes("start", 5, sizes.width)
    for layer in range(sizes.layers):
        shapes |= dense_shapes(f"edge{layer}", 2 * sizes.width + 6, sizes.width)
        shapes |= dense_shapes(f"vertex{layer}", 2 * sizes.width + 3, sizes.width)
        shapes |= dense_shapes(f"depth{layer}_out", sizes.width, 1)
    return shapes


def refine_depth(parameters: Parameters, inputs: Inputs, layers: int) -> tuple[Array, Array]:
    """The vertices (B, 3, N) after each layer has corrected the first z, and their features (B, N, W).

    A layer reads the edges of the shape so far. Its weights are shared by all vertices, as a convolution's
    are, so that what it learns from boxes applies to larger drawings, and padding has no effect.
    """
    xp = namespace(inputs.mask)
    incidence = inputs.connections.incidence
    tails = relu(xp.concat([incidence, -incidence], axis=1))  # each edge, from either end
    heads = relu(xp.concat([-incidence, incidence], axis=1))
    averaging = tails.swapaxes(1, 2) / tails.sum(1).clip(1, None)[..., None]
    first = VertexFeatures(
        position=inputs.origins[:, :2],
        ray_slope=10 * inputs.rays[:, :2],
        degree=tails.sum(1)[:, None].clip(None, 3) - 2.5,
    )
    features = dense(parameters, "start", xp.concat(list(first), axis=1).swapaxes(1, 2))
    raw = inputs.first_z
    for layer in range(layers):
        vertices = _on_rays(_bounded(raw, inputs), inputs)
        edges = connected_edges(edge_convolutions(vertices), inputs.connections)
        edges = xp.concat(list(EdgeFeatures(step=edges, direction=normalised(edges))), axis=1).swapaxes(1, 2)
        seen = xp.concat([tails @ features, heads @ features, xp.concat([edges, -edges], axis=1)], axis=2)
        around = averaging @ relu(dense(parameters, f"edge{layer}", seen))
        seen = xp.concat([features, around, vertices.swapaxes(1, 2)], axis=2)
        features = features + xp.tanh(dense(parameters, f"vertex{layer}", seen))
        raw = raw + dense(parameters, f"depth{layer}_out", features)[..., 0]
    return _on_rays(made_convex(_bounded(raw, inputs), inputs.convexity), inputs), features


def _bounded(raw: Array, inputs: Inputs) -> Array:
    """Without a bound, SDA is lowest for spikes many times too deep."""
    z = inputs.bound * namespace(raw).tanh(_centred(raw, inputs.mask) / inputs.bound)
    return _centred(z, inputs.mask)


def _centred(values: Array, mask: Array) -> Array:
    return (values - (values * mask).sum(-1)[..., None] / mask.sum(-1)[..., None]) * mask


def _on_rays(z: Array, inputs: Inputs) -> Array:
    return inputs.origins + z[:, None] * inputs.rays


def hidden_shapes(sizes: PaperSizes) -> WeightShapes:
    return dense_shapes("hidden", sizes.width, 3)


def with_hidden_vertices(parameters: Parameters, vertices: Array, features: Array) -> Array:
    """(B, 3, 2N): the vertices, then a hidden neighbour for each. Only incomplete ones are joined to it."""
    hidden = vertices + dense(parameters, "hidden", features).swapaxes(1, 2)
    return namespace(vertices).concat([vertices, hidden], axis=2)


def reverse_shapes(sizes: PaperSizes) -> WeightShapes:
    slots = sizes.max_vertices
    return {"reverse1_out_weight": (slots * (slots - 1) // 2, slots), "reverse2_weight": (slots, slots)}


def in_slots(vertices: Array, mask: Array, slots: int) -> Array:
    """(B, C, N) to (B, C, slots), about their mean, which edges cannot show."""
    used = min(slots, vertices.shape[2])
    result = zeros(vertices, (*vertices.shape[:2], slots))
    result[..., :used] = _centred(vertices, mask[:, None])[..., :used]
    return result


def reverse_mapping(parameters: Parameters, pairs: Array) -> Array:
    """From one channel's edges back to its vertices. It is linear, so x and y can teach it about z."""
    slots = parameters["reverse2_weight"].shape[0]
    return (pairs / slots) @ parameters["reverse1_out_weight"] @ parameters["reverse2_weight"]

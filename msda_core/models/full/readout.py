"""From the network's outputs at each half-edge to a Gaussian belief about depth, by weighted least squares.

The weights were trained through these formulas, so changing a constant here needs new weights.
"""

from ...arrays import Array, detached, diagonal_matrices, namespace, row_numbers, scatter_sum
from ...priors.base import Measure
from .belief import Belief
from .graph import LOCAL_PRIORS, Graph, mean_weights

LOCAL_PRIOR_NAMES = tuple(prior.name for prior, _ in LOCAL_PRIORS)
OUTPUT_NAMES = (
    "rise",
    "height",
    *(f"log_weight_{name}" for name in ("rise", "vanishing_rise", "height", *LOCAL_PRIOR_NAMES)),
    *(f"error_mode_{name}" for name in ("stretch", "tilt", "free_1", "free_2", "free_3")),
    *(f"holds_{name}" for name in LOCAL_PRIOR_NAMES),
    "role_paired",
    "role_on_plane",
)


def _columns(prefix: str) -> slice:
    places = [place for place, name in enumerate(OUTPUT_NAMES) if name.startswith(prefix)]
    return slice(places[0], places[-1] + 1)


RISE, HEIGHT = OUTPUT_NAMES.index("rise"), OUTPUT_NAMES.index("height")
LOG_WEIGHTS = _columns("log_weight_")
ERROR_MODES = _columns("error_mode_")  # how much the whole shape may be wrong in each of these ways
HOLDS = _columns("holds_")  # logits that each local prior is exactly true here
ROLES = _columns("role_")  # logits that the tail has a mirror partner, and that it lies on a mirror plane

LOG_WEIGHT_LIMIT = 9  # either way, which keeps the system well conditioned
RISE_WEIGHT, VANISHING_WEIGHT, HEIGHT_WEIGHT = 4, 0.05, 0.3  # where training starts, when all outputs are 0
RISE_SCALE_FLOOR = 0.3  # in spreads: an edge that is short in the image may still rise far
LONE_VERTEX_WEIGHT, ANY_VERTEX_WEIGHT = 0.5, 1e-3  # hold depths that no edge fixes at 0
MODE_SCALE, MODE_START = 0.1, 0.03  # a mode's variance has no gradient at 0, so it starts above that
MEAN_VARIANCE = 1e-4  # a drawing cannot show mean depth, so it is held at 0


def read_out(graph: Graph, outputs: Array, z: Array, measures: list[Measure] | None) -> Belief:
    """One Gauss–Newton step from `z` toward the rises, heights and local priors that `outputs` ask for.

    `measures` are those of the local priors at `z`. The first round has no shape yet, and so none.
    """
    xp, (count, size), rows = namespace(z), z.shape, row_numbers(z)
    log_weights = LOG_WEIGHT_LIMIT * xp.tanh(outputs[..., LOG_WEIGHTS] / (LOG_WEIGHT_LIMIT / 2))
    weights = xp.exp(log_weights) * graph.mask[..., None]
    scale = graph.length + RISE_SCALE_FLOOR
    own = RISE_WEIGHT * weights[..., 0] / scale**2
    vanishing, height = VANISHING_WEIGHT * weights[..., 1], HEIGHT_WEIGHT * weights[..., 2]
    rises = own * scale * outputs[..., RISE] + vanishing * graph.rise_to_vanishing(z)

    # The precision is a weighted graph Laplacian, plus a diagonal for the heights.
    twin = graph.links[:, 0]
    edge_weights = own + vanishing + (own + vanishing)[rows, twin]
    cells = ((rows * size + graph.tail) * size + graph.head).reshape(-1)
    is_lone = graph.sum_at_tails(graph.mask) == 0
    diagonal = graph.sum_at_tails(edge_weights + height) + LONE_VERTEX_WEIGHT * is_lone + ANY_VERTEX_WEIGHT
    adjacency = scatter_sum(cells, edge_weights.reshape(-1), count * size**2).reshape(count, size, size)
    precision = diagonal_matrices(diagonal) - adjacency
    pull = graph.sum_at_tails(rises[rows, twin] - rises + height * outputs[..., HEIGHT])
    if measures is not None:
        trust = [weights[..., 3 + index] * group.weights for index, group in enumerate(graph.problem.groups)]
        normal = graph.problem.normal_equations(measures, trust)
        # The common edge length is marginalised out, by the Schur complement.
        column, row = normal[:, :size, size : size + 1], normal[:, size : size + 1]
        normal = normal[:, :size] - column * row / (row[..., size, None] + 1e-9)
        precision, pull = precision + normal[..., :size], pull - normal[..., -1]
    covariance = xp.linalg.inv(precision)
    return _centred_belief(graph, outputs, z + (covariance @ pull[..., None])[..., 0], covariance)


def _centred_belief(graph: Graph, outputs: Array, mean: Array, covariance: Array) -> Belief:
    """Adds a low-rank covariance for errors of the whole shape: a stretch, two tilts and three free modes."""
    xp, mask, share = namespace(mean), graph.vertex_mask, mean_weights(graph.vertex_mask)
    mean = (mean - (mean * share).sum(1)[:, None]) * mask
    amounts = MODE_SCALE * outputs[..., ERROR_MODES] + MODE_START
    whole = mean_weights(graph.mask)[:, None] @ amounts[..., :2]
    stretch, tilts = detached(mean)[..., None] * whole[..., :1], graph.origins[..., :2] * whole[..., 1:]
    modes = xp.concat([stretch, tilts, graph.mean_at_tails(amounts[..., 2:])], axis=2)
    covariance = covariance + modes @ modes.swapaxes(1, 2)
    covariance = covariance - share[:, None] @ covariance
    covariance = covariance - covariance @ share[..., None]
    real = mask[..., None] * mask[:, None]
    return Belief(mean, (covariance + MEAN_VARIANCE) * real + diagonal_matrices(1 - mask + 1e-7))

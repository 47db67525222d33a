"""From the network's outputs at each half-edge to a Gaussian belief about depth, by weighted least squares.

The weights were trained through these formulas, so changing a constant here needs new weights.
"""

import math
from typing import NamedTuple

from ...arrays import Array, detached, diagonal_matrices, namespace, row_numbers, scatter_sum
from ...priors.base import Measure
from .belief import Belief
from .graph import LOCAL_PRIORS, Graph, mean_weights

WEIGHED = ("rise", "vanishing_rise", "height", "anchor_gap", *LOCAL_PRIORS)
CLAIMS = (*LOCAL_PRIORS, "anchor")  # the last says that the tail lies in the face round it
OUTPUT_NAMES = (
    "rise",
    "height",
    "anchor_gap",
    *(f"log_weight_{name}" for name in WEIGHED),
    *(f"error_mode_{name}" for name in ("stretch", "tilt", "free_1", "free_2", "free_3")),
    *(f"holds_{name}" for name in CLAIMS),
    "role_paired",
    "role_on_plane",
    *(
        f"view_{name}"
        for name in ("perspective", "lean_along", "lean_across", "log_perspective_sd", "log_lean_sd")
    ),
    *(f"view_{name}" for name in ("orthographic", "oblique", "log_noise")),
)


def _columns(prefix: str) -> slice:
    places = [place for place, name in enumerate(OUTPUT_NAMES) if name.startswith(prefix)]
    return slice(places[0], places[-1] + 1)


RISE, HEIGHT, ANCHOR_GAP = map(OUTPUT_NAMES.index, ("rise", "height", "anchor_gap"))
LOG_WEIGHTS = _columns("log_weight_")
ERROR_MODES = _columns("error_mode_")  # how much the whole shape may be wrong in each of these ways
HOLDS = _columns("holds_")  # logits that each local prior is exactly true here
ROLES = _columns("role_")  # logits that the tail has a mirror partner, and that it lies on a mirror plane
VIEW = _columns("view_")  # the camera and the noise, which are averaged over the drawing

LOG_WEIGHT_LIMIT = 9  # either way, which keeps the system well conditioned
NEVER = -1e4  # a logit or a log weight that switches its term off, and that no training reaches
# Where training starts, when all outputs are 0.
RISE_WEIGHT, VANISHING_WEIGHT, HEIGHT_WEIGHT, ANCHOR_WEIGHT = 4, 0.05, 0.3, 0.3
PERSPECTIVE_SCALE, LEAN_SCALE, NOISE_SCALE = 0.05, 0.3, 0.003
NOISE_FLOOR, MOST_NOISE = 3e-4, 0.1  # in spreads: less need not be told from none, and more is no drawing
STRONGEST_PERSPECTIVE = 0.35  # an eye under three spreads away would be almost within the solid
RISE_SCALE_FLOOR = 0.3  # in spreads: an edge that is short in the image may still rise far
LONE_VERTEX_WEIGHT, ANY_VERTEX_WEIGHT = 0.5, 1e-3  # hold depths that no edge fixes at 0
MODE_SCALE, MODE_START = 0.1, 0.03  # a mode's variance has no gradient at 0, so it starts above that
MEAN_VARIANCE = 1e-4  # a drawing cannot show mean depth, so it is held at 0


class ViewGuess(NamedTuple):
    """What the network makes of the camera and the noise. Each is (B,), but the lean is (B, 2).

    The perspective of a wireframe may be negative: that is the same solid, read with its depth reversed.
    """

    perspective: Array
    perspective_sd: Array
    oblique_lean: Array  # if the camera is oblique
    lean_sd: Array
    orthographic_logit: Array
    oblique_logit: Array
    log_noise: Array  # of `noise` + `NOISE_FLOOR`

    @property
    def noise(self) -> Array:
        """The standard deviation of each coordinate, in spreads."""
        return (namespace(self.log_noise).exp(self.log_noise) - NOISE_FLOOR).clip(0, MOST_NOISE)

    def camera(self) -> tuple[Array, Array]:
        """Its perspective and lean, with no gradient."""
        oblique = self.oblique_logit > 0
        perspective = detached(self.perspective).clip(-STRONGEST_PERSPECTIVE, STRONGEST_PERSPECTIVE)
        return perspective * ~oblique, detached(self.oblique_lean).clip(-1, 1) * oblique[:, None]


def read_view(graph: Graph, outputs: Array) -> ViewGuess:
    xp, shares, own = namespace(outputs), mean_weights(graph.mask)[:, None], outputs[..., VIEW]
    perspective, _, _, perspective_sd, lean_sd, orthographic, oblique, noise = (shares @ own)[:, 0].T
    left = xp.stack([-graph.direction[..., 1], graph.direction[..., 0]], axis=2)
    lean = (shares @ (own[..., 1:2] * graph.direction + own[..., 2:3] * left))[:, 0]
    return ViewGuess(
        PERSPECTIVE_SCALE * perspective,
        PERSPECTIVE_SCALE * xp.exp(perspective_sd.clip(-3, 2)),
        4 * LEAN_SCALE * lean,  # the half-edges' directions mostly cancel
        LEAN_SCALE * xp.exp(lean_sd.clip(-3, 2)),
        2 * orthographic,
        2 * oblique - 3,  # it is rare
        math.log(NOISE_SCALE) + noise,
    )


def read_out(graph: Graph, outputs: Array, z: Array, measures: list[Measure] | None) -> Belief:
    """One Gauss–Newton step from `z` toward the rises, heights and local priors that `outputs` ask for.

    `measures` are those of the local priors at `z`. The first round has no shape yet, and so none.
    """
    xp, (count, size), rows = namespace(z), z.shape, row_numbers(z)
    log_weights = LOG_WEIGHT_LIMIT * xp.tanh(outputs[..., LOG_WEIGHTS] / (LOG_WEIGHT_LIMIT / 2))
    weights = xp.exp(log_weights) * graph.mask[..., None] * (outputs[..., LOG_WEIGHTS] > NEVER / 2)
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
    anchored = ANCHOR_WEIGHT * weights[..., 3]
    weighted_gaps = graph.anchor_gaps.swapaxes(1, 2) * graph.sum_at_tails(anchored)[:, None]
    wanted = graph.sum_at_tails(anchored * outputs[..., ANCHOR_GAP])[..., None]
    pull = (
        pull
        + (graph.anchor_gaps.swapaxes(1, 2) @ wanted - weighted_gaps @ (graph.anchor_gaps @ z[..., None]))[
            ..., 0
        ]
    )
    precision = precision + weighted_gaps @ graph.anchor_gaps
    if measures is not None:
        trust = [
            weights[..., WEIGHED.index(name)] * group.weights
            for name, group in zip(LOCAL_PRIORS, graph.problem.groups, strict=True)
        ]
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

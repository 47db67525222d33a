"""What the network's later rounds read besides the drawing: the shape so far, and a mirror that holds.

As with the half-edge features, the constants only scale, and a changed formula needs a new name.
"""

from typing import NamedTuple

from ...arrays import Array, namespace, row_numbers, zeros
from ...priors.base import Measure
from .belief import Hint
from .graph import Graph


class ShapeFeatures(NamedTuple):
    """Each is (B, H). Most are residuals of the local priors, some squashed to show if they are near 0."""

    tail_depth: Array
    head_depth: Array
    slant: Array
    skew: Array  # the angle at its head, less a right angle
    skew_near_zero: Array
    previous_skew: Array
    warp: Array  # of the path from the previous half-edge to the next
    divergence_in_depth: Array  # of the previous half-edge and the next, from being parallel
    log_divergence: Array
    relative_length: Array
    rise_to_vanishing: Array
    log_rise_variance: Array
    crossed_warp: Array
    log_crossed_divergence: Array
    log_skew: Array
    anchor_gap: Array
    # The camera so far, with its lean along and across the half-edge.
    perspective: Array
    lean_along: Array
    lean_across: Array


class HintFeatures(NamedTuple):
    """Each is (B, H). Directions are signed away from the mirror plane, so that either side looks alike."""

    has_plane: Array
    tail_distance: Array
    head_distance: Array
    outward_slope: Array
    normal_toward_viewer: Array
    normal_along: Array  # in the image, as is the next
    normal_across: Array
    tail_is_paired: Array
    tail_is_on_plane: Array
    head_is_paired: Array
    head_is_on_plane: Array


def shape_features(graph: Graph, z: Array, covariance: Array, measures: list[Measure]) -> Array:
    xp, rows = namespace(z), row_numbers(z)
    right, planar, parallel, equal, crossed_planar, crossed_parallel = (
        measure.residuals for measure in measures
    )
    tail, head = graph.at_ends(z)
    direction, lean = graph.direction, graph.lean[:, None]
    variance = (
        sum(graph.at_ends(xp.linalg.diagonal(covariance))) - 2 * covariance[rows, graph.tail, graph.head]
    )
    features = ShapeFeatures(
        tail_depth=tail / 2,
        head_depth=head / 2,
        slant=xp.atan2(head - tail, graph.length),
        skew=right[0],
        skew_near_zero=xp.tanh(8 * right[0]),
        previous_skew=right[0][rows, graph.links[:, 2]],
        warp=xp.tanh(5 * planar[0]),
        divergence_in_depth=xp.tanh(5 * parallel[2]),
        log_divergence=xp.log((parallel**2).sum(0) + 1e-3) / 4,
        relative_length=xp.tanh(2 * equal[0]),
        rise_to_vanishing=xp.tanh(3 * graph.rise_to_vanishing(z)),
        log_rise_variance=xp.log(variance.clip(0, None) + 1e-4) / 4 + 1,
        crossed_warp=xp.tanh(5 * crossed_planar[0]),
        log_crossed_divergence=xp.log((crossed_parallel**2).sum(0) + 1e-3) / 4,
        log_skew=xp.log(right[0] ** 2 + 1e-4) / 4 + 1,
        anchor_gap=xp.tanh(2 * graph.at_ends((graph.anchor_gaps @ z[..., None])[..., 0])[0]),
        perspective=8 * graph.perspective[:, None] + 0 * tail,
        lean_along=3 * (direction * lean).sum(2),
        lean_across=3 * (direction[..., 0] * lean[..., 1] - direction[..., 1] * lean[..., 0]),
    )
    return xp.stack(list(features), axis=2) * graph.mask[..., None]


def hint_features(graph: Graph, z: Array, hint: Hint) -> Array:
    xp, normal = namespace(z), hint.plane[:, None, :3]
    points = graph.origins + z[..., None] * graph.rays
    tail, head = graph.at_ends((points * normal).sum(2) - hint.plane[:, 3:])
    outward = xp.tanh(5 * (tail + head))
    steps, flat = (end - start for start, end in map(graph.at_ends, (points, graph.origins)))
    tail_roles, head_roles = graph.at_ends(hint.roles)
    features = HintFeatures(
        has_plane=zeros(z, tail.shape) + (normal**2).sum(2),
        tail_distance=abs(tail),
        head_distance=abs(head),
        outward_slope=outward * (head - tail) / xp.sqrt((steps**2).sum(2) + 1e-9),
        normal_toward_viewer=outward * normal[..., 2],
        normal_along=outward * (flat * normal).sum(2) / graph.length,
        normal_across=outward
        * (flat[..., 0] * normal[..., 1] - flat[..., 1] * normal[..., 0])
        / graph.length,
        tail_is_paired=tail_roles[..., 0],
        tail_is_on_plane=tail_roles[..., 1],
        head_is_paired=head_roles[..., 0],
        head_is_on_plane=head_roles[..., 1],
    )
    return xp.stack(list(features), axis=2).clip(-5, 5) * graph.mask[..., None]

"""What the graph network reads at each half-edge. No feature changes when the drawing is turned or scaled.

The constants in the formulas only bring each feature into about −2 to 2. The weights were trained on them,
so a feature whose formula changes needs a new name, and new weights.
"""

from typing import NamedTuple

import numpy as np

from ...array_types import Floats
from ...arrays import Array
from ...batching.batch import Batch
from ...cues.anchors import Anchors
from ...cues.half_edges import HalfEdges
from ...cues.vanishing import VanishingCues
from ...geometry.vectors import cross_2d, dot, lengths
from ..network import stacked_features

CONFIRMED_GAP = 0.01  # radians between the slants that two other edges give, for one to count as confirmed


class HalfEdgeFeatures(NamedTuple):
    """Each is (B, H), or broadcasts to that."""

    log_length: Array
    length: Array
    # The tail's place from the drawing's centre, and the slope of its ray, along and across the half-edge.
    position_along: Array
    position_across: Array
    radius: Array
    ray_along: Array
    ray_across: Array
    # The turn onto the next half-edge, and the turn from the previous one.
    turn_cosine: Array
    turn_sine: Array
    turn: Array
    straightness: Array
    previous_turn_cosine: Array
    previous_turn_sine: Array
    previous_turn: Array
    # The tail's count of edges.
    degree_1: Array
    degree_2: Array
    degree_3: Array
    degree_4: Array
    degree_over_4: Array
    # The region on its left.
    region_sides_3: Array
    region_sides_4: Array
    region_sides_5: Array
    region_sides_6: Array
    log_region_sides: Array
    is_outline: Array
    log_region_area: Array
    is_dangling: Array
    crossings: Array
    # The whole drawing.
    crossed_share: Array
    log_edge_count: Array
    perspective: Array
    is_orthographic: Array
    # The evidence that it is parallel to other edges: see `VanishingCues`.
    confirmed_slant: Array
    slant: Array
    slant_agreement: Array
    slant_support: Array
    opposite_slant: Array
    has_opposite_slant: Array
    loose_slant: Array
    image_parallelism: Array
    image_support: Array
    # Whether those slants make the corner at its head square.
    square_by_slants: Array
    square_by_opposite_slants: Array
    square_by_both: Array
    # The other lines and marks: see `Anchors`.
    is_camera_unknown: Array
    is_dashed: Array
    has_dashes: Array
    tail_is_occluded: Array
    tail_is_enclosed: Array
    occludes_left: Array
    is_in_largest_part: Array
    tail_is_most_central: Array  # lets the network choose between a wireframe's two readings


def half_edge_features(
    batch: Batch, half: HalfEdges, cues: VanishingCues, anchors: Anchors, edge_lengths: Floats
) -> Floats:
    """(B, H, features), and zero for padding."""
    direction = half.step / edge_lengths[..., None]
    start, ray = half.at(batch.xy, half.tail), half.at(batch.rays[..., :2], half.tail).clip(-1, 1)
    following = half.at(direction, half.next)
    cosine, sine = dot(direction, following), cross_2d(direction, following)
    # Turning back along the same edge is a full turn to the right, whichever way rounding tips it.
    turn = np.where(half.next == half.twin, -np.pi, np.arctan2(sine, cosine))
    degree = half.at(batch.adjacency().sum(2), half.tail)
    edge_count = half.mask.sum(1, keepdims=True)
    best, opposite = cues.direction(cues.slant), cues.direction(cues.opposite_slant)
    confirmed = cues.gap < CONFIRMED_GAP
    parts = batch.part_labels()
    part_sizes = ((parts[:, :, None] == parts[:, None]) & batch.vertex_mask[:, None]).sum(2)
    radii = np.where(batch.vertex_mask, lengths(batch.xy), np.inf)
    features = HalfEdgeFeatures(
        log_length=np.log(edge_lengths + 0.02) / 2,
        length=edge_lengths.clip(0, 5) - 1,
        position_along=dot(start, direction).clip(-4, 4),
        position_across=cross_2d(direction, start).clip(-4, 4),
        radius=lengths(start).clip(0, 4) - 1.3,
        ray_along=5 * dot(ray, direction),
        ray_across=5 * cross_2d(direction, ray),
        turn_cosine=cosine,
        turn_sine=sine,
        turn=turn / 2,
        straightness=_smallness(sine),
        previous_turn_cosine=half.at(cosine, half.previous),
        previous_turn_sine=half.at(sine, half.previous),
        previous_turn=half.at(turn / 2, half.previous),
        degree_1=degree == 1,
        degree_2=degree == 2,
        degree_3=degree == 3,
        degree_4=degree == 4,
        degree_over_4=degree > 4,
        region_sides_3=half.region_size == 3,
        region_sides_4=half.region_size == 4,
        region_sides_5=half.region_size == 5,
        region_sides_6=half.region_size == 6,
        log_region_sides=np.log1p(half.region_size.clip(0, 30)) - 2,
        is_outline=half.region_area < 1e-9,
        log_region_area=np.log(np.abs(half.region_area) + 0.01) / 3,
        is_dangling=half.region == half.at(half.region, half.twin),
        crossings=np.minimum(half.crossings, 2),
        crossed_share=((half.crossings > 0).sum(1, keepdims=True) / edge_count * 4).clip(0, 1),
        log_edge_count=np.log(edge_count.clip(0, 200) / 48),
        perspective=5 * batch.perspective[:, None].clip(0, 0.5),
        is_orthographic=batch.perspective[:, None] == 0,
        confirmed_slant=cues.slant * confirmed,
        slant=cues.slant,
        slant_agreement=_smallness(cues.gap),
        slant_support=cues.support / 2,
        opposite_slant=cues.opposite_slant,
        has_opposite_slant=cues.opposite_slant != 0,
        loose_slant=2 * cues.loose_slant,
        image_parallelism=_smallness(cues.image_gap),
        image_support=np.minimum(cues.image_support, 3) / 2,
        square_by_slants=_smallness(dot(best, half.at(best, half.next))) * confirmed,
        square_by_opposite_slants=_smallness(dot(opposite, half.at(opposite, half.next))),
        square_by_both=_smallness(dot(opposite, half.at(best, half.next))),
        is_camera_unknown=~batch.camera_known[:, None],
        is_dashed=np.tile(batch.dashed, 2),
        has_dashes=batch.dashed.any(1, keepdims=True),
        tail_is_occluded=half.at(anchors.is_occluded, half.tail),
        tail_is_enclosed=half.at(anchors.is_enclosed, half.tail),
        occludes_left=anchors.occludes_left,
        is_in_largest_part=half.at(part_sizes, half.tail) == part_sizes.max(1, keepdims=True),
        tail_is_most_central=2 * (half.tail == radii.argmin(1)[:, None]),
    )
    return np.ascontiguousarray(stacked_features(features, edge_lengths.shape) * half.mask[..., None])


def _smallness(values: Floats) -> Floats:
    """0 for 1, and about 2 for anything that is only rounding."""
    return np.log(np.abs(values) + 1e-4) / -4.6

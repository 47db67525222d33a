"""Proposes mirror planes, and the vertices that they pair, from a drawing and a guess at its depth.

A mirror takes some edge onto another, so each pair of edges suggests a plane. The planes that many pairs
vote for are tried: reflect, match, refit. The lines that join mirror pairs share a vanishing point, so the
drawing itself sharpens each plane far beyond the guess.
"""

from dataclasses import dataclass

import numpy as np

from ..array_types import Floats, Indices, Mask
from ..batching.batch import Batch
from ..geometry.vectors import cross, dot, unit

UNPAIRED = -1
FEWEST_PAIRED = 4  # vertices: any one pair has a mirror plane
MATCHING_CELLS = 2e5  # planes × vertices² that callers can afford, so large drawings get fewer planes

# Voting, as in the generalised Hough transform of Mitra, Guibas & Pauly (2006). Widths are in depth errors.
FEWEST_VOTERS, MOST_VOTERS = 64, 1024  # pairs of edges; the cost grows with their square
EDGE_MATCH_WIDTH = 2  # an edge depends on two uncertain depths
PLANE_CLUSTER_WIDTH = 1.5  # planes this near vote for each other
SUPPRESSION = 0.9  # of the votes for planes like one that is chosen, so that the next choice differs

# Matching vertices.
VERTEX_MATCH_WIDTH = 3  # in depth errors: the vertex, its partner and the plane are all uncertain
TRUSTED_DEPTH_ERROR = 0.3  # in spreads: a worse guess gets less credit for putting a vertex on the plane
LONE_MATCH = 0.1  # the merit of a match whose neighbours do not match, against 1 for each that does
WEAKEST_MATCH = 0.03  # affinity, of at most 1
WEAKEST_ON_PLANE = 0.4  # for an edge on the plane, which matches itself too easily
BROKEN_EDGE_COST = 0.5  # of an edge whose ends are matched, but whose image is no edge
SAME_PAIRS = 0.6  # two proposals that share more of their pairs are one plane


@dataclass(frozen=True, eq=False)
class MirrorProposals:
    """K proposals for each drawing, best first."""

    partners: Indices  # (B, K, N): a vertex's mirror image: itself if on the plane, or UNPAIRED
    planes: Floats  # (B, K, 4): unit normal and offset
    scores: Floats  # (B, K): about the number of edges that match; 0 where there is no proposal


def has_partner(partners: Indices) -> Mask:
    """Vertices that are paired with another, and not on the plane."""
    return (partners != UNPAIRED) & (partners != np.arange(partners.shape[-1]))


def propose_mirrors(
    batch: Batch,
    z: Floats,
    depth_error: Floats,
    image_tolerances: Floats,
    count: int,
    tries: int = 12,
) -> MirrorProposals:
    """The `count` best of `tries` planes for each drawing.

    `depth_error` (B,) is how wrong the guess `z` (B, N) may be. There is one round of matching and refitting
    for each of `image_tolerances` (rounds, B). Both are in spreads.
    """
    points, adjacency = batch.points(z), batch.adjacency().astype(np.float32)
    partners = _voted_pairs(batch, points, depth_error, tries)
    quality = (partners != UNPAIRED).astype(float)
    offsets = points[:, :, None] - points[:, None]
    real = batch.vertex_mask[:, :, None] & batch.vertex_mask[:, None]
    distances = np.where(real, dot(offsets, offsets), 1e6).astype(np.float32)
    for image_tolerance in image_tolerances:
        planes = _fitted_planes(batch, points, partners, quality, depth_error, image_tolerance)
        affinity = _affinity(batch, points, distances, planes, depth_error, image_tolerance)
        partners, quality = _mutual_best(affinity, adjacency)
        partners, scores = _supported_by_edges(batch, adjacency, partners, quality)
        quality = quality * (partners != UNPAIRED)
    planes = _fitted_planes(batch, points, partners, quality, depth_error, image_tolerances[-1])

    paired = has_partner(partners)
    shared = ((partners[:, :, None] == partners[:, None]) & paired[:, None]).sum(3)
    distinct = shared <= SAME_PAIRS * paired.sum(2)[:, None]
    chosen, scores = _best_distinct(scores * (paired.sum(2) >= FEWEST_PAIRED), distinct, count)
    rows = np.arange(len(batch))[:, None]
    return MirrorProposals(
        np.where(scores[..., None] > 0, partners[rows, chosen], UNPAIRED), planes[rows, chosen], scores
    )


def _voted_pairs(batch: Batch, points: Floats, depth_error: Floats, tries: int) -> Indices:
    """(B, tries, N) partners, each from one edge and its supposed image."""
    rows = np.arange(len(batch))[:, None]
    ends = points[rows[..., None], batch.edges].astype(np.float32)
    middle, step = ends.mean(2), ends[:, :, 1] - ends[:, :, 0]
    # All from Gram matrices: how far edge j is from the image of edge i in their midpoints' bisector.
    centres, along = middle @ middle.swapaxes(1, 2), step @ middle.swapaxes(1, 2)
    own = np.einsum("bii->bi", centres)
    separation = np.maximum(own[:, :, None] + own[:, None] - 2 * centres, 1e-6)
    along -= np.einsum("bii->bi", along).copy()[:, :, None]
    overlap = step @ step.swapaxes(1, 2) + 2 * along * along.swapaxes(1, 2) / separation
    squares = dot(step, step)[:, :, None] + dot(step, step)[:, None]
    fit = (
        squares
        / (squares + 2)
        / (1 + np.maximum(squares - 2 * np.abs(overlap), 0) / _square(EDGE_MATCH_WIDTH * depth_error))
    )
    fit = np.triu(fit * (batch.edge_mask[:, :, None] & batch.edge_mask[:, None]), 1).reshape(len(batch), -1)

    voters = min(max(FEWEST_VOTERS, 2 * tries, 2 * batch.edges.shape[1]), MOST_VOTERS, fit.shape[1])
    best = np.sort(np.argpartition(-fit, voters - 1, axis=1)[:, :voters], axis=1)
    first, second = np.divmod(best, batch.edges.shape[1])
    sources, images = batch.edges[rows, first], batch.edges[rows, second]
    images = np.where(overlap[rows, first, second, None] < 0, images[..., ::-1], images)
    normal = unit(middle[rows, first] - middle[rows, second])
    offset = dot(normal, middle[rows, first] + middle[rows, second]) / 2
    cosine = normal @ normal.swapaxes(1, 2)
    apart = 2 - 2 * np.abs(cosine) + (offset[:, :, None] - np.sign(cosine) * offset[:, None]) ** 2
    alike, fit = 1 / (1 + apart / _square(PLANE_CLUSTER_WIDTH * depth_error)) ** 2, fit[rows, best]
    chosen, _ = _best_distinct(fit * (alike @ fit[..., None])[..., 0], 1 - SUPPRESSION * alike, tries)

    partners = np.full((len(batch), tries, points.shape[1]), UNPAIRED)
    slots = rows[..., None], np.arange(tries)[:, None]
    partners[*slots, sources[rows, chosen]] = images[rows, chosen]
    partners[*slots, images[rows, chosen]] = sources[rows, chosen]
    return partners


def _square(depth_error: Floats) -> Floats:
    return (depth_error**2).astype(np.float32)[:, None, None]


def _best_distinct(scores: Floats, unlike: Floats, count: int) -> tuple[Indices, Floats]:
    """Non-maximum suppression: each choice scales the remaining scores by how unlike it they are."""
    rows, chosen, kept = np.arange(len(scores)), [], []
    for _ in range(count):
        best = scores.argmax(1)
        chosen.append(best)
        kept.append(scores[rows, best])
        scores = scores * unlike[rows, best]
        scores[rows, best] = 0
    return np.stack(chosen, axis=1), np.maximum(np.stack(kept, axis=1), 0)


def _fitted_planes(
    batch: Batch,
    points: Floats,
    partners: Indices,
    quality: Floats,
    depth_error: Floats,
    image_tolerance: Floats,
) -> Floats:
    images = points[np.arange(len(batch))[:, None, None], partners]
    spans = points[:, None] - images
    widest = np.take_along_axis(spans, (dot(spans, spans) * quality).argmax(2)[..., None, None], 2)
    guess = unit(((quality * np.sign(dot(spans, widest)))[:, :, None] @ spans)[:, :, 0] + 1e-9)
    # The normal lies in the plane that each pair spans with the eye; the guess settles what those leave open.
    sight_planes = cross(spans, batch.rays[:, None])
    sureness = (depth_error / image_tolerance)[:, None, None] ** 2 * quality
    information = (sight_planes * sureness[..., None]).swapaxes(2, 3) @ sight_planes + np.eye(3)
    normal = unit(np.linalg.solve(information, guess[..., None])[..., 0])
    heights = ((points[:, None] + images) @ normal[..., None])[..., 0] / 2
    offset = (heights * quality).sum(2) / (quality.sum(2) + 1e-12)
    return np.concatenate([normal, offset[..., None]], axis=2)


def _affinity(
    batch: Batch,
    points: Floats,
    distances: Floats,
    planes: Floats,
    depth_error: Floats,
    image_tolerance: Floats,
) -> Floats:
    """(B, S, N, N), up to 1: vertex j is near the image of i, and on its line to the vanishing point."""
    heights = (2 * (planes[..., :3] @ points.swapaxes(1, 2) - planes[..., 3:])).astype(np.float32)
    miss = heights[..., None] * heights[:, :, None]
    miss += distances[:, None]
    miss /= _square(VERTEX_MATCH_WIDTH * depth_error)[..., None]
    miss += 1
    sideways = unit(cross(batch.rays[:, None], planes[:, :, None, :3])) / image_tolerance[:, None, None, None]
    off_line = sideways.astype(np.float32) @ points.astype(np.float32).swapaxes(1, 2)[:, None]
    off_line -= np.einsum("bsii->bsi", off_line).copy()[..., None]
    off_line *= off_line
    off_line += 1
    miss *= miss
    miss *= off_line
    # A vertex is always on its own line, so only a good guess can put it on the plane.
    np.einsum("bsii->bsi", miss)[...] *= np.maximum(_square(depth_error / TRUSTED_DEPTH_ERROR), 1)
    return np.reciprocal(miss, out=miss)


def _mutual_best(affinity: Floats, adjacency: Floats) -> tuple[Indices, Floats]:
    """A match counts for more where the two vertices' neighbours match too."""
    merit = adjacency[:, None] @ affinity @ adjacency[:, None]
    merit += LONE_MATCH
    merit *= affinity
    partners = merit.argmax(3)
    quality = np.take_along_axis(affinity, partners[..., None], 3)[..., 0]
    quality = np.minimum(quality, np.take_along_axis(quality, partners, 2))
    mutual = np.take_along_axis(partners, partners, 2) == np.arange(partners.shape[2])
    return np.where(mutual & (quality > WEAKEST_MATCH), partners, UNPAIRED), quality


def _supported_by_edges(
    batch: Batch, adjacency: Floats, partners: Indices, quality: Floats
) -> tuple[Indices, Floats]:
    """Keeps the matches that take an edge onto an edge, and scores each proposal by those edges."""
    rows, slots = np.arange(len(batch))[:, None, None], np.arange(partners.shape[1])[:, None]
    first, second = batch.edges[:, None, :, 0], batch.edges[:, None, :, 1]
    first_image, second_image = partners[rows, slots, first], partners[rows, slots, second]
    matched = (first_image != UNPAIRED) & (second_image != UNPAIRED) & batch.edge_mask[:, None]
    kept = matched & (adjacency[rows, first_image, second_image] > 0)
    on_plane = (first_image == first) & (second_image == second)
    strength = np.sqrt(quality[rows, slots, first] * quality[rows, slots, second])
    incidence = (batch.edges[..., None] == np.arange(partners.shape[2])).sum(2, dtype=np.float32)
    # Any face lies in a plane, so an edge on the plane counts only if it continues a matched part.
    supported = (kept & ~on_plane).astype(np.float32) @ incidence > 0
    continues = (
        on_plane
        & (strength > WEAKEST_ON_PLANE)
        & (supported[rows, slots, first] | supported[rows, slots, second])
    )
    supported |= (kept & continues).astype(np.float32) @ incidence > 0
    scores = ((kept & ~on_plane) * np.sqrt(strength) - BROKEN_EDGE_COST * (matched & ~kept)).sum(2)
    return np.where(supported, partners, UNPAIRED), scores

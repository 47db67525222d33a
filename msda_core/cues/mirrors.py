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
TRUSTED_SLACK = 0.3
VOTERS = 64
WEAKEST_MATCH = 0.03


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
    batch: Batch, z: Floats, depth_slack: Floats, image_slacks: tuple[float, ...], count: int, tries: int = 12
) -> MirrorProposals:
    """`depth_slack` (B,) is how wrong `z` may be. There is one round of matching for each image slack."""
    points, adjacency = batch.points(z), batch.adjacency().astype(np.float32)
    partners = _seeds(batch, points, depth_slack, tries)
    quality = (partners != UNPAIRED).astype(float)
    offsets = points[:, :, None] - points[:, None]
    real = batch.vertex_mask[:, :, None] & batch.vertex_mask[:, None]
    distances = np.where(real, dot(offsets, offsets), 1e6).astype(np.float32)
    for image_slack in image_slacks:
        planes = _fitted_planes(batch, points, partners, quality, depth_slack, image_slack)
        affinity = _affinity(batch, points, distances, planes, depth_slack, image_slack)
        partners, quality = _mutual_best(affinity, adjacency)
        partners, scores = _supported_by_edges(batch, adjacency, partners, quality)
        quality = quality * (partners != UNPAIRED)
    planes = _fitted_planes(batch, points, partners, quality, depth_slack, image_slacks[-1])

    paired = has_partner(partners)
    shared = ((partners[:, :, None] == partners[:, None]) & paired[:, None]).sum(3)
    distinct = shared <= 0.6 * paired.sum(2)[:, None]
    chosen, scores = _best_of_each_kind(scores * (paired.sum(2) >= FEWEST_PAIRED), distinct, count)
    rows = np.arange(len(batch))[:, None]
    return MirrorProposals(
        np.where(scores[..., None] > 0, partners[rows, chosen], UNPAIRED), planes[rows, chosen], scores
    )


def _seeds(batch: Batch, points: Floats, slack: Floats, tries: int) -> Indices:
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
    fit = squares / (squares + 2) / (1 + np.maximum(squares - 2 * np.abs(overlap), 0) / _square(2 * slack))
    fit = np.triu(fit * (batch.edge_mask[:, :, None] & batch.edge_mask[:, None]), 1).reshape(len(batch), -1)

    voters = min(max(VOTERS, 2 * tries, 2 * batch.edges.shape[1]), 1024, fit.shape[1])
    best = np.sort(np.argpartition(-fit, voters - 1, axis=1)[:, :voters], axis=1)
    first, second = np.divmod(best, batch.edges.shape[1])
    sources, images = batch.edges[rows, first], batch.edges[rows, second]
    images = np.where(overlap[rows, first, second, None] < 0, images[..., ::-1], images)
    normal = unit(middle[rows, first] - middle[rows, second])
    offset = dot(normal, middle[rows, first] + middle[rows, second]) / 2
    cosine = normal @ normal.swapaxes(1, 2)
    apart = 2 - 2 * np.abs(cosine) + (offset[:, :, None] - np.sign(cosine) * offset[:, None]) ** 2
    alike, fit = 1 / (1 + apart / _square(1.5 * slack)) ** 2, fit[rows, best]
    chosen, _ = _best_of_each_kind(fit * (alike @ fit[..., None])[..., 0], 1 - 0.9 * alike, tries)

    partners = np.full((len(batch), tries, points.shape[1]), UNPAIRED)
    slots = rows[..., None], np.arange(tries)[:, None]
    partners[*slots, sources[rows, chosen]] = images[rows, chosen]
    partners[*slots, images[rows, chosen]] = sources[rows, chosen]
    return partners


def _square(slack: Floats) -> Floats:
    return (slack**2).astype(np.float32)[:, None, None]


def _best_of_each_kind(scores: Floats, unlike: Floats, count: int) -> tuple[Indices, Floats]:
    """Greedily: each choice scales the other scores by how unlike it they are."""
    rows, chosen, kept = np.arange(len(scores)), [], []
    for _ in range(count):
        best = scores.argmax(1)
        chosen.append(best)
        kept.append(scores[rows, best])
        scores = scores * unlike[rows, best]
        scores[rows, best] = 0
    return np.stack(chosen, axis=1), np.maximum(np.stack(kept, axis=1), 0)


def _fitted_planes(
    batch: Batch, points: Floats, partners: Indices, quality: Floats, depth_slack: Floats, image_slack: float
) -> Floats:
    images = points[np.arange(len(batch))[:, None, None], partners]
    spans = points[:, None] - images
    widest = np.take_along_axis(spans, (dot(spans, spans) * quality).argmax(2)[..., None, None], 2)
    guess = unit(((quality * np.sign(dot(spans, widest)))[:, :, None] @ spans)[:, :, 0] + 1e-9)
    # The normal lies in the plane that each pair spans with the eye; the guess settles what those leave open.
    sight_planes = cross(spans, batch.rays[:, None])
    sureness = (depth_slack / image_slack)[:, None, None] ** 2 * quality
    information = (sight_planes * sureness[..., None]).swapaxes(2, 3) @ sight_planes + np.eye(3)
    normal = unit(np.linalg.solve(information, guess[..., None])[..., 0])
    heights = ((points[:, None] + images) @ normal[..., None])[..., 0] / 2
    offset = (heights * quality).sum(2) / (quality.sum(2) + 1e-12)
    return np.concatenate([normal, offset[..., None]], axis=2)


def _affinity(
    batch: Batch, points: Floats, distances: Floats, planes: Floats, depth_slack: Floats, image_slack: float
) -> Floats:
    """(B, S, N, N), up to 1: vertex j is near the image of i, and on its line to the vanishing point."""
    heights = (2 * (planes[..., :3] @ points.swapaxes(1, 2) - planes[..., 3:])).astype(np.float32)
    miss = heights[..., None] * heights[:, :, None]
    miss += distances[:, None]
    miss /= _square(3 * depth_slack)[..., None]
    miss += 1
    sideways = unit(cross(batch.rays[:, None], planes[:, :, None, :3])) / image_slack
    off_line = sideways.astype(np.float32) @ points.astype(np.float32).swapaxes(1, 2)[:, None]
    off_line -= np.einsum("bsii->bsi", off_line).copy()[..., None]
    off_line *= off_line
    off_line += 1
    miss *= miss
    miss *= off_line
    # A vertex is always on its own line, so only a good guess can put it on the plane.
    np.einsum("bsii->bsi", miss)[...] *= np.maximum(_square(depth_slack / TRUSTED_SLACK), 1)
    return np.reciprocal(miss, out=miss)


def _mutual_best(affinity: Floats, adjacency: Floats) -> tuple[Indices, Floats]:
    """A match counts for more where the two vertices' neighbours match too."""
    merit = adjacency[:, None] @ affinity @ adjacency[:, None]
    merit += 0.1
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
    continues = on_plane & (strength > 0.4) & (supported[rows, slots, first] | supported[rows, slots, second])
    supported |= (kept & continues).astype(np.float32) @ incidence > 0
    scores = ((kept & ~on_plane) * np.sqrt(strength) - 0.5 * (matched & ~kept)).sum(2)
    return np.where(supported, partners, UNPAIRED), scores

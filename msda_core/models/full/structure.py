"""What `full` reports besides depth, in each drawing's own order and units."""

from collections.abc import Iterator

import numpy as np

from ...array_types import Floats, Indices
from ...cues.faces import exposure, find_faces, is_see_through, ring_from
from ...cues.mirrors import FEWEST_PAIRED, UNPAIRED, has_partner
from ...geometry.graphs import distinct_edges
from ...geometry.vectors import lengths, reflected
from ...priors.symmetry import fitted_planes
from ...recovery import MirrorPlane, Structure
from .hidden import far_corner, mirrored_back
from .judge import PRIOR_NAMES
from .search import Findings

FEWEST_TERMS = 2  # one right angle, say, is no regularity of the shape
SAME_PLANE = 0.98


def structures(findings: Findings) -> Iterator[Structure]:
    best, batch, half = findings.best, findings.batch, findings.half
    points, see_through = batch.points(best.z), is_see_through(half)
    mirrors = _mirrors_that_hold(findings, points)
    shifts = np.column_stack([batch.centre, np.zeros(len(batch))])
    tolerances = np.clip(4 * best.depth_slack(batch) + 4 * best.noise, 0.01, 0.2)
    for row, faces in enumerate(find_faces(batch, half, best.z)):
        count, (planes, partners) = batch.vertex_mask[row].sum(), mirrors[row]
        own, edges = points[row, :count], batch.edges[row, batch.edge_mask[row]]
        held = [
            name for name, terms in zip(PRIOR_NAMES, best.held[row], strict=True) if terms >= FEWEST_TERMS
        ]
        held = ["symmetry"] * bool(len(planes)) + [name for name in held if name != "symmetry"]
        held += ["compactness"] * bool(findings.compacted[row])
        whole, all_edges = own, edges
        if not see_through[row]:
            whole, all_edges = mirrored_back(own, edges, planes, partners[:, :count], tolerances[row])
            if len(whole) == count and {"planarity", "parallel"} & set(held):
                whole, all_edges = _with_far_corner(findings, row, own, all_edges)

        names = np.concatenate([batch.order[row, :count], np.arange(count, len(whole))])
        hidden_edges = (
            distinct_edges(names[all_edges[len(edges) :]]).tolist()
            if len(planes) or len(whole) > count
            else []
        )
        drawn = set(map(tuple, np.sort(names[edges]).tolist())) if hidden_edges else set()
        scale, shift, name_of = batch.spread[row], shifts[row], names.tolist()
        yield Structure(
            priors=held,
            mirror_planes=[
                MirrorPlane(
                    [*plane[:3].tolist(), float(plane[3] * scale + plane[:3] @ shift)],
                    sorted(sorted((name_of[a], name_of[b])) for a, b in enumerate(images.tolist()) if b >= a),
                )
                for plane, images in zip(planes, partners, strict=True)
            ],
            faces=[[name_of[vertex] for vertex in ring] for ring in faces],
            hidden_vertices=(whole[count:] * scale + shift).tolist(),
            hidden_edges=[edge for edge in hidden_edges if tuple(edge) not in drawn],
        )


def _mirrors_that_hold(findings: Findings, points: Floats) -> list[tuple[Floats, Indices]]:
    """For each drawing, the planes and partners of its answer's own mirrors, then of others that fit it."""
    best, others = findings.best, findings.mirrors
    rows = np.concatenate([np.repeat(best.rows, best.partners.shape[1]), others.rows])
    partners = np.concatenate([best.partners.reshape(-1, points.shape[1]), others.partners[:, 0]])
    own = np.arange(len(rows)) < len(rows) - len(others)
    enough = has_partner(partners).sum(1) >= FEWEST_PAIRED
    rows, partners, own = rows[enough], partners[enough], own[enough]
    planes = fitted_planes(points[rows], partners)
    misses = lengths(reflected(points[rows], planes) - points[rows[:, None], partners]) * (
        partners != UNPAIRED
    )
    fitting = own | (misses.max(1) < 4 * best.noise[rows] + 0.003)
    kept: list[list[int]] = [[] for _ in points]
    for index in np.flatnonzero(fitting):
        if all(abs(planes[index, :3] @ planes[other, :3]) < SAME_PLANE for other in kept[rows[index]]):
            kept[rows[index]].append(index)
    return [(planes[indices], partners[indices]) for indices in kept]


def _with_far_corner(findings: Findings, row: int, points: Floats, edges: Indices) -> tuple[Floats, Indices]:
    batch, half = findings.batch, findings.half
    degrees = np.bincount(half.tail[row, half.mask[row]], minlength=len(points))
    outline = ring_from(int(half.region_area[row].argmin()), half.tail[row].tolist(), half.next[row].tolist())
    if (found := far_corner(points, outline, degrees)) is None:
        return points, edges
    corner, joined = found
    beyond, before = exposure(batch.take([row]), half.take([row]), findings.best.z[[row]], corner[None, None])
    if beyond.item() > 0 or not -np.inf < before.item() < 0:
        return points, edges
    return np.vstack([points, corner]), np.vstack([edges, [[vertex, len(points)] for vertex in joined]])

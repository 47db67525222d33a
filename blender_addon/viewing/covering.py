"""What is left of a view when another object stands in front, exactly.

The space that a triangle hides is bounded by five planes, so it takes one interval from each edge.
"""

from dataclasses import replace

import numpy as np

from msda_core.array_types import Floats, Indices
from msda_core.errors import MsdaError
from msda_core.geometry.projected_solid import ProjectedSolid
from msda_core.geometry.triangles import row_blocks
from msda_core.geometry.vectors import NEXT, cross, dot, lengths, unit

from .visibility import SHORTEST_PIECE, TOLERANCE, shortest_shares

MAX_PAIRS = 20_000_000  # of a triangle and a vertex or edge, which take some seconds
RIM = 1e-9  # of the solid's radius, just above the rounding of double precision


def covered(projected: ProjectedSolid, corners: Floats) -> ProjectedSolid:
    """The view behind these triangles (t, 3, 3) in the world. If they hide nothing, it is `projected`."""
    edges, shares = projected.stretch_edges, projected.stretch_shares
    seen = np.flatnonzero(projected.visible)
    if len(corners) * (len(edges) + len(seen)) > MAX_PAIRS:
        raise MsdaError(f"{len(corners):,} faces stand in the line of sight, too many to check: hide them")
    radius = lengths(projected.points - projected.points.mean(0)).max()
    shadows = _shadows(projected, corners, RIM * radius, SHORTEST_PIECE * TOLERANCE * radius)

    visible, points = projected.visible.copy(), projected.points[seen]
    visible[seen[_hidden_intervals(shadows, points, points)[0]]] = False
    ends = _along(projected.points[projected.solid.edges[edges]], shares)
    shortest = shortest_shares(lengths(ends[:, 1] - ends[:, 0]), TOLERANCE * radius)
    rows, left = _gaps(*_hidden_intervals(shadows, ends[:, 0], ends[:, 1]), shortest)
    is_intact = np.zeros(len(edges), dtype=bool)
    is_intact[rows[(left == (0, 1)).all(1)]] = True
    if is_intact.all() and (visible == projected.visible).all():
        return projected

    whole = projected.whole & visible[projected.solid.edges].all(1)
    whole[edges[~is_intact]] = False
    ends = _along(ends[rows], left)
    shrink = 1 - ends[..., 2:] / projected.distance if projected.camera.perspective else 1
    return replace(
        projected,
        visible=visible,
        whole=whole,
        stretch_edges=edges[rows],
        stretch_shares=_along(shares[rows, :, None], left)[..., 0],
        stretches=ends[..., :2] / shrink,
    )


def _along(ends: Floats, shares: Floats) -> Floats:
    return ends[:, :1] * (1 - shares[..., None]) + ends[:, 1:] * shares[..., None]


def _shadows(projected: ProjectedSolid, corners: Floats, rim: float, clearance: float) -> Floats:
    """Five planes (t, 5, 4) in the view frame, which are all positive at a point that the triangle hides.

    It hides `rim` beyond its sides, so that no ray slips between two, and only from `clearance` behind it,
    so that a floor does not hide the edges that rest on it.
    """
    camera, distance = projected.camera, projected.distance
    corners = corners @ camera.from_world[:3, :3].T + camera.from_world[:3, 3] + (0, 0, distance)
    toward = (0, 0, distance) - corners if camera.perspective else 0 * corners + (0, 0, 1)
    sides = corners.take(NEXT, 1) - corners
    normals = unit(cross(sides[:, 0], sides[:, 1]))
    facing = dot(normals, toward[:, 0])
    turn = np.sign(facing)[:, None]  # 0 for one that is seen edge on, which then hides nothing
    walls, normals = unit(cross(toward, sides)) * turn[..., None], normals * turn
    heights = np.column_stack([normals, -dot(normals, corners[:, 0])])
    # Where a point's ray meets the triangle, that must lie beyond the camera's near clipping.
    near = camera.clip[0]
    unclipped = np.outer(abs(facing), (0, 0, -1, distance - near)) + heights * (
        near if camera.perspective else 1
    )
    around = np.concatenate([walls, rim - dot(walls, corners)[..., None]], axis=2)
    return np.concatenate([around, (-heights - (0, 0, 0, clearance))[:, None], unclipped[:, None]], axis=1)


def _hidden_intervals(shadows: Floats, starts: Floats, ends: Floats) -> tuple[Indices, Floats]:
    """The segments that pass through a shadow, and the shares (k, 2) between which they do."""
    rows, intervals = [np.empty(0, dtype=np.int64)], [np.empty((0, 2))]
    for block in row_blocks(len(shadows), shadows.shape[1] * len(starts)):
        first, last = (shadows[block, :, :3] @ points.T + shadows[block, :, 3:] for points in (starts, ends))
        shadow, row = np.nonzero(((first > 0) | (last > 0)).all(1))
        first, last = first[shadow, :, row], last[shadow, :, row]
        crossing = first / np.where(first == last, 1, first - last)
        low, high = np.where(first > 0, 0, crossing).max(1), np.where(last > 0, 1, crossing).min(1)
        rows.append(row[low < high])
        intervals.append(np.column_stack([low, high])[low < high])
    return np.concatenate(rows), np.concatenate(intervals)


def _gaps(rows: Indices, hidden: Floats, shortest: Floats) -> tuple[Indices, Floats]:
    """What the intervals leave of each segment, without changes that are shorter than its `shortest`."""
    every = np.arange(len(shortest))
    rows = np.concatenate([every, rows, every])
    hidden = np.concatenate([np.zeros((len(every), 2)), hidden, np.ones((len(every), 2))])
    order = np.lexsort((hidden[:, 0], rows))
    rows, hidden = rows[order], hidden[order]
    reached = np.maximum.accumulate(hidden[:, 1] + 2 * rows) - 2 * rows  # the offset keeps segments apart
    gaps, rows = np.column_stack([reached[:-1], hidden[1:, 0]]), rows[1:]
    kept = gaps[:, 1] - gaps[:, 0] > shortest[rows]
    gaps, rows = gaps[kept], rows[kept]
    gaps[gaps[:, 0] < shortest[rows], 0] = 0
    gaps[gaps[:, 1] > 1 - shortest[rows], 1] = 1
    return rows, gaps

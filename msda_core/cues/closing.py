"""The closed solid that a recovery's own vertices, edges and faces make, where they make one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..array_types import Floats, Indices
from ..geometry.graphs import distinct_edges, part_labels
from ..geometry.vectors import cross, lengths, reflected
from ..recovery import Recovery
from .faces import flat_circuits

FLAT = 0.03  # of a ring's size: a face that no drawn one vouches for must be this flat
FEWEST_EDGES = 3  # at the corner of a solid
MOST_VERTICES = 600  # matching mirror images takes their square

Ring = list[int]
Side = frozenset[int]


class ClosedSolid(NamedTuple):
    points: Floats  # the recovery's points, then its hidden vertices
    edges: Indices
    faces: list[Ring]  # counter-clockwise from outside


def closed_solid(recovery: Recovery, drawn_edges: Indices) -> ClosedSolid | None:
    """Its faces are the drawn ones, their mirror images, and flat circuits. Every edge must get two."""
    if (structure := recovery.structure) is None:
        return None
    points = np.concatenate([recovery.points, np.reshape(structure.hidden_vertices, (-1, 3))])
    edges = distinct_edges(
        np.concatenate([drawn_edges, np.array(structure.hidden_edges, np.int64).reshape(-1, 2)])
    )
    degrees = np.bincount(edges.ravel(), minlength=len(points))
    if len(points) > MOST_VERTICES or degrees.min() < FEWEST_EDGES or part_labels(len(points), edges).any():
        return None
    rings = list(structure.faces)
    for mirror in structure.mirror_planes:
        images = lengths(reflected(points, np.array(mirror.plane))[:, None] - points).argmin(1)
        rings += [images[ring].tolist() for ring in rings]
    rings += [ring for ring in flat_circuits(points, edges) if _is_flat(points[ring])]

    uses, faces = Counter(dict.fromkeys(map(frozenset, edges.tolist()), 0)), dict[Side, Ring]()
    for ring in rings:
        _add_if_it_fits(ring, faces, uses)
    for ring in list(_holes(side for side, count in uses.items() if count == 1)):
        if len(ring) <= 4 or _is_flat(points[ring]):  # novel solids have warped quadrilaterals
            _add_if_it_fits(ring, faces, uses)
    if set(uses.values()) != {2} or (outward := _turned_outward(points, list(faces.values()))) is None:
        return None
    return ClosedSolid(points, edges, outward)


def _steps(ring: Ring) -> list[tuple[int, int]]:
    return list(zip(ring, ring[1:] + ring[:1], strict=True))


def _add_if_it_fits(ring: Ring, faces: dict[Side, Ring], uses: Counter[Side]) -> None:
    members, sides = frozenset(ring), [frozenset(step) for step in _steps(ring)]
    if len(members) == len(ring) and members not in faces and all(uses.get(side, 2) < 2 for side in sides):
        faces[members] = ring
        uses.update(sides)


def _is_flat(corners: Floats) -> bool:
    extents = np.linalg.svd(corners - corners.mean(0), compute_uv=False)
    return bool(extents[2] <= FLAT * extents[0])


def _holes(open_sides: Iterable[Side]) -> Iterator[Ring]:
    """The loops of sides that lack a face, where no two loops touch."""
    around = defaultdict(list)
    for a, b in open_sides:
        around[a].append(b)
        around[b].append(a)
    if any(len(ends) != 2 for ends in around.values()):
        return
    while around:
        ring = [min(around)]
        while ends := [end for end in around.pop(ring[-1]) if end in around]:
            ring.append(ends[0])
        yield ring


def _turned_outward(points: Floats, faces: list[Ring]) -> list[Ring] | None:
    """Neighbours must run along their shared side in opposite directions. None if they cannot all do so."""
    owners = defaultdict(list)
    for number, ring in enumerate(faces):
        for step in _steps(ring):
            owners[frozenset(step)].append(number)
    turned, waiting = {0: faces[0]}, [0]
    while waiting:
        for step in _steps(turned[waiting.pop()]):
            for other in owners[frozenset(step)]:
                if other not in turned:
                    turned[other] = faces[other][:: -1 if step in _steps(faces[other]) else 1]
                    waiting.append(other)
    rings = [turned[number] for number in sorted(turned)]
    steps = [step for ring in rings for step in _steps(ring)]
    if len(rings) < len(faces) or len(set(steps)) < len(steps):
        return None
    volume = sum(points[ring[0]] @ cross(points[ring], points[np.roll(ring, -1)]).sum(0) for ring in rings)
    return rings if volume > 0 else [ring[::-1] for ring in rings]

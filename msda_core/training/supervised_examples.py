"""Views of whole objects with their truth, from which `full` is trained."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..array_types import Floats, Indices, Mask
from ..batching.limits import check_recoverable
from ..camera import Camera
from ..drawing import Drawing
from ..errors import DrawingError
from ..geometry.corners import corner_angles
from ..geometry.graphs import edges_among
from ..geometry.stubs import stubs_of
from ..geometry.vectors import cross, dot

MOST_VERTICES, MOST_WIREFRAME_EDGES = 56, 72  # larger drawings cost much and teach little more
FEWEST_EDGES = 4
JUDGE_EVERY = 12  # one example in this many is kept from the network, to train the judge
LONGEST_RUN = 90  # examples that are set aside together
ROUNDING = 1e-4  # in spreads or radians: what a regularity of an exported mesh may miss by
TRUE_RESIDUAL = 10 * ROUNDING  # a term with a smaller residual in the true shape truly holds
LEAST_DEPTH = 0.02  # of the drawing's spread: with less, depth error is mostly noise
SQUARE_SHARE = 0.5  # of corners, above which an object is boxy


@dataclass(frozen=True, eq=False)
class Example:
    """One view of an object with n vertices and m edges, in the view frame."""

    points: Floats  # (n, 3)
    edges: Indices  # (m, 2)
    visible: Mask  # (n,)
    whole: Mask  # (m,): seen from end to end
    hidden: Mask  # (m,): not seen at all
    stub_roots: Indices  # (k,): the vertices at which partly hidden edges start
    stub_ends: Floats  # (k, 3): where those go out of sight
    mirror_planes: Floats  # (p, 4)
    camera: Camera
    boxy: bool  # many of its corners are exactly square


def make_examples(drawings: Iterable[Drawing]) -> tuple[list[Example], list[str]]:
    """The examples, and why each drawing that gives none does not."""
    examples, refusals = [], []
    for drawing in drawings:
        try:
            examples.append(make_example(drawing))
        except DrawingError as error:
            refusals.append(f"{drawing.id}: {error}")
    return examples, refusals


def make_example(drawing: Drawing) -> Example:
    z, truth = drawing.true_z(), drawing.truth
    assert truth is not None
    ids, behind, edges, planes = (
        truth.vertex_ids,
        truth.hidden_vertices,
        truth.mesh_edges,
        truth.mirror_planes,
    )
    if ids is None or behind is None or edges is None or planes is None:
        raise DrawingError("its whole object is unknown: train on an export folder")
    check_recoverable(drawing, MOST_VERTICES)
    if len(drawing.edges) < FEWEST_EDGES or z.std() < LEAST_DEPTH * drawing.vertices.std(0).max():
        raise DrawingError("it shows almost no depth")
    count = len(ids) + len(behind)
    visible, points = np.zeros(count, dtype=bool), np.empty((count, 3))
    visible[ids] = True
    points[ids], points[~visible] = drawing.points(z), behind
    partial_ids = np.zeros((0, 2), np.int64) if truth.partial_edge_ids is None else truth.partial_edge_ids
    whole, partial = (edges_among(edges, own, count) for own in (ids[drawing.edges], partial_ids))
    square = np.abs(corner_angles(points, edges) - np.pi / 2) < ROUNDING
    return Example(
        points, edges, visible, whole, ~(whole | partial), *_true_stubs(drawing, ids, partial_ids, points),
        planes, drawing.assumed_camera, bool(square.mean() > SQUARE_SHARE),
    )  # fmt: skip


def set_aside(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Those for the network and those for the judge, split in runs to keep an object's views together."""
    aside = is_for_judge(len(examples))
    return list(compress(examples, ~aside)), list(compress(examples, aside) if aside.any() else examples)


def is_for_judge(count: int) -> Mask:
    return np.arange(count) // max(1, min(LONGEST_RUN, count // 100)) % JUDGE_EVERY == JUDGE_EVERY - 1


def _true_stubs(
    drawing: Drawing, ids: Indices, partial_ids: Indices, points: Floats
) -> tuple[Indices, Floats]:
    stubs = stubs_of(drawing)
    roots = ids[stubs.roots]
    start, far = points[roots], points[partial_ids[stubs.owners].sum(1) - roots]
    # Each end is the point of its edge that is nearest to its own ray.
    origin = drawing.assumed_camera.points(stubs.ends, np.zeros(len(roots)))
    ray = drawing.assumed_camera.points(stubs.ends, np.ones(len(roots))) - origin
    normal = cross(far - start, ray)
    shares = dot(cross(origin - start, ray), normal) / (dot(normal, normal) + 1e-30)
    return roots, start + shares[:, None] * (far - start)

"""What a camera sees of a solid, exactly: each edge is cut where its visibility can change.

That is where it crosses a contour in the image, pierces a face, or leaves the frame. One ray from the middle
of each piece then decides the whole piece.
"""

from functools import cached_property

import numpy as np
from mathutils.bvhtree import BVHTree

from msda_core.array_types import Floats, Indices, Mask
from msda_core.errors import MsdaError
from msda_core.geometry.projected_solid import ProjectedSolid
from msda_core.geometry.scene_camera import SceneCamera
from msda_core.geometry.solid import Solid
from msda_core.geometry.triangles import Planes, row_blocks
from msda_core.geometry.vectors import AFTER_NEXT, cross, dot, lengths, unit

from ..meshes.conversion import bvh_tree

TOLERANCE = 1e-5  # of the solid's radius, and about a hundred times the rounding in the BVH
SINGLE_PRECISION = 2e-7  # of a coordinate: about two steps of the numbers that Blender stores
SHORTEST_PIECE = 10  # tolerances; the ray from a shorter piece could fall on either side of its cuts
SHORTEST_SHARE = 0.01  # of an edge, which caps that length, so that a tiny edge keeps its pieces
SHARPEST_CORNER = 1e-3  # 1 + the cosine between two walls; it bounds how far a sliver's tip grows
# A needless cut does no harm and a missed one does, so crossings are taken generously: this share beyond
# a contour's ends, and this many tolerances in front of it.
CONTOUR_OVERHANG, CONTOUR_SLACK = 1e-3, 10
TINY = 1e-300  # keeps a length of zero from dividing


class Occluder:
    """A solid, made ready to be looked at. Keep it for as long as the mesh stays the same."""

    def __init__(self, solid: Solid) -> None:
        self.solid = solid
        self._points = (solid.vertices - solid.centre) / solid.radius
        # Blender stores single precision, so a mesh far from its own origin is that much rougher.
        self._tolerance = max(
            TOLERANCE, SINGLE_PRECISION * float(np.abs(solid.vertices).max()) / solid.radius
        )
        self._planes = Planes.of(self._points[solid.triangles])
        self._spans = self._points[solid.edges[:, 1]] - self._points[solid.edges[:, 0]]
        self._shortest = shortest_shares(lengths(self._spans), self._tolerance)

    def look(
        self, camera: SceneCamera, to_world: Floats, see_through: bool = False, centre: Floats | None = None
    ) -> list[ProjectedSolid]:
        """One projection for each of the object's placements `to_world` (views, 4, 4).

        The view frame's origin is level with `centre`, by default the middle of the solid's bounding box.
        """
        solid, count = self.solid, len(self.solid.edges)
        to_view = camera.from_world @ to_world
        if not np.isfinite(to_view).all() or not np.linalg.det(to_view).all():
            raise MsdaError("the object is scaled to nothing")
        distances = -to_view[:, 2] @ np.append(solid.centre if centre is None else centre, 1)
        to_view[:, 2, 3] += distances
        points = solid.vertices @ to_view[:, :3, :3].transpose(0, 2, 1) + to_view[:, None, :3, 3]
        _check_depths(distances[:, None] - points[..., 2], distances, camera)

        # In homogeneous image coordinates, a point moves linearly along an edge even in perspective.
        rays = points.copy()
        rays[..., 2] = 1 - points[..., 2] / distances[:, None] if camera.perspective else 1
        left, right, bottom, top = camera.window
        borders = np.zeros((len(to_view), 3, 4))
        borders[:, 0, :2] = borders[:, 1, 2:] = (1, -1)
        borders[:, 2] = np.outer(
            distances if camera.perspective else 0 * distances + 1, (-left, right, -bottom, top)
        )
        margins = rays @ borders
        framed = (margins >= 0).all(2)

        opaque = not see_through and len(solid.triangles) > 0
        eyes = self._eyes(to_view, distances, camera.perspective)
        cuts = [] if framed.all() else [self._border_cuts(margins)]
        if opaque:
            edges, shares = self._piercings
            cuts.append(((np.arange(len(eyes))[:, None] * count + edges).ravel(), np.tile(shares, len(eyes))))
            cuts += self._contour_cuts(rays, points[..., 2], eyes)
        keys, shares = self._pieces(cuts, len(eyes))
        view, edge = np.divmod(keys, count)
        middle = shares.mean(1, keepdims=True)
        seen = np.ones(len(keys), dtype=bool)
        if not framed.all():
            start, end = (margins[view, solid.edges[edge, side]] for side in (0, 1))
            seen = (start + middle * (end - start) >= 0).all(1)
        visible = framed
        if opaque:
            middles = self._points[solid.edges[edge, 0]] + middle * self._spans[edge]
            probes = np.concatenate([middles, np.tile(self._points, (len(eyes), 1))])
            hidden = self._hidden(probes, np.concatenate([eyes[view], eyes.repeat(len(self._points), 0)]))
            seen &= ~hidden[: len(keys)]
            visible = framed & ~hidden[len(keys) :].reshape(framed.shape)

        keys, shares = _joined(keys, shares, seen)
        view, edge = np.divmod(keys, count)
        ends = rays[view[:, None], solid.edges[edge]]
        stretches = ends[:, :1] * (1 - shares[..., None]) + ends[:, 1:] * shares[..., None]
        stretches = stretches[..., :2] / stretches[..., 2:]
        whole = np.zeros((len(eyes), count), dtype=bool)
        whole.flat[keys[(shares == (0, 1)).all(1)]] = True
        whole &= visible[:, solid.edges].all(2)
        image, in_frame = rays[..., :2] / rays[..., 2:], framed.all(1).tolist()
        bounds = np.searchsorted(view, np.arange(len(eyes) + 1)).tolist()
        return [
            ProjectedSolid(
                solid,
                camera,
                to_view[i],
                float(distances[i]),
                points[i],
                image[i],
                visible[i],
                whole[i],
                edge[own],
                shares[own],
                stretches[own],
                in_frame[i],
            )
            for i, own in enumerate(map(slice, bounds, bounds[1:]))
        ]

    def _eyes(self, to_view: Floats, distances: Floats, perspective: bool) -> Floats:
        """Homogeneous (views, 4), in the frame of `_points`. An orthographic eye is a direction."""
        in_view = np.zeros((len(to_view), 4, 1))
        in_view[:, 2, 0], in_view[:, 3, 0] = distances, perspective
        eyes = np.linalg.solve(to_view, in_view)[..., 0]
        eyes[:, :3] = (eyes[:, :3] - eyes[:, 3:] * self.solid.centre) / self.solid.radius
        return eyes

    @cached_property
    def _piercings(self) -> tuple[Indices, Floats]:
        return self._planes.piercings(self._points, self.solid.edges, self._tolerance)

    @cached_property
    def _tree(self) -> BVHTree:
        """Over triangles grown by the tolerance, so that no ray slips between two or just past a corner."""
        after, before = self._planes.walls, self._planes.walls.take(AFTER_NEXT, 1)
        outward = -(after + before) / np.maximum(1 + dot(after, before), SHARPEST_CORNER)[..., None]
        corners = self._points[self.solid.triangles] + self._tolerance * outward
        return bvh_tree(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))

    def _border_cuts(self, margins: Floats) -> tuple[Indices, Floats]:
        start, end = margins[:, self.solid.edges[:, 0]], margins[:, self.solid.edges[:, 1]]
        crossed = np.nonzero(start * end < 0)
        return crossed[0] * len(self.solid.edges) + crossed[1], start[crossed] / (start - end)[crossed]

    def _contour_cuts(self, rays: Floats, depths: Floats, eyes: Floats) -> list[tuple[Indices, Floats]]:
        """Where edges pass behind a contour: a triangle's side at which the surface ends or folds back."""
        edges, sides, opposite = self.solid.edges, self.solid.sides, self.solid.opposite_sides
        facing = eyes[:, :3] @ self._planes.normals.T > eyes[:, 3:] * self._planes.offsets
        folds = facing.repeat(3, 1) & ~facing[:, opposite // 3]
        views, contours = np.nonzero(folds | (opposite < 0))
        # In this space, lines stay straight.
        flat = np.concatenate([rays[..., :2], depths[..., None]], axis=2) / rays[..., 2:]
        slack = CONTOUR_SLACK * self._tolerance * np.ptp(flat, axis=1).max()
        cuts = []
        for block in row_blocks(len(views), 3 * len(edges)):
            view, ends = views[block], sides[contours[block]]
            lines = cross(rays[view, ends[:, 0]], rays[view, ends[:, 1]])
            offsets = (rays[view] @ lines[..., None])[..., 0]
            offsets[np.arange(len(view))[:, None], ends] = 0
            start, end = offsets.take(edges[:, 0], 1), offsets.take(edges[:, 1], 1)
            row, edge = np.nonzero(start * end < 0)
            view, start, end = view[row], start[row, edge], end[row, edge]
            share = start / (start - end)
            a, b = flat[view, edges[edge, 0]], flat[view, edges[edge, 1]]
            c, d = flat[view, ends[row, 0]], flat[view, ends[row, 1]]
            near, far = (1 - share) * rays[view, edges[edge, 0], 2], share * rays[view, edges[edge, 1], 2]
            crossing, contour = a - c + (far / (near + far))[:, None] * (b - a), d - c
            along = dot(crossing[:, :2], contour[:, :2]) / (dot(contour[:, :2], contour[:, :2]) + TINY)
            within = np.abs(along - 0.5) <= 0.5 + CONTOUR_OVERHANG
            behind = within & (crossing[:, 2] <= along * contour[:, 2] + slack)
            cuts.append(((view * len(edges) + edge)[behind], share[behind]))
        return cuts

    def _pieces(self, cuts: list[tuple[Indices, Floats]], views: int) -> tuple[Indices, Floats]:
        """Each piece's key, view * m + edge, and its two shares of the edge, in order."""
        count = len(self.solid.edges)
        every = np.arange(views * count)
        keys = np.concatenate([every, every, *(cut[0] for cut in cuts)])
        shares = np.concatenate([np.zeros(len(every)), np.ones(len(every)), *(cut[1] for cut in cuts)])
        order = np.argsort(2 * keys + shares)
        keys, shares = keys[order], shares[order]
        kept = np.flatnonzero(shares[1:] - shares[:-1] > self._shortest[keys[1:] % count])
        keys, pieces = keys[kept], np.stack([shares[kept], shares[kept + 1]], axis=1)
        first = np.append(True, keys[1:] != keys[:-1])
        pieces[first, 0], pieces[np.append(first[1:], True), 1] = 0, 1
        return keys, pieces

    def _hidden(self, probes: Floats, eyes: Floats) -> Mask:
        """Whether a triangle lies between each probe and its eye, other than one that the probe lies on."""
        toward = unit(eyes[:, :3] - eyes[:, 3:] * probes)
        # Tuples zipped from columns are quicker to make, and for the BVH to read, than lists of rows.
        origins, headings = (
            zip(*part.T.tolist(), strict=True) for part in (probes + self._tolerance * toward, toward)
        )
        casts = map(self._tree.ray_cast, origins, headings)
        hits = np.array([-1 if cast[2] is None else cast[2] for cast in casts])
        planes = self._planes
        hidden = hits >= 0
        grazing = hidden & (
            np.abs(dot(planes.normals[hits], probes) - planes.offsets[hits]) <= self._tolerance
        )
        for ray in np.flatnonzero(grazing):
            # The BVH gives only the first hit, and that one does not count: ask every other triangle.
            heights, rates = planes.normals @ probes[ray] - planes.offsets, planes.normals @ toward[ray]
            ahead = np.flatnonzero((np.abs(heights) > self._tolerance) & (heights * rates < 0))
            places = probes[ray] - (heights[ahead] / rates[ahead])[:, None] * toward[ray]
            hidden[ray] = (planes.insets(places, ahead) >= -self._tolerance).any()
        return hidden


def shortest_shares(edge_lengths: Floats, tolerance: float) -> Floats:
    """For each edge, the share of it below which a piece does not count."""
    return np.minimum(SHORTEST_SHARE, SHORTEST_PIECE * tolerance / (edge_lengths + TINY))


def _joined(keys: Indices, shares: Floats, seen: Mask) -> tuple[Indices, Floats]:
    """Runs of seen pieces of one edge, as single stretches."""
    continues = seen[1:] & seen[:-1] & (keys[1:] == keys[:-1])
    first, last = seen & ~np.append(False, continues), seen & ~np.append(continues, False)
    return keys[first], np.stack([shares[first, 0], shares[last, 1]], axis=1)


def _check_depths(ahead: Floats, distances: Floats, camera: SceneCamera) -> None:
    if ahead.max() <= 0:
        raise MsdaError("the object is behind the camera")
    if ahead.min() <= TOLERANCE * ahead.max() or distances.min() <= 0:
        raise MsdaError("the object touches the camera or reaches behind it: move them apart")
    if ahead.min() < camera.clip[0] or ahead.max() > camera.clip[1]:
        raise MsdaError("the camera's clipping cuts the object: change its Clip Start or End")

"""Finds a mesh's true corners, creases and facets, so that a triangulated cube draws as a cube."""

import math
from dataclasses import dataclass, field
from typing import cast

from bmesh.types import BMEdge, BMesh, BMFace, BMVert
from mathutils import Vector
from mathutils.geometry import delaunay_2d_cdt

FLAT_ANGLE = math.radians(0.1)  # above the rounding in most mesh files, and far below any crease that shows
MAX_FLAT_ANGLE = math.radians(1)  # however coarse the rounding, a sharper crease is taken as meant
WARP_LEVER = 1 / 16  # of the perimeter: a square is warped if its halves meet at about FLAT_ANGLE
SAME_CORNER = 1e-6  # of a face's size, which is about all that single precision tells apart

Side = tuple[int, int]


@dataclass
class Topology:
    edges: list[Side]
    faces: list[list[int]] = field(default_factory=list)
    triangles: list[list[int]] = field(default_factory=list)
    facets: list[int] = field(default_factory=list)


def plain_topology(mesh: BMesh) -> Topology:
    """Every edge and face as it stands, with the triangles that Blender renders."""
    loops = mesh.calc_loop_triangles()
    return Topology(
        edges=[_ends(edge) for edge in mesh.edges],
        faces=[[vertex.index for vertex in face.verts] for face in mesh.faces],
        triangles=[[loop.vert.index for loop in triangle] for triangle in loops],
        facets=[triangle[0].face.index for triangle in loops],
    )


def merged_topology(mesh: BMesh, rounding: float = 0.0) -> Topology:
    """One face for each flat region (several where it has a hole), and only the creases as edges.

    A bend that moving each vertex by `rounding` would explain is no crease.
    """
    warped = {face for face in mesh.faces if not is_flat(face, rounding)}
    seams = {edge for edge in mesh.edges if _is_seam(edge, warped, rounding)}
    points = [vertex.co for vertex in mesh.verts]
    passed = _passed_vertices(mesh, seams, warped, rounding)

    def corner_after(start: int, end: int) -> Side:
        previous = start
        while end in passed:
            previous, end = end, sum(passed[end]) - previous
        return start, end

    creases = [_ends(edge) for edge in mesh.edges if edge not in seams]
    sides = {corner_after(a, b) for ends in creases for a, b in (ends, ends[::-1]) if a not in passed}
    merged = Topology(edges=[(a, b) for a, b in sides if a < b])
    rendered: dict[BMFace, list[list[int]]] = {face: [] for face in warped}
    for loops in mesh.calc_loop_triangles() if warped else ():
        if loops[0].face in warped:
            rendered[loops[0].face].append([loop.vert.index for loop in loops])

    for number, region in enumerate(_regions(mesh, seams)):
        outline = [
            corner_after(loop.vert.index, loop.link_loop_next.vert.index)
            for face in region
            for loop in face.loops
            if loop.edge not in seams and loop.vert.index not in passed
        ]
        triangles = rendered.get(region[0]) or _filled(outline, points, region[0].normal)
        if not triangles:  # the outline crosses itself, so the mesh's own faces are the best there is
            plain = plain_topology(mesh)
            plain.edges = creases
            return plain
        merged.faces += _polygons(outline, triangles)
        merged.triangles += triangles
        merged.facets += [number] * len(triangles)
    return merged


def is_flat(face: BMFace, rounding: float = 0.0) -> bool:
    if len(face.verts) == 3:
        return True
    normal, origin = face.normal, face.verts[0].co
    heights = [normal.dot(vertex.co - origin) for vertex in face.verts]
    lever = face.calc_perimeter() * WARP_LEVER
    return max(heights) - min(heights) <= _flat_angle(rounding, lever) * lever


def _flat_angle(rounding: float, *spans: float) -> float:
    """The largest bend that counts as none. Rounding tilts each span by moving both of its ends."""
    if not rounding or not all(spans):
        return FLAT_ANGLE
    return min(max(FLAT_ANGLE, sum(2 * rounding / span for span in spans)), MAX_FLAT_ANGLE)


def _width(face: BMFace) -> float:
    """About the height of a triangle over its longest side."""
    return 4 * face.calc_area() / (face.calc_perimeter() or 1)


def _ends(edge: BMEdge) -> Side:
    first, second = edge.verts
    return first.index, second.index


def _is_seam(edge: BMEdge, warped: set[BMFace], rounding: float) -> bool:
    if not edge.is_contiguous:
        return False
    first, second = edge.link_faces
    flat = _flat_angle(rounding, _width(first), _width(second)) if rounding else FLAT_ANGLE
    return (first.normal - second.normal).length < flat and first not in warped and second not in warped


def _passed_vertices(
    mesh: BMesh, seams: set[BMEdge], warped: set[BMFace], rounding: float
) -> dict[int, Side]:
    """The vertices that a crease runs straight through, each with its two neighbours."""
    passed = {}
    for vertex in mesh.verts:
        creases = [edge for edge in vertex.link_edges if edge not in seams]
        if len(creases) == 2 and warped.isdisjoint(vertex.link_faces):
            before, after = (_neighbour(edge, vertex) for edge in creases)
            turn = (vertex.co - before.co).normalized() - (after.co - vertex.co).normalized()
            if turn.length < _flat_angle(rounding, *(edge.calc_length() for edge in creases)):
                passed[vertex.index] = (before.index, after.index)
    return passed


def _neighbour(edge: BMEdge, vertex: BMVert) -> BMVert:
    first, second = edge.verts
    return second if first == vertex else first


def _regions(mesh: BMesh, seams: set[BMEdge]) -> list[list[BMFace]]:
    regions, seen = [], set()
    for start in mesh.faces:
        if start in seen:
            continue
        seen.add(start)
        region = [start]
        for face in region if seams else ():
            for edge in face.edges:
                if edge in seams:
                    region += [other for other in edge.link_faces if other not in seen]
                    seen.update(edge.link_faces)
        regions.append(region)
    return regions


def _filled(outline: list[Side], points: list[Vector], normal: Vector) -> list[list[int]]:
    """The Delaunay triangles to the left of the outline's sides, or none if these enclose nothing."""
    corners = list(dict.fromkeys(corner for side in outline for corner in side))
    if len(outline) == 3:
        return [corners]
    if len(corners) < 3:
        return []
    across = normal.orthogonal().normalized()
    up, origin = cast(Vector, normal.cross(across)), points[corners[0]]
    flat = [Vector((across.dot(points[i] - origin), up.dot(points[i] - origin))) for i in corners]
    local = {corner: i for i, corner in enumerate(corners)}
    tolerance = SAME_CORNER * max(point.length for point in flat)
    result = delaunay_2d_cdt(flat, [(local[a], local[b]) for a, b in outline], [], 0, tolerance)
    if any(len(sources) != 1 for sources in result[3]):
        return []
    ids = [corners[sources[0]] for sources in result[3]]
    apexes = _apexes([[ids[i] for i in triangle] for triangle in result[2]])
    triangles, walls, front = [], set(outline), list(outline)
    done: set[Side] = set()
    for a, b in front:
        if (a, b) in done:
            continue
        if (a, b) not in apexes:
            return []
        c = apexes[a, b]
        triangles.append([a, b, c])
        done.update(((a, b), (b, c), (c, a)))
        front += [(end, start) for start, end in ((b, c), (c, a)) if (start, end) not in walls]
    return triangles


def _apexes(triangles: list[list[int]]) -> dict[Side, int]:
    return {side: apex for a, b, c in triangles for side, apex in (((a, b), c), ((b, c), a), ((c, a), b))}


def _polygons(outline: list[Side], triangles: list[list[int]]) -> list[list[int]]:
    following = dict(outline)
    ring = [outline[0][0]]
    while len(ring) <= len(outline) and following.get(ring[-1], ring[0]) != ring[0]:
        ring.append(following[ring[-1]])
    if len(ring) == len(outline):
        return [ring]
    # A face cannot have a hole, so grow polygons from the triangles for as long as they stay simple.
    apexes, walls, polygons = _apexes(triangles), set(outline), []
    for triangle in triangles:
        if (triangle[0], triangle[1]) not in apexes:
            continue
        polygon, place = list(triangle), 0
        for side in _apexes([triangle]):
            del apexes[side]
        while place < len(polygon):
            a, b = polygon[place], polygon[(place + 1) % len(polygon)]
            apex = apexes.get((b, a))
            if apex is None or apex in polygon or (a, b) in walls:
                place += 1
                continue
            polygon.insert(place + 1, apex)
            for side in _apexes([[b, a, apex]]):
                del apexes[side]
        polygons.append(polygon)
    return polygons

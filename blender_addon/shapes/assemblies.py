"""Solids joined from boxes: stacks, Shepard-Metzler arms and furniture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from bmesh.types import BMesh

from msda_core.settings import setting

from ..meshes.conversion import merge_coplanar_faces, refill
from .operation import BaseShape, ShapeError, seed_setting

Bounds = tuple[float, float, float, float, float, float]  # from and to along x, then y, then z

LEVEL_DECIMALS = 6  # bounds that differ only by rounding are one level, and leave no sliver
# Joined boxes are laid out on a grid of whole numbers, so that sides line up or differ by a step that shows.
GRID_STEPS = 8  # to the unit, which makes the first box no larger than Blender's cube
FIRST_HALF_SIDES, BOX_LENGTHS = (4, 8), (4, 12)  # no box is a thin plate, or dwarfs the others
MIN_BOX_SIDE = MAX_OVERHANG = 3  # grid steps, so that a box is sturdy and rests mostly on the one beneath
CHAIN_TRIES = 100  # a chain that runs into itself this often has too many bends for its cubes


def unite(mesh: BMesh, boxes: Sequence[Bounds], mirrored: bool = False) -> None:
    """Replaces the mesh with the union of the boxes and, if `mirrored`, of their images in x = 0."""
    bounds = np.array(boxes, dtype=np.float64).reshape(-1, 3, 2)
    if mirrored:
        bounds = np.concatenate([bounds, bounds * [[-1], [1], [1]]])
    bounds = np.sort(bounds.round(LEVEL_DECIMALS), axis=2)
    levels = [np.unique(bounds[:, axis]) for axis in range(3)]
    filled = np.zeros([len(steps) + 1 for steps in levels], dtype=np.int8)  # with an empty layer all round
    cells = np.stack([np.searchsorted(levels[axis], bounds[:, axis]) + 1 for axis in range(3)], axis=1)
    for x, y, z in cells.tolist():
        filled[slice(*x), slice(*y), slice(*z)] = 1
    quads = []
    for axis in range(3):
        u, v = np.eye(3, dtype=np.int64)[[(axis + 1) % 3, (axis + 2) % 3]]
        change = np.diff(filled, axis=axis)
        ring = np.array([-u - v, -v, 0 * u, -u])
        quads += [np.argwhere(change < 0)[:, None] + ring, np.argwhere(change > 0)[:, None] + ring[::-1]]
    nodes = np.concatenate(quads).reshape(-1, 3)
    _, first, faces = np.unique(np.ravel_multi_index(nodes.T, filled.shape), True, True)
    points = np.stack([levels[axis][nodes[first, axis]] for axis in range(3)], axis=1)
    refill(mesh, points - (points.min(0) + points.max(0)) / 2, faces.reshape(-1, 4).tolist())
    merge_coplanar_faces(mesh)


@dataclass(frozen=True)
class JoinedBoxes(BaseShape):
    """Boxes that each stand on a face of an earlier one, after Li and Pizlo's polyhedra."""

    name = "joined_boxes"
    boxes: int = setting(3, "How many, not counting mirror images", 1, 12)
    symmetric: bool = setting(True, "Mirror them in x = 0")
    flush: float = setting(0.4, "The chance that a side lines up with the box beneath", 0, 1)
    seed: int = seed_setting()

    def edit(self, mesh: BMesh) -> None:
        random = Random(self.seed)
        width, depth, height = (random.randint(*FIRST_HALF_SIDES) for _ in range(3))
        boxes = [[[-width, width], [-depth, depth], [-height, height]]]
        for _ in range(self.boxes - 1):
            parent = random.choice(boxes[-2:])
            axis, sign = random.choice((0, 1, 1, 2, 2)), random.choice((-1, 1))
            box = [self._span(random, *span) for span in parent]
            if self.symmetric and parent[0][0] == -parent[0][1]:
                box[0] = [-max(map(abs, box[0])), max(map(abs, box[0]))]
            start = parent[axis][sign > 0]
            box[axis] = sorted([start, start + sign * random.randint(*BOX_LENGTHS)])
            boxes.append(box)
        unite(mesh, (np.array(boxes).reshape(-1, 6) / GRID_STEPS).tolist(), self.symmetric)

    def _span(self, random: Random, low: int, high: int) -> list[int]:
        reach = (high - low - MIN_BOX_SIDE) // 2
        steps = [step for step in range(-MAX_OVERHANG, reach + 1) if abs(step) > 1]
        inward = [0 if random.random() < self.flush else random.choice(steps) for _ in range(2)]
        return [low + inward[0], high - inward[1]]


@dataclass(frozen=True)
class Arms(BaseShape):
    """A chain of cubes with right-angled bends, after Shepard and Metzler."""

    name = "arms"
    cubes: int = setting(10, "Cubes in the chain", 3, 40)
    bends: int = setting(3, "Bends in the chain", 1, 12)
    seed: int = seed_setting()

    def edit(self, mesh: BMesh) -> None:
        random = Random(self.seed)
        # An inner arm of one step would lay its two neighbours against each other.
        steps = [1, *[2] * (self.bends - 1), 1]
        if sum(steps) >= self.cubes:
            raise ShapeError(f"{self.bends} bends need at least {sum(steps) + 1} cubes")
        for _ in range(self.cubes - 1 - sum(steps)):
            steps[random.randrange(len(steps))] += 1
        for _ in range(CHAIN_TRIES):
            axes = np.cumsum([2, *(random.choice((1, 2)) for _ in steps[1:])]) % 3
            moves = np.eye(3)[axes] * [[count * random.choice((-1, 1))] for count in steps]
            ends = moves.cumsum(0)
            low, high = np.minimum(ends - moves, ends), np.maximum(ends - moves, ends) + 1
            touching = ((low[:, None] <= high) & (low <= high[:, None])).all(2)
            if not np.triu(touching, 2).any():  # only neighbouring arms meet
                unite(mesh, (np.stack([low, high], axis=2).reshape(-1, 6) / 2).tolist())
                return
        raise ShapeError("the chain keeps running into itself")


@dataclass(frozen=True)
class _Frame:
    """Half the width, the depth, the height and the thickness of boards."""

    x: float
    y: float
    z: float
    board: float


# The numbers in these plans are the proportions of real furniture, with a seat about 1 wide.
def _legs(random: Random, frame: _Frame, inset: float) -> list[Bounds]:
    x, front, back, z, leg = frame.x - inset, inset, frame.y - inset, frame.z, frame.board
    style = random.choice(("posts", "posts", "posts", "rails", "panels", "pedestal"))
    if style == "panels":
        return [(x - leg, x, front, back, 0, z)]
    if style == "pedestal":
        middle = frame.y / 2
        return [(0, leg, middle - leg, middle + leg, 0, z), (0, x * 0.7, middle * 0.4, middle * 1.6, 0, leg)]
    posts = [(x - leg, x, front, front + leg, 0, z), (x - leg, x, back - leg, back, 0, z)]
    rail = random.choice((0, z * 0.3))
    return posts + [(x - leg, x, front, back, rail, rail + leg)] * (style == "rails")


def _table(random: Random) -> list[Bounds]:
    uniform = random.uniform
    frame = _Frame(uniform(0.7, 1.4), uniform(0.9, 1.6), uniform(0.7, 1.5), uniform(0.12, 0.26))
    inset = random.choice((0, uniform(0.08, 0.16)))
    boxes = [(0, frame.x, 0, frame.y, frame.z, frame.z + uniform(0.1, 0.25)), *_legs(random, frame, inset)]
    if random.random() < 0.25:
        boxes.append((0, frame.x - inset, inset, frame.y - inset, frame.z * 0.3, frame.z * 0.3 + frame.board))
    return boxes


def _chair(random: Random) -> list[Bounds]:
    uniform = random.uniform
    frame = _Frame(
        random.choice((uniform(0.5, 0.7),) * 3 + (uniform(1, 1.4),)),
        uniform(1, 1.3),
        uniform(0.6, 1.1),
        uniform(0.12, 0.24),
    )
    x, y, board = frame.x, frame.y, frame.board
    seat = frame.z + uniform(0.12, 0.28)
    top = seat + uniform(0.8, 1.4)
    boxes = [(0, x, 0, y, frame.z, seat), *_legs(random, frame, 0), (x - board, x, y - board, y, seat, top)]
    boxes.append((0, x, y - board, y, random.choice((seat, top - uniform(0.2, 0.5))), top))
    if random.random() < 0.3:
        arm = seat + uniform(0.35, 0.5)
        boxes.append((x - board, x, 0, y, random.choice((seat, arm - board)), arm))
        boxes.append((x - board, x, 0, board, seat, arm))
    return boxes


def _shelf(random: Random) -> list[Bounds]:
    uniform = random.uniform
    x, y, z, board = uniform(0.6, 1.2), uniform(0.5, 0.9), uniform(1.4, 2.6), uniform(0.1, 0.18)
    levels = np.linspace(random.choice((0, 0.25)), z - board, random.randint(2, 5)).tolist()
    boxes: list[Bounds] = [(x - board, x, 0, y, 0, z), *((0, x, 0, y, low, low + board) for low in levels)]
    if random.random() < 0.6:
        boxes.append((0, x, y - board, y, levels[0], z))
    if random.random() < 0.25:
        boxes.append((0, board / 2, 0, y, levels[0], z))
    return boxes


def _sofa(random: Random) -> list[Bounds]:
    uniform = random.uniform
    x, y, seat, pad = uniform(0.6, 1.5), uniform(1, 1.4), uniform(0.35, 0.6), uniform(0.2, 0.35)
    top, foot = seat + uniform(0.5, 0.9), random.choice((0, 0.15))
    arm = random.choice((top, seat + uniform(0.2, 0.35)))
    front = random.choice((0, -0.15))
    return [(0, x, front, y, foot, seat), (0, x, y - pad, y, foot, top), (x - pad, x, 0, y, 0, arm)]


def _bed(random: Random) -> list[Bounds]:
    uniform = random.uniform
    x, y, low, board = uniform(0.6, 1), uniform(2, 2.6), uniform(0.2, 0.4), uniform(0.12, 0.2)
    top, foot = low + uniform(0.2, 0.4), random.choice((0, x - board))
    end = random.choice((top, top + uniform(0.15, 0.3)))
    boxes: list[Bounds] = [(0, x, 0, y, low, top), (0, x, y - board, y, low, top + uniform(0.4, 0.8))]
    return [*boxes, (0, x, 0, board, low, end), (foot, x, 0, board, 0, low), (foot, x, y - board, y, 0, low)]


def _steps(random: Random) -> list[Bounds]:
    x, tread, rise = random.uniform(0.5, 1.1), random.uniform(0.35, 0.6), random.uniform(0.25, 0.5)
    count = random.randint(2, 5)
    return [(0, x, step * tread, count * tread, 0, (step + 1) * rise) for step in range(count)]


FURNITURE: dict[str, Callable[[Random], list[Bounds]]] = {
    "table": _table,
    "chair": _chair,
    "shelf": _shelf,
    "sofa": _sofa,
    "bed": _bed,
    "steps": _steps,
}


@dataclass(frozen=True)
class Furniture(BaseShape):
    """A piece of furniture made of boards and posts, in random proportions."""

    name = "furniture"
    kind: str = setting("chair", "Which piece", choices=tuple(FURNITURE))
    seed: int = seed_setting()

    def edit(self, mesh: BMesh) -> None:
        unite(mesh, FURNITURE[self.kind](Random(self.seed)), mirrored=True)

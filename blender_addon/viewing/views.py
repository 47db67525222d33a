"""The views of an object that a preset asks for, without the degenerate ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

import numpy as np

from msda_core.array_types import Floats
from msda_core.errors import MsdaError
from msda_core.geometry.graphs import part_labels
from msda_core.geometry.projected_solid import ProjectedSolid
from msda_core.geometry.rotations import Euler, euler_angles, random_rotation, rotation_matrix
from msda_core.geometry.scene_camera import SceneCamera
from msda_core.geometry.triangles import row_blocks
from msda_core.geometry.vectors import lengths, unit

from ..presets.schema import Views, check_names
from ..sets.stimulus import Stimulus
from ..shapes.operation import AXES
from .visibility import Occluder

REDRAWS = 300  # a view that passes one time in twenty is then missed for one object in millions
VIEWS_AT_ONCE = 32  # enough to share NumPy's overhead, and few enough to bound the memory


@dataclass(frozen=True, eq=False)
class Pose:
    """Where the object stands for one view. `rotation` is the same turn as Euler angles, if it is one."""

    name: str
    to_world: Floats
    rotation: Euler | None = None

    @classmethod
    def turned(cls, name: str, rotation: Euler) -> "Pose":
        return cls(name, rotation_matrix(rotation), rotation)


@dataclass(frozen=True)
class View:
    pose: Pose
    projected: ProjectedSolid


@lru_cache(maxsize=8)
def fixed_poses(views: Views) -> tuple[Pose, ...]:
    """The listed views and the steps, which are the same for every object."""
    poses = [Pose.turned(view.name, view.rotation) for view in views.list]
    for step in range(views.steps.count if views.steps else 0):
        assert views.steps
        angle = step * views.steps.degrees + 0.0
        x, y, z = (angle * (axis == views.steps.axis) for axis in AXES)
        matrix = rotation_matrix((x, y, z)) @ rotation_matrix(views.steps.start)
        poses.append(Pose(f"{views.steps.axis.upper()}{angle:g}", matrix, euler_angles(matrix)))
    check_names([pose.name for pose in poses] + [f"R{i}" for i in range(views.random)], "view", ".+-")
    return tuple(poses)


def random_count(views: Views) -> int:
    return views.random or int(not fixed_poses(views))


def views_of(stimulus: Stimulus, views: Views, camera: SceneCamera, poses: Sequence[Pose] = ()) -> list[View]:
    """A degenerate view is drawn again if it is random, and left out if not. Given `poses` all stay."""
    occluder = Occluder(stimulus.solid)
    shift = np.eye(4)
    shift[:3, 3] = 0 if poses else -stimulus.centre

    def look(chosen: Sequence[Pose]) -> list[View]:
        projections = []
        for start in range(0, len(chosen), VIEWS_AT_ONCE):
            to_world = np.array([pose.to_world for pose in chosen[start : start + VIEWS_AT_ONCE]]) @ shift
            projections += occluder.look(camera, to_world, views.see_through, stimulus.centre)
        return list(map(View, chosen, projections))

    def random_pose(number: int, draw: int) -> Pose:
        # A foil is drawn in its target's views, as far as they suit it.
        random = Random(f"view {stimulus.seed} {stimulus.foil_of or stimulus.id} {number} {draw}")
        return Pose.turned(f"R{number}", random_rotation(random))

    if poses:
        return look(poses)
    fixed = [view for view in look(fixed_poses(views)) if not degeneracy(view.projected, stimulus, views)]
    found: dict[int, View] = {}
    for draw in range(REDRAWS):
        missing = [number for number in range(random_count(views)) if number not in found]
        if not missing:
            break
        for number, view in zip(
            missing, look([random_pose(number, draw) for number in missing]), strict=True
        ):
            if not (fault := degeneracy(view.projected, stimulus, views)):
                found[number] = view
    if len(found) < random_count(views):
        raise MsdaError(
            f"{stimulus.id}: {REDRAWS} random views in a row were degenerate, the last for {fault}"
        )
    if not fixed and not found:
        raise MsdaError(f"{stimulus.id}: every one of its views is degenerate")
    return fixed + [found[number] for number in sorted(found)]


def degeneracy(projected: ProjectedSolid, stimulus: Stimulus, views: Views) -> str | None:
    """The setting that this view falls short of, if any."""
    if views.min_mirror_angle and stimulus.mirrors:
        to_object = np.linalg.inv(projected.object_to_view)[:3]
        eye = to_object @ (0, 0, projected.distance, 1) - stimulus.centre
        line = unit(eye if projected.camera.perspective else to_object[:, 2])
        nearest = min(abs(mirror.normal @ line) for mirror in stimulus.mirrors)
        if nearest < math.sin(math.radians(views.min_mirror_angle)):
            return "views.min_mirror_angle"
    if views.min_visible and projected.visible.mean() < views.min_visible:
        return "views.min_visible"
    if views.connected:
        parts = part_labels(len(projected.visible), stimulus.solid.edges[projected.whole])
        if len(np.unique(parts[projected.visible])) > 1:
            return "views.connected"
    if views.min_separation:
        seen, least = projected.image[projected.visible], views.min_separation * stimulus.solid.radius
        near = sum(
            (lengths(seen[block, None] - seen) < least).sum() for block in row_blocks(len(seen), len(seen))
        )
        if near > len(seen):
            return "views.min_separation"
    return None

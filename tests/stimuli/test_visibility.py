from dataclasses import replace
from random import Random

import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Vector

from blender_addon.meshes.conversion import refill, scratch_bmesh, solid_from_bmesh
from blender_addon.presets.files import load_preset
from blender_addon.presets.schema import CameraSettings, ImageSettings
from blender_addon.sets.building import build_stimulus
from blender_addon.shapes.prisms import CUBE_CORNERS, CUBE_FACES, Box
from blender_addon.shapes.recipes import build_solid
from blender_addon.viewing.cameras import preset_camera, read_camera, write_camera
from blender_addon.viewing.covering import covered
from blender_addon.viewing.visibility import Occluder
from msda_core.errors import MsdaError
from msda_core.geometry.projected_solid import drawing_of
from msda_core.geometry.rotations import euler_angles, random_rotation, rotation_matrix

PROJECTIONS = ["perspective", "orthographic"]
NO_TRIANGLES = np.empty((0, 3, 3))


def camera(projection="perspective", radius=3.5, **settings):
    return preset_camera(CameraSettings(projection, **settings), ImageSettings(), radius)


def look(solid, projection="perspective", rotation=(0, 0, 0), **options):
    return Occluder(solid).look(camera(projection), rotation_matrix(rotation)[None], **options)[0]


def solid_of(points, faces):
    with scratch_bmesh() as mesh:
        refill(mesh, np.array(points, dtype=float), faces)
        return solid_from_bmesh(mesh, merge_coplanar=False)


def brute_force(projected, points, others):
    """Solves every ray against every triangle. Returns who is hidden, and who is too near a rim to say."""
    a, b, c = np.concatenate([projected.points[projected.solid.triangles], others]).transpose(1, 0, 2)
    rays = (0, 0, projected.distance) - points if projected.camera.perspective else 0 * points + (0, 0, 10)
    systems = np.stack(np.broadcast_arrays(b - a, c - a, -rays[:, None]), axis=-1)
    usable = np.abs(np.linalg.det(systems)) > 1e-12
    systems[~usable] = np.eye(3)
    u, v, t = np.moveaxis(np.linalg.solve(systems, (points[:, None] - a)[..., None])[..., 0], -1, 0)
    inset = np.minimum(np.minimum(u, v), 1 - u - v)
    hidden = (usable & (inset > 5e-4) & (t > 1e-4)).any(1)
    return hidden, ~hidden & (usable & (inset > -5e-4) & (t > 1e-7)).any(1)


def assert_agrees(projected, others=NO_TRIANGLES):
    hidden, unsure = brute_force(projected, projected.points, others)
    assert (projected.visible != hidden)[~unsure].all()
    shares = np.linspace(0.013, 0.987, 15)
    ends = projected.points[projected.solid.edges]
    samples = ends[:, :1] + shares[:, None] * (ends[:, 1:] - ends[:, :1])
    hidden, unsure = (
        flags.reshape(-1, len(shares)) for flags in brute_force(projected, samples.reshape(-1, 3), others)
    )
    seen = np.zeros_like(hidden)
    for edge, (start, end) in zip(projected.stretch_edges, projected.stretch_shares, strict=True):
        seen[edge] |= (start <= shares) & (shares <= end)
    assert unsure.mean() < 0.1
    assert (seen != hidden)[~unsure].all()
    assert not hidden[projected.whole].any()


@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize(
    ("name", "index"),
    [("paper", i) for i in (1, 3, 4, 8, 10, 11)]
    + [(n, 1) for n in ("novel", "machined", "furniture", "creased")],
)
def test_concave_and_non_manifold_meshes_match_brute_force(name, index, projection):
    solid = build_stimulus(load_preset(name), 3, index).solid
    turns = np.array([rotation_matrix(random_rotation(Random(i))) for i in range(3)])
    for projected in Occluder(solid).look(camera(projection, distance=5), turns):
        assert_agrees(projected)


@given(st.integers(0, 10**6), st.sampled_from(PROJECTIONS))
def test_triangles_that_pierce_each_other_match_brute_force(seed, projection):
    points = np.random.default_rng(seed).uniform(-1, 1, (18, 3))
    assert_agrees(look(solid_of(points, np.arange(18).reshape(6, 3).tolist()), projection))


@given(st.integers(0, 10**6), st.sampled_from(PROJECTIONS))
def test_other_objects_hide_as_brute_force_says(seed, projection):
    random = np.random.default_rng(seed)
    others = random.uniform(-2, 2, (6, 1, 3)) + random.uniform(-1.5, 1.5, (6, 3, 3))
    solid = build_stimulus(load_preset("novel"), 0, 1).solid
    alone = look(solid, projection, random_rotation(Random(seed)))
    projected, to_view = covered(alone, others), look(solid, projection).object_to_view
    assert_agrees(projected, others @ to_view[:3, :3].T + to_view[:3, 3])
    ends = projected.points[projected.solid.edges[projected.stretch_edges]]
    points = ends[:, :1] + projected.stretch_shares[..., None] * (ends[:, 1:] - ends[:, :1])
    shrink = 1 - points[..., 2:] / projected.distance if projection == "perspective" else 1
    assert projected.stretches * shrink == pytest.approx(points[..., :2])


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_a_copy_in_the_same_place_hides_nothing(projection):
    for index in range(12):
        solid = build_stimulus(load_preset("novel"), 0, index).solid
        turn = rotation_matrix(random_rotation(Random(index)))
        (alone,) = Occluder(solid).look(camera(projection), turn[None])
        assert covered(alone, (solid.vertices @ turn[:3, :3].T)[solid.triangles].astype(np.float32)) is alone


@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize(("y", "vertices"), [(-12, 4), (-10.5, 4), (-9.5, 0)])
def test_a_wall_that_the_camera_clips_hides_nothing(projection, y, vertices):
    clipping = replace(camera(projection, distance=11), clip=(1, 100))
    (alone,) = Occluder(build_solid([Box()])).look(clipping, np.eye(4)[None])
    wall = np.array([[(-50, y, -50), (50, y, -50), (0, y, 50)]])
    assert covered(alone, wall).visible.sum() == vertices


def test_too_many_faces_in_front_are_refused(monkeypatch):
    monkeypatch.setattr("blender_addon.viewing.covering.MAX_PAIRS", 100)
    with pytest.raises(MsdaError, match="20 faces stand in the line of sight"):
        covered(look(build_solid([Box()])), np.zeros((20, 3, 3)))


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_a_thin_bar_hides_the_middle_of_an_edge_whose_ends_show(projection):
    bar = CUBE_CORNERS * (0.001, 0.1, 2) + (0.3, -2, 0)
    solid = solid_of([*CUBE_CORNERS, *bar], [*CUBE_FACES, *(np.array(CUBE_FACES) + 8).tolist()])
    drawing = drawing_of(look(solid, projection))
    ids = drawing.truth.vertex_ids
    assert {1, 5} <= set(ids)
    assert [1, 5] not in ids[drawing.edges].tolist()
    partial = drawing.partial_edges[drawing.truth.partial_edge_ids.tolist().index([1, 5])].to_json()
    assert ids[partial["ends"]].tolist() == [1, 5]
    (_, gap_start), (gap_end, _) = partial["segments"]
    assert 0.0019 < gap_end[0] - gap_start[0] < 0.012


@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize("rotation", [(0, 0, 0), (90, 0, 0), (90, 180, 270)])
def test_a_cube_seen_face_on_is_a_square(projection, rotation):
    drawing = drawing_of(look(build_solid([Box()]), projection, rotation))
    assert (len(drawing.vertices), len(drawing.edges), drawing.partial_edges) == (4, 4, [])
    assert drawing.true_z() == pytest.approx(1)


def test_see_through_draws_everything():
    drawing = drawing_of(look(build_solid([Box()]), rotation=(20, 30, 40), see_through=True))
    assert (len(drawing.vertices), len(drawing.edges)) == (8, 12)


@pytest.mark.parametrize("scale", [1e-5, 1e5])
def test_size_does_not_matter(scale):
    solid = build_stimulus(load_preset("furniture"), 0, 1).solid
    turn = rotation_matrix((25, 10, 40))[None]
    (expected,) = Occluder(solid).look(camera(), turn)
    far = camera(radius=3.5 * scale, distance=11 * scale)
    (projected,) = Occluder(solid.with_vertices(solid.vertices * scale)).look(far, turn)
    assert (projected.visible == expected.visible).all()
    assert projected.stretch_shares == pytest.approx(expected.stretch_shares)


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_truth_leads_back_to_the_mesh(projection):
    solid = build_stimulus(load_preset("novel"), 0, 0).solid
    placed = rotation_matrix((10, 50, 70)) @ np.diag([1, -0.5, 1.2, 1])
    placed[:3, 3] = 0.5, 1, -0.3
    (projected,) = Occluder(solid).look(camera(projection), placed[None])
    drawing = drawing_of(projected)
    truth = drawing.truth.to_json()
    matrix = np.array(truth["object_to_view"])
    assert drawing.points(truth["z"]) == pytest.approx(
        solid.vertices[truth["vertex_ids"]] @ matrix[:3, :3].T + matrix[:3, 3]
    )
    assert projected.distance == pytest.approx(12)
    assert_agrees(projected)


def test_the_frame_cuts_edges():
    narrow = replace(camera("orthographic"), window=(-2, 0.5, -2, 2))
    drawing = drawing_of(Occluder(build_solid([Box()])).look(narrow, np.eye(4)[None])[0])
    assert (len(drawing.vertices), len(drawing.edges)) == (2, 1)
    ends = [edge.segments[0, 1, 0] for edge in drawing.partial_edges]
    assert ends == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(("y", "message"), [(-20, "is behind the camera"), (-10.5, "touches the camera")])
def test_an_object_at_or_behind_the_camera_is_refused(y, message):
    placed = np.eye(4)
    placed[1, 3] = y
    with pytest.raises(MsdaError, match=message):
        Occluder(build_solid([Box()])).look(camera(), placed[None])


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
@pytest.mark.parametrize("fit", ["AUTO", "HORIZONTAL", "VERTICAL"])
@pytest.mark.parametrize(("width", "height", "pixel_aspect"), [(640, 360, 1), (300, 500, 1), (400, 500, 2)])
def test_pixels_match_blenders_projection(scene, kind, fit, width, height, pixel_aspect):
    lens, render = scene.camera.data, scene.render
    lens.type, lens.sensor_fit, lens.shift_x, lens.shift_y, lens.lens = kind, fit, 0.13, -0.07, 40
    render.resolution_x, render.resolution_y, render.pixel_aspect_x = width, height, pixel_aspect
    scene.camera.location, scene.camera.rotation_euler = (7, -6, 5), (1.1, 0.1, 0.8)
    scene.camera.scale = (2, 2, 2)
    scene.view_layers[0].update()
    solid = build_solid([Box(1, 2, 3)])

    def blenders():
        shares = np.array([world_to_camera_view(scene, scene.camera, Vector(p))[:2] for p in solid.vertices])
        return (shares * (1, -1) + (0, 1)) * (width, height)

    ours = read_camera(scene.camera, scene)
    (projected,) = Occluder(solid).look(ours, np.eye(4)[None])
    assert projected.pixels(projected.image) == pytest.approx(blenders(), abs=0.01)
    write_camera(scene.camera, ours)
    if pixel_aspect == 1:
        assert projected.pixels(projected.image) == pytest.approx(blenders(), abs=0.01)


@given(st.tuples(*[st.sampled_from([0, 18, 90, -90, 133.3, 180])] * 3))
def test_euler_angles_give_the_same_rotation_back(rotation):
    matrix = rotation_matrix(rotation)
    assert rotation_matrix(euler_angles(matrix)) == pytest.approx(matrix, abs=1e-8)


def test_random_rotations_are_uniform():
    random = Random(0)
    matrices = np.array([rotation_matrix(random_rotation(random))[:3, :3] for _ in range(4000)])
    assert np.abs(matrices.mean(0)).max() < 0.04
    assert (matrices**2).mean(0) == pytest.approx(1 / 3, abs=0.02)

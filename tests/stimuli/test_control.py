from dataclasses import replace
from itertools import combinations, islice
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blender_addon.meshes.conversion import refill, scratch_bmesh, solid_from_bmesh
from blender_addon.meshes.likeness import (
    DistinctShapes,
    asymmetry,
    shape_distance,
    signature,
    signature_distance,
)
from blender_addon.presets.files import load_preset
from blender_addon.sets.building import build_stimulus
from blender_addon.sets.planning import ObjectSet
from blender_addon.shapes.prisms import Box
from blender_addon.shapes.recipes import Step, build_solid
from msda_core import read_drawings
from msda_core.geometry.corners import sda
from msda_core.geometry.graphs import part_labels
from msda_core.geometry.rotations import random_rotation, rotation_matrix


def solid_in(record):
    with scratch_bmesh() as mesh:
        refill(mesh, np.array(record["vertices"]), record["faces"])
        return solid_from_bmesh(mesh)


@given(st.sampled_from(["novel", "regular", "machined", "shepard_metzler"]), st.integers(0, 1000))
def test_distance_ignores_place_size_and_rotation(name, seed):
    solid = build_stimulus(load_preset(name), seed, seed).solid
    turn = rotation_matrix(random_rotation(Random(seed)))[:3, :3]
    moved = solid.with_vertices(3 * solid.vertices @ turn.T + 5)
    assert shape_distance(solid, moved) < 0.008
    shapes = DistinctShapes(0.01, 1)
    shapes.add(signature(solid))
    assert not shapes.is_distinct(signature(moved))


@pytest.mark.parametrize("mirror_images", [False, True])
def test_a_mirror_image_is_distinct_unless_it_is_a_foil_already(mirror_images):
    solid = build_stimulus(load_preset("shepard_metzler"), 0, 0).solid
    shapes = DistinctShapes(0.02, 1, mirror_images)
    shapes.add(signature(solid))
    assert shapes.is_distinct(signature(solid.mirrored())) != mirror_images


def test_the_quick_bounds_never_overrule_the_distance():
    shapes = [signature(build_stimulus(load_preset("hulls"), 0, index).solid) for index in range(7)]
    for first, second in combinations(shapes, 2):
        for factor in (0.99, 1.01):
            known = DistinctShapes(factor * signature_distance(first, second), 1)
            known.add(first)
            assert known.is_distinct(second) == (factor < 1)


def test_distance_grows_with_a_change_and_tells_mirror_images_apart():
    distances = [shape_distance(build_solid([Box()]), build_solid([Box(z=z)])) for z in (2.2, 2.6, 4)]
    assert 0.01 < distances[0] < distances[1] < distances[2]
    assert asymmetry(build_stimulus(load_preset("shepard_metzler"), 0, 0).solid) > 0.03


def test_different_symmetric_objects_each_with_a_near_twin(export):
    options = "--count 6 --vertices 20 30 --min-distance 0.12 --foils 1 --foil-distance 0.04 --blocks 3"
    result = export(*options.split())
    targets, foils = result.objects[::2], result.objects[1::2]
    for first, second in combinations(map(solid_in, targets), 2):
        assert shape_distance(first, second) >= 0.119
    for target, foil in zip(targets, foils, strict=True):
        assert 20 <= len(target["vertices"]) == target["vertex_count"] <= 30
        assert (foil["foil_of"], foil["block"], foil["edges"]) == (
            target["id"],
            target["block"],
            target["edges"],
        )
        assert (len(foil["symmetry_planes"]), foil["fault"]) == (1, None)
        assert shape_distance(solid_in(target), solid_in(foil)) == pytest.approx(0.04, rel=0.03)
    by_block = [
        item["vertex_count"] for item in sorted(targets, key=lambda o: (o["block"], o["vertex_count"]))
    ]
    assert by_block == sorted(by_block)
    assert sorted(item["block"] for item in targets) == list("112233")


def test_selection_by_sda_and_compactness(export):
    for item in export("--count", 4, "--sda", 0.2, 0.45, "--compactness", 0.35, 0.5).objects:
        assert 0.2 <= sda(np.array(item["vertices"]), np.array(item["edges"])) == item["sda"] <= 0.45
        assert 0.35 <= item["compactness"] <= 0.5
    assert build_solid([Box()]).compactness == pytest.approx(np.pi / 6)


def test_only_asymmetric_objects_get_mirror_foils(export):
    objects = export("--preset", "asymmetry", "--count", 4).objects
    targets = [item for item in objects if not item["foil_of"]]
    mirrored = {item["foil_of"]: item for item in objects if item["foil_of"]}
    assert [item["id"] in mirrored for item in targets] == [False, True, True, True]
    assert [item["asymmetry"] for item in targets] == sorted(item["asymmetry"] for item in targets)
    image = mirrored[targets[-1]["id"]]
    assert np.array(image["vertices"]) == pytest.approx(np.array(targets[-1]["vertices"]) * (-1, 1, 1))
    assert image["fault"] is None


def test_an_object_depends_on_its_seed_and_not_on_the_count(export):
    few, more = export("--count", 3, out="few"), export("--count", 7, out="more")
    assert (few.objects, few.drawings) == (more.objects[:3], more.drawings[:12])
    assert export("--count", 1, "--seed", 1).objects[0]["vertices"] != few.objects[0]["vertices"]


def test_a_set_that_is_planned_part_way_gives_the_exported_objects(export):
    exported = export("--count", 6, "--min-distance", 0.17).objects
    novel = load_preset("novel")
    objects = ObjectSet(replace(novel, select=replace(novel.select, min_distance=0.17)))
    assert list(islice(objects.planning(), 6)) == [1, 2, 3, 4, 5, 6]
    assert [objects.stimuli(index)[0].to_json() for index in range(6)] == exported
    assert any(build_stimulus(novel, 0, index).to_json() != exported[index] for index in range(6))


def test_the_recorded_recipe_rebuilds_the_object(export):
    for item in export("--count", 4).objects:
        operations = [Step.from_table(step, "recipe").draw(Random())[0] for step in item["recipe"]]
        assert build_solid(operations).fitted(1.7).vertices.tolist() == item["vertices"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('recipe = [{op = "box"}]\nselect.vertices = [20, 30]', "vertices below 20"),
        ('recipe = [{op = "box"}, {op = "mirror", position = 5}]', "more than one piece"),
        ('recipe = [{op = "box"}]\nselect.min_distance = 0.05', "select.min_distance"),
        ('recipe = [{op = "hull"}]\nselect.min_distance = 0.5\ncount = 100000', "select.min_distance"),
        ('recipe = [{op = "flatten"}]', "no mesh to work on"),
        ('recipe = [{op = "box"}]\nviews.min_mirror_angle = 60', "views.min_mirror_angle"),
        ('recipe = [{op = "box"}]\ncamera.lens = 900', "out of the frame"),
    ],
)
def test_a_preset_that_cannot_succeed_names_the_check(export, preset_file, text, cause):
    result = export("--preset", preset_file(text), status=2)
    assert cause in result.messages
    assert result.manifest is None


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_random_views_avoid_the_mirror_plane_and_coinciding_vertices(export, projection):
    result = export("--count", 2, "--views", 40, "--projection", projection)
    assert len(result.drawings) == 80
    for drawing in result.drawings:
        assert drawing["camera"]["projection"] == projection
        assert abs(drawing["truth"]["object_to_view"][2][0]) >= np.sin(np.radians(10))
        gaps = [np.linalg.norm(a - b) for a, b in combinations(np.array(drawing["vertices"]), 2)]
        assert min(gaps) >= 0.02 * 1.7


def test_degenerate_steps_are_left_out_and_recorded(export, preset_file):
    text = 'recipe = [{op = "box", x = 1, y = 2, z = 3}]\ncount = 1\ncamera.elevation = 30\n'
    views = "[views]\nsteps = { count = 4, degrees = 30 }\nmin_mirror_angle = 5"
    result = export("--preset", preset_file(text + views))
    assert [(d["view"], d["rotation"]) for d in result.drawings] == [("Z30", [0, 0, 30]), ("Z60", [0, 0, 60])]
    assert result.objects[0]["rejected_views"] == ["Z0", "Z90"]


def test_connected_views_are_in_one_piece(export, preset_file):
    def part_counts(connected):
        text = f'recipe = [{{ op = "furniture" }}]\n[views]\nrandom = 6\nconnected = {connected}\n'
        result = export("--preset", preset_file(text), "--count", 4, out=connected)
        return {len(set(part_labels(len(d.vertices), d.edges))) for d in read_drawings(result.folder)}

    assert part_counts("true") == {1} != part_counts("false")

"""What people are shown: the perspective at the stated size, and the contrast of edges."""

import math

import numpy as np
import pytest
from PIL import Image

from blender_addon.export.job import Job
from blender_addon.export.running import Export
from blender_addon.presets.files import load_preset
from blender_addon.sets.building import build_stimulus
from msda_core.io.reading import read_drawings
from msda_core.settings import with_changes

PRISMS = ["--preset", "prisms", "--count", 1]


@pytest.mark.parametrize(
    "options", [[], ["--degrees", 10], ["--degrees", 0.5], ["--degrees", 40, "--size", "300x200"]]
)
def test_each_vertex_is_seen_at_its_true_visual_angle(export, options):
    result = export(*PRISMS, "--images", *options)
    images = result.manifest["images"]
    assert images["width_degrees"] == (options[1] if options else 10)
    eye_in_pixels = images["width"] / 2 / math.tan(math.radians(images["width_degrees"] / 2))
    for drawing in read_drawings(result.folder):
        on_screen = (drawing.images.pixels - (images["width"] / 2, images["height"] / 2)) * (1, -1)
        points = drawing.points(drawing.true_z())
        in_scene = points[:, :2] / (drawing.distance - points[:, 2:])
        assert on_screen == pytest.approx(in_scene * eye_in_pixels, abs=0.01)
        assert drawing.distance == pytest.approx(result.manifest["camera"]["distance"])
    assert "note" not in result.messages


@pytest.mark.parametrize("options", [[], ["--size", "100x400"], ["--projection", "orthographic"]])
def test_the_default_size_fits_a_laptop_at_80_cm(export, options):
    images = export(*PRISMS, "--images", *options).manifest["images"]
    assert 12 < 2 * 80 * math.tan(math.radians(images["height_degrees"] / 2)) < 16


def test_a_fixed_camera_stays_and_a_false_perspective_is_named(export, preset_file):
    lens = preset_file('recipe = [{op = "box"}]\ncount = 1\ncamera.lens = 50')
    for name, options in {"distance": [*PRISMS, "--distance", 11], "lens": ["--preset", lens]}.items():
        result = export(*options, "--images", "--degrees", 10, out=name)
        assert result.drawings[0]["camera"]["distance"] == pytest.approx(11)
        assert "perspective is not true" in result.messages
        assert "note" not in export(*options, "--images", out=f"{name}-own").messages
    paper = export("--preset", "paper", "--count", 1, "--images", "--degrees", 10)
    assert paper.drawings[0]["camera"]["distance"] == pytest.approx(11.264003)


def test_without_images_the_camera_is_where_the_weights_were_trained(export):
    assert export(*PRISMS, "--masks").drawings[0]["camera"]["distance"] == pytest.approx(11)


def greys(path):
    with Image.open(path) as image:
        return np.array(image).astype(int)


@pytest.mark.parametrize("preset", ["novel", "joined_boxes"])
def test_lighting_each_view_shows_the_edges_that_one_light_loses(export, preset):
    def faint_share(*options, out):
        drawings = export(
            "--preset", preset, "--count", 8, "--seed", 5, "--images", *options, out=out
        ).drawings
        return np.mean([min(drawing["edge_contrast"]) <= 3 for drawing in drawings])

    assert faint_share("--lighting", "fixed", out="fixed") > 0.2
    assert faint_share(out="default") < 0.05


def test_the_records_give_each_faces_grey_and_each_edges_contrast(export):
    result = export("--preset", "hulls", "--count", 3, "--images")
    lighting, objects = result.manifest["images"]["lighting"], {item["id"]: item for item in result.objects}
    (key, fill), errors = lighting["lights"], []
    for drawing in read_drawings(result.folder):
        item, to_view = objects[drawing.object], drawing.truth.object_to_view
        points = np.array(item["vertices"]) @ to_view[:3, :3].T + to_view[:3, 3]
        corners = points[item["triangles"]]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        light = key["strength"] * np.maximum(normals @ drawing.images.key_light, 0)
        light += fill["strength"] * np.maximum(normals @ fill["direction"], 0) + lighting["ambient"]
        seen = (normals * ((0, 0, drawing.distance) - corners[:, 0])).sum(1) > 0
        levels = 255 * (
            1.055 * np.where(seen, light, result.manifest["images"]["background"]) ** (1 / 2.4) - 0.055
        )
        ends = drawing.truth.vertex_ids[drawing.edges]
        for edge, contrast in zip(ends, drawing.images.edge_contrast, strict=True):
            if not drawing.images.light_falloff:
                errors.append(contrast - np.ptp(levels[np.isin(item["triangles"], edge).sum(1) == 2]))
    assert len(errors) > 100
    assert np.mean(np.abs(errors) <= 1) > 0.85  # beside a sliver, the next face is measured too


def test_drawn_edges_have_their_lines_contrast(export):
    for drawing in export(*PRISMS, "--images", "lines").drawings:
        assert min(drawing["edge_contrast"]) > 200


@pytest.mark.parametrize("style", ["shaded", "lines"])
def test_the_contact_sheet_shows_the_real_image(export, style):
    result = export("--count", 1, "--images", style)
    image, tile = (
        greys(result.folder / result.drawings[0]["image"]),
        greys(result.folder / "contact_sheet.png"),
    )
    values, areas = np.unique(tile[:180], return_counts=True)
    assert tile[0, 0] == image[0, 0]
    assert set(values[areas > 300]) <= set(np.flatnonzero(np.bincount(image.ravel()) > 300))
    assert tile[:180].std() > 20
    assert tile[180:].std() > 20


def test_one_object_is_seen_as_it_is_in_its_set(export, tmp_path):
    preset = with_changes(load_preset("cuboids"), {"count": 1}, "preset")
    job = Job(preset, tmp_path / "one", stimulus=build_stimulus(preset, 0, 0), images="shaded")
    list(Export(job).steps())
    in_set = export("--preset", "cuboids", "--count", 1, "--images")
    assert (job.out / "drawings.jsonl").read_text() == (in_set.folder / "drawings.jsonl").read_text()

from dataclasses import replace
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from PIL import Image
from scipy.ndimage import binary_erosion, binary_fill_holes, distance_transform_edt

from blender_addon.meshes.conversion import write_solid
from blender_addon.presets.files import load_preset
from blender_addon.presets.schema import CameraSettings, ImageSettings
from blender_addon.sets.building import build_stimulus
from blender_addon.shapes.prisms import Box
from blender_addon.shapes.recipes import build_solid
from blender_addon.viewing.cameras import preset_camera, write_camera
from blender_addon.viewing.visibility import Occluder
from msda_core.geometry.raster import line_coverage
from msda_core.geometry.rendering import depth_map, render, silhouette
from msda_core.geometry.rotations import rotation_matrix

PORTRAIT = ImageSettings(150, 220)
TURN = rotation_matrix((35, 15, 30))


def shifted_view(projection, solid=None):
    camera = preset_camera(CameraSettings(projection, 6, shift_x=0.1, shift_y=-0.15), PORTRAIT, 1.75)
    solid = solid or build_stimulus(load_preset("furniture"), 0, 1).solid
    return Occluder(solid).look(camera, TURN[None])[0]


def picture(path):
    with Image.open(path) as image:
        return np.array(image)


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_the_outline_is_the_one_that_cycles_renders(scene, tmp_path, projection):
    projected = shifted_view(projection)
    stimulus = bpy.data.objects.new("stimulus", bpy.data.meshes.new("stimulus"))
    write_solid(stimulus.data, projected.solid)
    stimulus.matrix_world = Matrix(TURN.tolist())
    scene.collection.objects.link(stimulus)
    write_camera(scene.camera, projected.camera)
    settings = scene.render
    settings.engine, settings.film_transparent, settings.filepath = "CYCLES", True, str(tmp_path / "a.png")
    settings.resolution_x, settings.resolution_y = PORTRAIT.width, PORTRAIT.height
    scene.cycles.samples, scene.cycles.filter_width, scene.cycles.use_denoising = 1, 0.01, False
    bpy.ops.render.render(write_still=True, scene=scene.name)
    expected = picture(tmp_path / "a.png")[..., 3] > 127
    assert expected.sum() > 1000
    assert (expected != (silhouette(projected) > 0)).sum() <= 8


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_depth_is_that_of_the_nearest_surface(projection):
    projected = shifted_view(projection, build_solid([Box()]))
    depths = depth_map(projected)
    assert (np.isfinite(depths) == (silhouette(projected) > 0)).all()
    row, column = np.nonzero(np.isfinite(depths))
    left, right, bottom, top = np.array(projected.camera.window) * (6 if projection == "perspective" else 1)
    x, y = left + (column + 0.5) / 150 * (right - left), top + (row + 0.5) / 220 * (bottom - top)
    z = depths[row, column]
    shrink = 1 - z / 6 if projection == "perspective" else 1
    on_cube = np.stack([x * shrink, y * shrink, z], 1) @ projected.object_to_view[:3, :3]
    assert np.abs(on_cube).max(1) == pytest.approx(1, abs=1e-5)
    assert z.max() == pytest.approx(projected.points[:, 2].max(), abs=0.05)
    assert z.mean() > 0.3


def test_a_cube_shows_three_even_shades_above_the_background():
    projected = shifted_view("perspective", build_solid([Box()]))
    shaded = render(projected, "shaded")
    values, areas = np.unique(shaded[binary_erosion(silhouette(projected), iterations=2)], return_counts=True)
    assert (areas > 200).sum() == 3
    assert values.min() > shaded[0, 0] + 30
    assert (render(projected, "edges") < shaded).sum() > 500


def test_a_picture_is_the_same_across_its_bands():
    projected = shifted_view("perspective")
    large = replace(projected, camera=replace(projected.camera, width=1350, height=1980))
    assert (silhouette(large)[4::9, 4::9] == silhouette(projected)).all()


@pytest.mark.parametrize("end", [(50, 10.3), (47.2, 44), (10.3, 50), (20, 1)])
def test_a_line_holds_its_area_of_ink(end):
    segment = np.array([[(10.3, 10.3), end]])
    length = np.linalg.norm(segment[0, 1] - segment[0, 0])
    assert line_coverage(segment, 2, 64, 64).sum() == pytest.approx(2 * length + np.pi, rel=0.04)


def test_line_images_and_their_records(export, preset_file):
    text = (
        'recipe = [{op = "furniture"}]\ncount = 2\nviews.random = 3\n[camera]\nshift_x = -0.1\nshift_y = 0.2'
    )
    options = ["--images", "lines", "--masks", "--depth", "--size", "200x300", "--degrees", 8]
    result = export("--preset", preset_file(text), *options)
    images = result.manifest["images"]
    assert (images["width"], images["height"], images["width_degrees"]) == (200, 300, 8)
    assert images["height_degrees"] == pytest.approx(11.98, abs=0.01)
    for drawing in result.drawings:
        lines, shape = picture(result.folder / drawing["image"]), picture(result.folder / drawing["mask"])
        assert lines.shape == shape.shape == np.load(result.folder / drawing["depth"]).shape == (300, 200)
        assert not (shape[[0, -1]].any() or shape[:, [0, -1]].any())
        x, y = np.array(drawing["pixels"]).astype(int).T
        assert lines[y, x].max() < 80
        assert distance_transform_edt(shape == 0)[y, x].max() <= 2
        strokes = ElementTree.parse(result.folder / drawing["svg"]).findall(".//{*}line")
        assert len(strokes) == len(drawing["edges"]) + sum(
            len(e["segments"]) for e in drawing["partial_edges"]
        )


def test_a_warped_objects_outline_is_closed(export):
    result = export("--preset", "paper", "--count", 4, "--images", "lines", "--masks")
    assert any("folds" in drawing for drawing in result.drawings)
    for drawing in result.drawings:
        inside = binary_fill_holes(picture(result.folder / drawing["image"]) < 200)
        assert inside[picture(result.folder / drawing["mask"]) > 0].all()


def test_the_contact_sheet_stops_growing(export):
    sheets = [export("--preset", "cuboids", "--count", n, out=str(n)).folder for n in (48, 60)]
    first, second = (picture(folder / "contact_sheet.png") for folder in sheets)
    assert first.std() > 20
    assert (first == second).all()

"""Instances are part of their object, and other objects hide it."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
from mathutils import Vector

from blender_addon.panel.actions import instances, recovering
from blender_addon.panel.actions.looking import look_at_mesh
from blender_addon.panel.actions.reading import shape_of


@pytest.fixture
def cube(addon):
    return bpy.data.objects["Cube"]


def add_nodes(item, source="GeometryNodeMeshCube", shift=(1, 2, 0), scale=(0.5, 0.6, -0.7), realize=False):
    """Geometry Nodes that add one instance to the mesh."""
    tree = bpy.data.node_groups.new("nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = [source, "GeometryNodeGeometryToInstance", "GeometryNodeTransform", "GeometryNodeJoinGeometry"]
    chain = [
        tree.nodes.new(kind)
        for kind in [*kinds, *["GeometryNodeRealizeInstances"] * realize, "NodeGroupOutput"]
    ]
    for before, after in pairwise(chain):
        tree.links.new(before.outputs[0], after.inputs[0])
    chain[2].inputs["Translation"].default_value, chain[2].inputs["Scale"].default_value = shift, scale
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], chain[3].inputs[0])
    item.modifiers.clear()
    item.modifiers.new("nodes", "NODES").node_group = tree
    bpy.context.view_layer.update()
    return chain[2]


def seen_points(drawing):
    points = np.column_stack([drawing["vertices"], drawing["truth"]["z"]])
    return points[np.argsort(points @ (1, 0.31, 0.17))]


def test_instances_are_exported_as_if_they_were_realized(addon, cube):
    cube.rotation_euler.z, cube.scale = 0.2, (0.9, 0.8, 1)
    add_nodes(cube, scale=(0.5, 0.6, 0.7), realize=True)
    realized = addon.export()
    (expected,) = realized.drawings
    add_nodes(cube)  # the same box, mirrored, which must not turn it inside out
    exported = addon.export()
    assert len(exported.objects[0]["vertices"]) == 16
    assert exported.objects[0]["compactness"] == pytest.approx(realized.objects[0]["compactness"])
    assert len(exported.drawings[0]["edges"]) == len(expected["edges"]) > 9
    np.testing.assert_allclose(seen_points(exported.drawings[0]), seen_points(expected), atol=1e-5)


def test_live_follows_an_instance(addon, cube):
    transform = add_nodes(cube)
    addon.settings.live = True
    before = addon.points(addon.comparisons[0])[:, 2].max()
    transform.inputs["Translation"].default_value = (0, 1, 1.7)
    bpy.context.view_layer.update()
    assert addon.points(addon.comparisons[0])[:, 2].max() > before + 0.3


@pytest.mark.parametrize(("shows_itself", "vertices"), [(True, 72), (False, 64)])
def test_a_child_that_is_instanced_on_vertices_is_exported(addon, cube, shows_itself, vertices):
    bpy.ops.mesh.primitive_cube_add(size=0.3)
    bpy.context.object.parent, cube.instance_type = cube, "VERTS"
    bpy.context.view_layer.objects.active, cube.show_instancer_for_viewport = cube, shows_itself
    assert len(addon.export().objects[0]["vertices"]) == vertices


def test_instances_that_cannot_be_read_are_refused(addon, cube, monkeypatch):
    add_nodes(cube, "GeometryNodePoints")
    with pytest.raises(RuntimeError, match="Cube also shows points"):
        bpy.ops.msda.export()
    add_nodes(cube)
    cube.hide_set(True)
    with pytest.raises(RuntimeError, match="does not list its instances: show it"):
        bpy.ops.msda.export()
    cube.hide_set(False)
    monkeypatch.setattr(instances, "MAX_DRAWN", 2)
    with pytest.raises(RuntimeError, match="over 2 objects and instances"):
        bpy.ops.msda.export()


def before_the_corner():
    """Between the default camera and the cube's nearest corner."""
    return Vector((1, -1, 1)).lerp(bpy.context.scene.camera.location, 0.2)


def add_screen(cube, kind="mesh"):
    place = before_the_corner()
    if kind == "curve":
        bpy.ops.curve.primitive_bezier_circle_add(radius=0.05, location=place)
        bpy.context.object.data.bevel_depth = 0.1
    elif kind == "nodes":
        bpy.ops.mesh.primitive_cube_add(location=(0, 0, -50))
        add_nodes(bpy.context.object, shift=place + Vector((0, 0, 50)), scale=(0.4,) * 3)
    else:
        bpy.ops.mesh.primitive_cube_add(size=0.4, location=place)
    screen = bpy.context.object
    if kind == "collection":
        collection = bpy.data.collections.new("parts")
        screen.users_collection[0].objects.unlink(screen)
        collection.objects.link(screen)
        bpy.ops.object.empty_add(location=(0, 0, 0))
        screen = bpy.context.object
        screen.instance_type, screen.instance_collection = "COLLECTION", collection
    screen.name, bpy.context.view_layer.objects.active = "Screen", cube
    bpy.context.view_layer.update()
    return screen


def seen(item):
    """Vertices and whole edges, as Mark Seen shows them."""
    bpy.context.view_layer.update()
    projected = look_at_mesh(bpy.context, item).projected
    return projected.visible.sum(), projected.whole.sum()


@pytest.mark.parametrize("kind", ["mesh", "curve", "nodes", "collection"])
def test_what_another_object_hides_is_not_seen_and_export_says_why_not(addon, cube, tmp_path, kind):
    add_screen(cube, kind)
    assert seen(cube) == (6, 6)
    bpy.ops.msda.recover()
    assert len(addon.comparisons[0].data.vertices) == 6
    with pytest.raises(RuntimeError, match="Part of Cube is hidden behind Screen"):
        bpy.ops.msda.export()
    assert not (tmp_path / "msda_export").exists()


@pytest.mark.parametrize(
    "clear",
    [
        lambda screen: screen.hide_set(True),
        lambda screen: setattr(screen, "hide_render", True),
        lambda screen: setattr(screen, "display_type", "WIRE"),
        lambda screen: setattr(screen, "location", -screen.location),
        lambda screen: setattr(screen, "location", 1.2 * bpy.context.scene.camera.location),
    ],
)
def test_an_object_that_is_out_of_the_way_hides_nothing(addon, cube, clear):
    screen = add_screen(cube)
    bpy.ops.msda.recover()
    clear(screen)
    assert seen(cube) == (7, 9)
    assert recovering.is_out_of_date(bpy.context, addon.comparisons[0])
    assert len(addon.export().drawings[0]["edges"]) == 9


def test_a_floor_hides_only_what_has_sunk_into_it(addon, cube):
    bpy.ops.mesh.primitive_plane_add(size=1000, location=(0, 0, -1))
    assert seen(cube) == (7, 9)
    bpy.context.object.location.z = -0.9
    assert seen(cube) == (4, 4)
    bpy.context.object.location.z = 2
    bpy.context.view_layer.objects.active = cube
    with pytest.raises(RuntimeError, match="Every vertex is hidden behind Plane"):
        bpy.ops.msda.recover()
    addon.settings.see_through = True
    assert seen(cube) == (8, 12)


def test_points_in_the_line_of_sight_are_refused(addon, cube):
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, -50))
    add_nodes(bpy.context.object, "GeometryNodePoints", before_the_corner() + Vector((0, 0, 50)), (1, 1, 1))
    bpy.context.view_layer.objects.active = cube
    with pytest.raises(RuntimeError, match=r"Cube\.001 shows points that may hide Cube"):
        bpy.ops.msda.export()


def test_an_imported_two_centimetre_cube_keeps_its_mirror_planes(addon, pytestconfig):
    bpy.ops.wm.obj_import(filepath=str(pytestconfig.rootpath / "tests/stimuli/cube_2cm.obj"))
    assert len(shape_of(bpy.context, bpy.context.object).stimulus.mirrors) == 9

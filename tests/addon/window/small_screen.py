"""In Blender's default layout on a small screen, Export stays in sight, however much the panel has to say."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import hand


def in_sight(name):
    yield from hand.picture(name)
    yield from hand.hover("msda.export()", hand.RIGHT)


def steps():
    yield from hand.open_tab()
    yield from hand.click("msda.generate()")
    yield from hand.click("msda.recover()")
    yield from in_sight("small-1-recovered")

    cube, scene = bpy.data.objects["Cube"], bpy.context.scene
    cube.name = "pilot_study_stimulus_with_a_very_long_name_version_12"
    scene.camera.location, scene.camera.rotation_euler = (0, 0, 10), (0, 0, 0)
    bpy.context.view_layer.objects.active = cube
    bpy.ops.msda.recover_all()
    cube.location.x, scene.msda.show_visibility = 3, True
    yield from in_sight("small-2-warnings")
    cube.hide_viewport = True
    yield from in_sight("small-3-long-name")


hand.play(steps())

"""The README's picture: every model, on the one of nine objects where the default model is at its median."""

import sys
from pathlib import Path

import bpy
from bl_ext.user_default.msda.panel.actions import recovering, stage

sys.path.insert(0, str(Path(__file__).parent))
import hand


def error_of(index):
    bpy.ops.msda.generate(index=index)
    (target,) = recovering.comparisons_of(bpy.context.scene, stage.subject(bpy.context)).values()
    return recovering.result_of(target).depth_error


def steps():
    yield from hand.open_tab()
    yield from hand.to_viewport()
    yield from hand.press("SPACE", ctrl=True)  # the viewport fills the window
    yield 1.0
    yield from hand.click("msda.generate()")
    yield from hand.click("msda.recover()")
    bpy.ops.msda.generate(index=sorted(range(9), key=error_of)[4])
    bpy.context.scene.msda.show_mirrors = True
    yield from hand.click("msda.recover_all()")
    yield from hand.click("side='SIDE'")
    yield from hand.picture("panel", hand.area())


hand.play(steps(), viewport_aa="16")

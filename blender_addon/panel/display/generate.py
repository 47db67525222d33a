"""The Generate panel, with the recipe and the edits under it."""

from contextlib import suppress
from typing import Any

from bpy.types import Menu, UIList

from msda_core.errors import MsdaError
from msda_core.settings import settings_of

from ...comparison.libraries import foreign_reason, is_local
from ...shapes.recipes import OPERATIONS
from ..actions.generating import PRESET_FILE, chosen_preset
from ..actions.reading import is_read, shape_of, vertex_count
from ..actions.recipe import why_frozen
from ..actions.stage import DRAWING, STIMULUS, role, subject
from ..fields import title
from ..operators.generate import EDITS
from ..wording import measures, sentence
from .base import QUICK_VERTICES, TEXT_ROW, Folded, Tab, large, paragraph, stepper, warning

LABEL_SHARE = 0.42  # of a row, which lines the measures up with the fields above them
RECIPE_ROWS = 6  # enough for most recipes without scrolling


class MSDA_PT_generate(Tab):
    bl_label = "Generate"

    def draw(self, context: Any) -> None:
        settings, form = context.scene.msda, self.form()
        if problem := foreign_reason(context.scene) or settings.problem:
            warning(form, context, problem)
        form.prop(settings, "preset")
        if settings.preset == PRESET_FILE:
            form.prop(settings, "preset_file")
        form.prop(settings, "seed")
        with suppress(MsdaError, OSError):  # Generate says what is wrong with the preset
            _draw_choice(form, settings)
        large(form).operator("msda.generate", icon="MESH_ICOSPHERE")
        if (item := subject(context)) and role(item) != DRAWING:
            _draw_measures(form.box().column(align=True), context, item)


def _draw_choice(layout: Any, settings: Any) -> None:
    def button(place: Any, icon: str, index: int) -> None:
        place.operator("msda.generate", text="", icon=icon).index = index

    preset = chosen_preset(settings)
    index = min(settings.index, preset.size - 1)
    middle = stepper(layout, button, index, (0, preset.size - 1))
    if preset.objects:
        middle.menu("MSDA_MT_objects", text=preset.object_id(index), translate=False)
    else:
        middle.use_property_split = False
        middle.prop(settings, "index", text=f"Object (0 to {preset.size - 1:,})")


def _draw_measures(layout: Any, context: Any, item: Any) -> None:
    paragraph(layout, context, item.name, "OBJECT_DATA")
    try:
        if (count := vertex_count(context, item)) > QUICK_VERTICES and not is_read(context, item):
            layout.operator("msda.measure", text=f"Measure {count:,} Vertices")
            return
        stimulus = shape_of(context, item).stimulus
    except MsdaError as error:
        warning(layout, context, str(error))
        return
    for name, value in measures(stimulus).items():
        row = layout.split(factor=LABEL_SHARE)
        row.scale_y = TEXT_ROW
        row.label(text=name)
        row.label(text=value)
    if stimulus.fault:
        warning(layout, context, f"Not valid: {stimulus.fault}")
    else:
        paragraph(layout, context, "A valid solid", "CHECKMARK")


class MSDA_MT_objects(Menu):
    bl_label = "Object"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        preset = chosen_preset(context.scene.msda)
        for index in range(preset.size):
            layout.operator("msda.generate", text=preset.object_id(index), translate=False).index = index


class MSDA_UL_steps(UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        layout.label(text=title(item.op), icon="MESH_CUBE" if OPERATIONS[item.op].is_base else "MODIFIER")
        layout.prop(item, "used", text="")


class MSDA_PT_recipe(Folded):
    bl_label = "Recipe"
    bl_parent_id = "MSDA_PT_generate"

    def draw(self, context: Any) -> None:
        item, form = subject(context), self.form()
        if role(item) != STIMULUS:
            paragraph(form, context, "A generated object's operations can be edited here.")
            return
        if reason := why_frozen(item):
            paragraph(form, context, f"{sentence(reason)}.", "INFO")
            if is_local(item):
                form.operator("msda.rebuild", icon="FILE_REFRESH")
            return
        state, row = item.msda, form.row()
        row.template_list("MSDA_UL_steps", "", state, "steps", state, "step", rows=RECIPE_ROWS)
        buttons = row.column(align=True)
        buttons.operator_menu_enum("msda.add_step", "op", text="", icon="ADD")
        buttons.operator("msda.remove_step", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("msda.move_step", text="", icon="TRIA_UP").by = -1
        buttons.operator("msda.move_step", text="", icon="TRIA_DOWN").by = 1
        if state.problem:
            warning(form, context, f"The mesh cannot follow: {state.problem}")
        if state.step < len(state.steps):
            step = state.steps[state.step]
            for name in settings_of(OPERATIONS[step.op]):
                form.prop(getattr(step, step.op), name)
        form.operator("msda.save_preset", text="Save as Preset…", icon="FILE_TICK")


class MSDA_PT_edit(Folded):
    bl_label = "Edit Any Mesh"
    bl_parent_id = "MSDA_PT_generate"

    def draw(self, context: Any) -> None:
        form = self.form()
        buttons = form.column(align=True)
        for name in EDITS:
            buttons.operator(name)
        paragraph(form, context, "The 3D cursor is the pivot.")
        form.operator("view3d.snap_cursor_to_active", text="Cursor to Object", icon="PIVOT_CURSOR")


CLASSES = (MSDA_MT_objects, MSDA_UL_steps, MSDA_PT_generate, MSDA_PT_recipe, MSDA_PT_edit)

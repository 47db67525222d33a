# mypy: disable-error-code="valid-type"
"""The buttons of the list of operations."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ...shapes.recipes import OPERATIONS
from ..actions import recipe
from ..actions.additions import is_hand_edited
from ..actions.paths import resolved
from ..actions.stage import subject
from ..fields import path_property, title
from .base import StimulusAction


class RecipeAction(StimulusAction):
    changes_subject = True

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return super().obstacle(context) or recipe.why_frozen(subject(context))


class MSDA_OT_add_step(RecipeAction):
    """Add an operation after the chosen one"""

    bl_idname = "msda.add_step"
    bl_label = "Add Operation"

    op: EnumProperty(
        name="Operation",
        items=[
            (name, title(name), (kind.__doc__ or "").splitlines()[0].rstrip("."), icon, number)
            for number, (name, kind) in enumerate(OPERATIONS.items())
            for icon in ["MESH_CUBE" if kind.is_base else "MODIFIER"]
        ],
        default="randomize",
    )

    def act(self, context: Any) -> None:
        recipe.add_step(context, subject(context), self.op)


class MSDA_OT_remove_step(RecipeAction):
    """Remove the chosen operation"""

    bl_idname = "msda.remove_step"
    bl_label = "Remove Operation"

    def act(self, context: Any) -> None:
        recipe.remove_step(context, subject(context))


class MSDA_OT_move_step(RecipeAction):
    """Move the chosen operation up or down the list"""

    bl_idname = "msda.move_step"
    bl_label = "Move Operation"

    by: IntProperty(default=1)

    def act(self, context: Any) -> None:
        recipe.move_step(context, subject(context), self.by)


class MSDA_OT_rebuild(StimulusAction):
    """Make the mesh again from its recipe, which discards its edits, shape keys, paint, UVs and weights"""

    bl_idname = "msda.rebuild"
    bl_label = "Rebuild from Recipe"
    changes_subject = True

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return super().obstacle(context) or (None if context.mode == "OBJECT" else "It needs Object Mode")

    def act(self, context: Any) -> None:
        recipe.rebuild(context, subject(context))


class MSDA_OT_save_preset(StimulusAction):
    """Save the recipe, with its views and camera, as a preset for this panel and for batch_export.py"""

    bl_idname = "msda.save_preset"
    bl_label = "Save as Preset"
    bl_options = set()  # noqa: RUF012

    filepath: path_property("File", "The preset to write")
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})
    vary: BoolProperty(
        name="Vary", description="Leave the seeds out, so that the preset gives many objects of this kind"
    )
    overwrite: BoolProperty(name="Replace", description="Replace a file of this name", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if reason := super().obstacle(context):
            return reason
        return "The mesh has edits that its recipe lacks" if is_hand_edited(subject(context)) else None

    def invoke(self, context: Any, event: Any) -> Any:
        self.filepath = self.filepath or "my_preset.toml"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Any) -> None:
        item, path = subject(context), resolved(self.filepath, "a file name")
        path = path if path.suffix.lower() == ".toml" else path.with_name(f"{path.name}.toml")
        if recipe.save(item, path, self.vary, self.overwrite).raw:
            self.report({"WARNING"}, f"Saved {path} as a raw preset, whose meshes are not checked or scaled")
        else:
            self.report({"INFO"}, f"Saved {path}")


CLASSES = (MSDA_OT_add_step, MSDA_OT_remove_step, MSDA_OT_move_step, MSDA_OT_rebuild, MSDA_OT_save_preset)

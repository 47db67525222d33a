# mypy: disable-error-code="valid-type"
"""Recovering a mesh or a drawing file."""

from typing import Any

from bpy.props import IntProperty, StringProperty

from msda_core.errors import MsdaError
from msda_core.options import MODELS

from ...comparison.objects import remove_with_marks
from ..actions import recovering
from ..actions.importing import import_drawing
from ..actions.paths import resolved
from ..actions.showing import keep_in_sight, look_from
from ..actions.stage import leftovers, subject
from ..fields import path_property
from ..wording import headline
from .base import Action, SubjectAction


class Recovering(SubjectAction):
    def recover(self, context: Any, choice: recovering.ModelSelection) -> None:
        item = subject(context)
        result = recovering.result_of(recovering.recover_subject(context, item, choice))
        assert result
        self.report({"INFO"}, f"{item.name} by {result.model}. {headline(result)}")

    def invoke(self, context: Any, event: Any) -> Any:
        outcome = self.execute(context)
        if "FINISHED" in outcome:
            keep_in_sight(context, subject(context))
        return outcome


class MSDA_OT_recover(Recovering):
    """Estimate the object's depth from its visible vertices and edges alone, and compare it with the truth"""

    bl_idname = "msda.recover"
    bl_label = "Recover"

    def act(self, context: Any) -> None:
        self.recover(context, recovering.chosen_model(context.scene.msda))


class MSDA_OT_recover_all(Recovering):
    """Recover with every model, and stand them side by side"""

    bl_idname = "msda.recover_all"
    bl_label = "Compare All Models"

    def act(self, context: Any) -> None:
        refusals = {}
        for name in MODELS:
            try:
                self.recover(context, recovering.ModelSelection(name))
            except MsdaError as error:
                refusals[name] = error
        for name, refusal in refusals.items():
            if len(refusals) == len(MODELS):
                raise refusal
            self.report({"WARNING"}, f"Left out {name}: {refusal}")
        context.scene.msda.placement = "BESIDE"


class MSDA_OT_remove_comparison(SubjectAction):
    """Remove this model's comparison"""

    bl_idname = "msda.remove_comparison"
    bl_label = "Remove Comparison"

    model: StringProperty()

    def act(self, context: Any) -> None:
        recovering.remove(context.scene, subject(context), self.model)


class MSDA_OT_remove_leftovers(Action):
    """Remove the comparisons and cameras of objects that you have deleted"""

    bl_idname = "msda.remove_leftovers"
    bl_label = "Remove Leftovers"

    def act(self, context: Any) -> None:
        for item in leftovers(context.scene):
            remove_with_marks(item)


class MSDA_OT_import_drawing(Action):
    """Read a drawing from a file, and recover it"""

    bl_idname = "msda.import_drawing"
    bl_label = "Import Drawing"

    filepath: path_property("File", "Drawings, or an export folder")
    filter_glob: StringProperty(default="*.json;*.jsonl;*.csv;*.tsv;*.txt;*.pickle", options={"HIDDEN"})
    number: IntProperty(
        name="Drawing", description="Which of the file's", default=1, min=1, options={"SKIP_SAVE"}
    )

    def invoke(self, context: Any, event: Any) -> Any:
        if self.properties.is_property_set("number"):  # the panel's arrows name both file and number
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Any) -> None:
        path, before = resolved(self.filepath, "a drawing file"), subject(context)
        item = import_drawing(context, path, self.number, recovering.chosen_model(context.scene.msda))
        if item != before:
            look_from(context, item, "SIDE")


CLASSES = (
    MSDA_OT_recover,
    MSDA_OT_recover_all,
    MSDA_OT_remove_comparison,
    MSDA_OT_remove_leftovers,
    MSDA_OT_import_drawing,
)

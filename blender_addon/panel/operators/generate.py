# mypy: disable-error-code="valid-type"
"""Generate, and the edits of one mesh."""

from typing import Any, ClassVar

from bpy.props import IntProperty

from msda_core.errors import MsdaError

from ...shapes.operation import Operation
from ...shapes.symmetry_edits import Mirror, Randomize, Symmetrize
from ..actions.editing import edit
from ..actions.generating import chosen_preset, generate
from ..actions.reading import shape_of
from ..actions.showing import show_generated
from ..actions.stage import DRAWING, role, subject
from ..fields import properties, read_settings, title
from ..wording import measures
from .base import Action, SubjectAction


class MSDA_OT_generate(Action):
    """Make the preset's object, in the MSDA collection. It replaces the last one, unless you changed that"""

    bl_idname = "msda.generate"
    bl_label = "Generate"

    index: IntProperty(
        name="Object", description="Its number in the set; unset, the panel's", min=0, options={"SKIP_SAVE"}
    )

    def act(self, context: Any) -> None:
        settings = context.scene.msda
        if self.properties.is_property_set("index"):
            if self.index >= (size := chosen_preset(settings).size):
                raise MsdaError(f"the preset's objects are 0 to {size - 1:,}")
            settings.index = self.index
        item, is_new = generate(context)
        if subject(context) != item:
            self.report({"INFO"}, f"Made {item.name}. Go back to Object Mode to work on it")
        elif self.options.is_invoke:
            show_generated(context, item, is_new)


class MSDA_OT_measure(SubjectAction):
    """Find this mesh's SDA, symmetry and validity. A small mesh is measured unasked"""

    bl_idname = "msda.measure"
    bl_label = "Measure"
    bl_options = set()  # noqa: RUF012

    def act(self, context: Any) -> None:
        found = measures(shape_of(context, subject(context)).stimulus)
        self.report({"INFO"}, ". ".join(f"{name}: {value}" for name, value in found.items()))


class Edit(SubjectAction):
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012
    changes_subject = True
    kind: ClassVar[type[Operation]]

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if role(subject(context)) == DRAWING:
            return "An imported drawing cannot be edited"
        if context.mode not in ("OBJECT", "EDIT_MESH"):
            return "It needs Object Mode or Edit Mode"
        return super().obstacle(context)

    def act(self, context: Any) -> None:
        edit(context, subject(context), read_settings(self, self.kind))


EDITS = {
    f"msda.{kind.name}": type(
        f"MSDA_OT_{kind.name}",
        (Edit,),
        {
            "bl_idname": f"msda.{kind.name}",
            "bl_label": title(kind.name),
            "bl_description": f"{kind.__doc__} The 3D cursor is the pivot, and the axes are the object's",
            "kind": kind,
            "__annotations__": properties(kind),
        },
    )
    for kind in (Randomize, Mirror, Symmetrize)
}
CLASSES = (MSDA_OT_generate, MSDA_OT_measure, *EDITS.values())

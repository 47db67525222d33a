"""What all our operators share."""

from typing import Any

from bpy.types import Operator

from msda_core.errors import MsdaError

from ...comparison.libraries import foreign_reason
from ..actions.stage import STIMULUS, role, subject
from ..wording import sentence


class Action(Operator):
    """Subclasses give `act`, and `obstacle` if they cannot always run."""

    bl_options = {"UNDO"}  # noqa: RUF012
    changes_subject = False

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None

    @classmethod
    def poll(cls, context: Any) -> bool:
        reason = foreign_reason(context.scene)
        if cls.changes_subject:
            reason = reason or foreign_reason(subject(context))
        if reason := reason or cls.obstacle(context):
            cls.poll_message_set(sentence(reason))
        return not reason

    def act(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        context.view_layer.update()
        try:
            self.act(context)
        except (MsdaError, OSError) as error:
            return self.refuse(error)
        context.scene.msda.problem = ""
        return {"FINISHED"}

    def refuse(self, error: Exception) -> Any:
        self.report({"ERROR"}, sentence(str(error)))
        return {"CANCELLED"}


class SubjectAction(Action):
    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if subject(context) else "Press Generate, or click on a mesh"


class StimulusAction(Action):
    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return (
            None if role(subject(context)) == STIMULUS else "Press Generate, or click on a generated object"
        )

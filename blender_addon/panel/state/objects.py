# mypy: disable-error-code="valid-type,func-returns-value"
"""What our objects carry as `Object.msda`, so that a file reopens whole and undo restores everything."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup

from ...shapes.recipes import OPERATIONS
from ..actions.recipe import on_step_change
from ..fields import properties

PARAMETER_GROUPS = {
    name: type(f"MSDA_{name}", (PropertyGroup,), {"__annotations__": properties(kind, on_step_change)})
    for name, kind in OPERATIONS.items()
}


class MSDA_step(PropertyGroup):
    """Its parameters are in the group that `op` names."""

    op: StringProperty()
    used: BoolProperty(
        name="Used", description="Untick to skip this operation", default=True, update=on_step_change
    )


MSDA_step.__annotations__.update(
    {name: PointerProperty(type=group) for name, group in PARAMETER_GROUPS.items()}
)


class MSDA_view(PropertyGroup):
    rotation: FloatVectorProperty()


class MSDA_object(PropertyGroup):
    format: IntProperty()
    role: StringProperty()
    problem: StringProperty()

    # A stimulus or a drawing. The name and fingerprint tell whether the user has changed it.
    camera: PointerProperty(type=Object)
    given_name: StringProperty()
    fingerprint: StringProperty()

    # A stimulus. `preset` and `details` are JSON.
    id: StringProperty()
    preset: StringProperty()
    seed: IntProperty()
    block: StringProperty()
    details: StringProperty()
    radius: FloatProperty()
    set_radius: FloatProperty()
    steps: CollectionProperty(type=MSDA_step)
    step: IntProperty(name="Operation", min=0)
    recipe_changed: BoolProperty()
    views: CollectionProperty(type=MSDA_view)
    view: IntProperty()

    # A drawing, as JSON, and where it came from.
    drawing: StringProperty()
    file: StringProperty()
    number: IntProperty()

    # The subject of a comparison or a camera.
    source: PointerProperty(type=Object)

    # A comparison. `choice` and `result` are JSON, and `key` names the look that it was recovered from.
    choice: StringProperty()
    result: StringProperty()
    key: StringProperty()
    overlaid: BoolProperty()
    width: FloatProperty()
    seconds: FloatProperty()


CLASSES = (*PARAMETER_GROUPS.values(), MSDA_step, MSDA_view, MSDA_object)

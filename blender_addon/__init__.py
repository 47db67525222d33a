"""Everything 3D: mesh operations, views and visibility, images, export, and the panel.

The panel loads only when Blender enables the add-on, so the batch script does not pay for it.
"""


def register() -> None:
    from .panel import registration

    registration.register()


def unregister() -> None:
    from .panel import registration

    registration.unregister()

"""The Export panel."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from msda_core.errors import MsdaError

from ..actions.paths import resolved
from ..operators.export import progress_text, running
from .base import Folded, Tab, large, paragraph


class MSDA_PT_export(Tab):
    bl_label = "Export"

    def draw(self, context: Any) -> None:
        settings, form = context.scene.msda, self.form()
        form.use_property_split = False
        if running:
            progress = running[0].progress
            large(form).progress(factor=progress.done / max(progress.total, 1), text=progress_text(progress))
            paragraph(form, context, "Esc stops it.")
            return
        row = large(form)
        row.prop(settings, "scope", text="")
        row.operator("msda.export", icon="EXPORT")
        if settings.scope == "SET":
            form.prop(settings, "count")
        form.prop(settings, "export_folder", text="")
        if settings.last_export:
            text = Path(settings.last_export).name
            button = form.operator("wm.path_open", text=text, icon="FILE_FOLDER", translate=False)
            button.filepath = settings.last_export


class MSDA_PT_files(Folded):
    bl_label = "More Files"
    bl_parent_id = "MSDA_PT_export"

    def draw(self, context: Any) -> None:
        settings, form = context.scene.msda, self.form()
        form.prop(settings, "images")
        form.use_property_split = False
        column = form.column(align=True)
        for name in ("export_recoveries", "masks", "depth", "paper_form"):
            column.prop(settings, name)
        form.row().prop(settings, "mesh_formats")
        with suppress(MsdaError):
            paragraph(form, context, f"Exports go to {resolved(settings.export_folder, 'a folder')}")


CLASSES = (MSDA_PT_export, MSDA_PT_files)

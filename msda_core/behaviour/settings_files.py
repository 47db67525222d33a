"""An experiment's task and settings as a TOML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import errors_at
from ..io.toml import read_toml, toml_text
from ..options import DEFAULT_TASK
from ..settings import as_table, parse_settings
from ..versions import SETTINGS_FORMAT, check_format
from .settings import ExperimentSettings
from .task import Task
from .tasks import task_named


def load_settings(path: Path | None, changes: Mapping[str, Any]) -> tuple[Task, ExperimentSettings]:
    """The defaults, then the file, then `changes`. Either may name the `task`."""
    table: dict[str, Any] = {}
    if path is not None:
        with errors_at(path):
            table = read_toml(path)
            check_format(table.pop("format", None), SETTINGS_FORMAT)
    table = {key: value for key, value in table.items() if key.lower() not in changes} | dict(changes)
    task = task_named(table.pop("task", DEFAULT_TASK))
    return task, parse_settings(task.settings_class, table, "settings")


def settings_toml(task: Task, settings: ExperimentSettings) -> str:
    return toml_text({"format": SETTINGS_FORMAT, "task": task.name, **as_table(settings)})

"""Starts the batch export, or says what it lacks. `batch` itself cannot be imported without Blender."""

import sys
from importlib import import_module
from pathlib import Path


def main(script: Path | None = None) -> int:
    try:
        import_module("bpy")
    except ModuleNotFoundError:
        advice = 'run it in Blender, or install this project with `pip install ".[blender]"`'
    except ImportError as error:
        advice = f"a system library is missing ({error})"
    else:
        from . import batch

        return batch.main(script=script)
    print(f"error: the export needs Blender's bpy module: {advice}", file=sys.stderr)
    return 2

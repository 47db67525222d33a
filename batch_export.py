"""Exports stimuli from a checkout. Run it with --help, in either of these ways:

blender --background --python batch_export.py -- --preset novel --out out/novel
python batch_export.py --preset novel --out out/novel
"""

import sys
import traceback
from pathlib import Path

if __name__ == "__main__":
    script = Path(__file__).resolve()
    sys.path.insert(0, str(script.parent))
    # An installed extension may have loaded its own copy, of another version.
    for name in [name for name in sys.modules if name.partition(".")[0] in ("msda_core", "stimuli_presets")]:
        del sys.modules[name]
    try:
        from blender_addon.command import main

        status = main(script=script)
    except Exception:  # Blender would exit with 0
        traceback.print_exc()
        status = 2
    sys.exit(status)

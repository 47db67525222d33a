"""Shows progress and the time left on standard error. A bare Blender has no tqdm."""

import sys
import time
from collections.abc import Iterable
from datetime import timedelta

from .stages import Progress

# In seconds. A terminal should look alive, a log should stay short, and a quick run should leave none.
REDRAW, LOG_INTERVAL, FIRST_LOG = 0.2, 5, 1


def run_steps(steps: Iterable[Progress], show: bool = True) -> None:
    """A terminal gets one line that is redrawn, and a log gets a new line now and then."""
    live = show and sys.stderr.isatty()
    first, began, due = None, 0.0, time.monotonic() + (REDRAW if live else FIRST_LOG)
    try:
        for step in filter(lambda _: show, steps):
            now = time.monotonic()
            if first is None or first.stage != step.stage:
                first, began = step, now
            elif now >= due and step.done > first.done:
                due = now + (REDRAW if live else LOG_INTERVAL)
                left = timedelta(
                    seconds=round((step.total - step.done) * (now - began) / (step.done - first.done))
                )
                line = f"{step.stage}: {int(step.done):,} of {step.total:,}, {left} left"
                print(
                    f"\r{line:<70}" if live else line, end="" if live else "\n", file=sys.stderr, flush=True
                )
    finally:
        if live:
            print(f"\r{'':<70}\r", end="", file=sys.stderr)

"""Shares an export's parts out among processes."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence

from msda_core.errors import MsdaError

from .running import Export, Progress

# Array libraries' own threads only get in each other's way when every core has a worker.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def write_in_parallel(export: Export, command: Sequence[str], jobs: int) -> Iterator[Progress]:
    """`command`, with `--worker I N PARENT` added, must call `work` on the same job."""
    missing = export.missing_parts()
    jobs = min(jobs, len(missing))
    workers = []
    try:
        for number in range(1, jobs):
            arguments = [*command, "--worker", str(number), str(jobs), str(os.getpid())]
            workers.append(
                subprocess.Popen(arguments, stdout=subprocess.DEVNULL, env=os.environ | ONE_THREAD)
            )
        # This process takes the first share, since it is already running.
        checked = 0.0
        for _ in export.write_parts([part for part in missing if part % jobs == 0]):
            if time.monotonic() - checked > 0.2:
                checked, progress = time.monotonic(), export.progress(export.missing_parts())
            yield progress
        while any(worker.poll() is None for worker in workers):
            yield export.progress(export.missing_parts())
            time.sleep(0.05)
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    if export.missing_parts():
        raise MsdaError("a worker stopped before its end: run the same command again to resume")


def work(export: Export, number: int, jobs: int, parent: int) -> None:
    export.load_plan()
    for _ in export.write_parts([part for part in export.missing_parts() if part % jobs == number]):
        if os.name == "posix" and os.getppid() != parent:  # the run was killed
            return

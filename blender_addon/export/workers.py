"""Shares an export's parts out among processes."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence

from msda_core.errors import MsdaError

from .running import Export
from .stages import Progress, Stage

# Array libraries' own threads only get in each other's way when every core has a worker.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def run_in_parallel(stage: Stage, command: Sequence[str], jobs: int) -> Iterator[Progress]:
    """`command`, with `--worker STAGE I N PARENT` added, must call `work` on the same job."""
    workers = []
    try:
        for number in range(1, jobs):
            if stage.missing(number, jobs):
                arguments = [*command, "--worker", stage.name, str(number), str(jobs), str(os.getpid())]
                workers.append(
                    subprocess.Popen(arguments, stdout=subprocess.DEVNULL, env=os.environ | ONE_THREAD)
                )
        # This process takes the first share, since it is already running.
        progress, checked = stage.progress(), time.monotonic()
        for _ in stage.run(stage.missing(0, jobs)):
            if time.monotonic() - checked > 0.5:
                progress, checked = stage.progress(), time.monotonic()
            yield progress
        while any(worker.poll() is None for worker in workers):
            yield stage.progress()
            time.sleep(0.05)
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    if stage.missing():
        raise MsdaError("a worker stopped before its end: run the same command again to resume")


def work(export: Export, stage_name: str, number: str, jobs: str, parent: str) -> None:
    stage = export.survey if stage_name == export.survey.name else export.records
    export.load_plan()
    for _ in stage.run(stage.missing(int(number), int(jobs))):
        if os.name == "posix" and os.getppid() != int(parent):  # the run was killed
            return

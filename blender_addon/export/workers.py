"""Shares an export's parts out among processes."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from msda_core.errors import MsdaError

from .locking import POLL, as_writer, writer_of
from .running import Export
from .stages import Progress, Stage

# Array libraries' own threads only get in each other's way when every core has a worker.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
RECOUNT = 0.5  # seconds between counts of the finished parts, since each asks the disk about them all


def run_in_parallel(stage: Stage, command: Sequence[str], jobs: int, folder: Path) -> Iterator[Progress]:
    """`command`, with `--worker STAGE I N PARENT WRITER` added, must call `work` on the same job."""
    workers = []
    try:
        for number in range(1, jobs):
            if stage.missing(number, jobs):
                share = stage.name, str(number), str(jobs), str(os.getpid()), writer_of(folder)
                arguments = [*command, "--worker", *share]
                workers.append(
                    subprocess.Popen(arguments, stdout=subprocess.DEVNULL, env=os.environ | ONE_THREAD)
                )
        # This process takes the first share, since it is already running.
        progress, checked = stage.progress(), time.monotonic()
        for _ in stage.run(stage.missing(0, jobs)):
            if time.monotonic() - checked > RECOUNT:
                progress, checked = stage.progress(), time.monotonic()
            yield progress
        while any(worker.poll() is None for worker in workers):
            yield stage.progress()
            time.sleep(POLL)
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    if stage.missing():
        raise MsdaError("a worker stopped before its end: run the same command again to resume")


def work(export: Export, stage_name: str, number: str, jobs: str, parent: str, writer: str) -> None:
    stage = export.survey if stage_name == export.survey.name else export.records
    export.load_plan()
    if writer_of(export.folder.path) != writer:  # the run was killed and resumed while this process started
        return
    # Windows tells no process that its parent was killed, so there it works on until another run takes over.
    for _ in as_writer(export.folder.path, writer, stage.run(stage.missing(int(number), int(jobs)))):
        if os.name == "posix" and os.getppid() != int(parent):
            return

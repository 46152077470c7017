"""Keeping a number of SLURM jobs in the queue, each with one worker.

A job that ends, at its walltime or by pre-emption, is replaced. Dask's adaptive scaling would do
that only for jobs whose worker had connected, and would wait for ever on one that cannot start.
"""

from __future__ import annotations

import contextlib
import itertools
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import dask.config
from dask_jobqueue.slurm import SLURMJob
from distributed import Client

from pipeline.errors import RESUME, RunError

if TYPE_CHECKING:
    from pipeline.execution.slurm import Slurm

_POLL = 5.0
_PATIENCE = 3
"""So many jobs in a row that end without a worker, or refusals of a replacement, stop the run."""
_TIMEOUT = 60


class Jobs:
    def __init__(self, settings: Slurm, client: Client, logs: Path) -> None:
        self._settings = settings
        self._client = client
        self._logs = logs
        self._jobs: dict[str, SLURMJob] = {}
        """Those that are queued or running, by their worker's name."""
        self._connected: set[str] = set()
        self._names = (f"gamesweep-{number}" for number in itertools.count())
        self._stillborn = self._refusals = 0
        self._polled = -_POLL

    def tend(self) -> None:
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        self._connected.update(worker["name"] for worker in workers.values())
        if time.monotonic() - self._polled >= _POLL:
            self._forget_ended()
            self._top_up()
            self._polled = time.monotonic()

    def cancel(self) -> None:
        if ids := [job.job_id for job in self._jobs.values() if job.job_id]:
            _slurm("scancel", *ids)

    def _forget_ended(self) -> None:
        listing = _slurm("squeue", "--me", "--noheader", "--format=%A") if self._jobs else None
        if listing is None:  # a busy controller is asked again later
            return
        alive = set(listing.split())
        for name in [name for name, job in self._jobs.items() if job.job_id not in alive]:
            del self._jobs[name]
            self._stillborn = 0 if name in self._connected else self._stillborn + 1
        if self._stillborn >= _PATIENCE and not self._connected & set(self._jobs):
            raise RunError(
                f"{self._stillborn} SLURM jobs in a row ended before their worker reached the "
                f"scheduler at {self._client.scheduler.address}. Their logs are in {self._logs}. "
                f"If the nodes cannot reach that address, set cluster.host.\n{RESUME}"
            )

    def _top_up(self) -> None:
        while len(self._jobs) < self._settings.jobs:
            name = next(self._names)
            job = self._jobs[name] = self._job(name)
            try:
                self._client.sync(job.start)
            except RuntimeError as error:
                del self._jobs[name]
                self._refusals += 1
                # Jobs that are in the queue can finish the run, whatever limit refused this one.
                if self._jobs or (self._connected and self._refusals < _PATIENCE):
                    return
                reason = str(error).rpartition("stderr:")[2].strip()
                raise RunError(f"SLURM refused the job. Check [cluster].\n{reason}") from None
            self._refusals = 0

    def _job(self, name: str) -> SLURMJob:
        settings = self._settings
        # A worker retires before its walltime, handing its results to the others, and not all
        # workers at once.
        margin = min(settings.walltime / 4, 300)
        arguments = [
            *dask.config.get("jobqueue.slurm.worker-extra-args"),
            f"--lifetime={settings.walltime - margin:.0f}s",
            f"--lifetime-stagger={margin / 3:.0f}s",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
        ]
        prologue = [
            # Most of a worker's memory is its running tasks', which pausing would not free.
            "export DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE=False",
            "export DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED=False",
            *dask.config.get("jobqueue.slurm.job-script-prologue"),
        ]

        async def create() -> SLURMJob:  # a job belongs to the event loop that it is made in
            return SLURMJob(
                scheduler=self._client.scheduler.address,
                name=name,
                job_name="gamesweep",
                queue=settings.queue,
                account=settings.account,
                walltime=str(-(-settings.walltime // 60)),
                cores=settings.cores,
                processes=1,
                memory=settings.memory,
                interface=settings.interface,
                python=dask.config.get("jobqueue.slurm.python") or shlex.quote(sys.executable),
                worker_extra_args=arguments,
                job_script_prologue=prologue,
            )

        job = self._client.sync(create)
        log = f"{str(self._logs).replace('%', '%%')}/%j.log"
        job.submit_command = shlex.join([job.submit_command, f"--output={log}"])
        return job


def _slurm(*command: str) -> str | None:
    """What a SLURM command prints, or None if it fails."""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=_TIMEOUT
        ).stdout
    return None

"""Keep a fixed number of SLURM jobs in the queue, each running one worker.

A job that ends, at its walltime or by pre-emption, is replaced. Dask's adaptive scaling would
replace only jobs whose worker had connected, and would wait for ever for a job that cannot start.

The jobs of a run share a unique name, by which they are listed and cancelled. Nothing depends on
the output of `sbatch`, to which a site may add banners. Each worker is named after its job's id.
"""

import os
import subprocess
import time
import uuid
import warnings
from pathlib import Path

from distributed import Client

from gamesweep.pipeline.errors import RESUME, RunError

_POLL = 5.0
_MOST_FAILURES = 3
"""The run stops after this many jobs in a row fail to start a worker, or are refused."""
_TIMEOUT = 60


class Jobs:
    def __init__(self, client: Client, script: str, count: int, logs: Path, grace: float) -> None:
        """Prepare to keep `count` SLURM jobs queued, each running `script` to start a worker.

        A job whose worker has been missing for `grace` seconds is cancelled as frozen.
        """
        self._client = client
        self._script = script
        self._count = count
        self._logs = logs
        self._grace = grace
        self._name = f"gamesweep-{uuid.uuid4().hex[:8]}"
        self._queued = 0
        """The number of jobs that are known to be pending or running."""
        self._seen: dict[str, float] = {}
        """When each job's worker was last seen, by job id, for workers that have connected."""
        self._ever_connected = False
        self._failed_starts = self._refusals = 0
        self._polled = time.monotonic() - _POLL

    def maintain(self) -> None:
        now = time.monotonic()
        for worker in self._client.scheduler_info(n_workers=-1)["workers"].values():
            self._seen[str(worker["name"])], self._ever_connected = now, True
        if now - self._polled >= _POLL:
            self._poll_queue()
            if frozen := [job for job, seen in self._seen.items() if now - seen > self._grace]:
                _slurm("scancel", "--me", f"--name={self._name}", *frozen)
            self._submit_missing_jobs()
            self._polled = time.monotonic()

    def cancel(self) -> None:
        if (reply := _slurm("scancel", "--me", f"--name={self._name}")).returncode:
            hint = f"End them with: scancel --name={self._name}"
            warnings.warn(
                f"Cannot cancel the SLURM jobs: {reply.stderr.strip()}. {hint}", stacklevel=1
            )

    def _poll_queue(self) -> None:
        # Without --all, jobs in hidden partitions are left out.
        listing = _slurm("squeue", "--me", "--all", f"--name={self._name}", "--format=%j %A %T")
        if listing.returncode:  # a busy controller is asked again later
            return
        lines = (line.split() for line in listing.stdout.splitlines())
        jobs = {words[1]: words[2] for words in lines if words[:1] == [self._name]}
        alive = {job for job, state in jobs.items() if state != "COMPLETING"}
        ended = max(self._queued - len(alive), 0)
        self._failed_starts = 0 if self._seen.keys() - alive else self._failed_starts + ended
        self._seen = {job: seen for job, seen in self._seen.items() if job in alive}
        self._queued = len(alive)
        if self._failed_starts >= _MOST_FAILURES and not self._seen:
            raise RunError(
                f"{self._failed_starts} SLURM jobs in a row ended before their worker reached the "
                f"scheduler at {self._client.scheduler.address}. Their logs are in {self._logs}. "
                f"If the nodes cannot reach that address, set cluster.host. If they cannot read "
                f"your home folder, set Dask's jobqueue.slurm.shared-temp-directory.\n{RESUME}"
            )

    def _submit_missing_jobs(self) -> None:
        log = f"{str(self._logs).replace('%', '%%')}/%j.log"
        while self._queued < self._count:
            command = "sbatch", f"--job-name={self._name}", f"--output={log}", f"--error={log}"
            if (reply := _slurm(*command, script=self._script)).returncode:
                self._refusals += 1
                # Jobs already in the queue can finish the run, even if a limit refused this one.
                if self._queued or (self._ever_connected and self._refusals < _MOST_FAILURES):
                    return
                raise RunError(f"SLURM refused the job. Check [cluster].\n{reply.stderr.strip()}")
            self._queued += 1
            self._refusals = 0


def _slurm(*command: str, script: str = "") -> subprocess.CompletedProcess[str]:
    """Run a SLURM command, ignoring environment variables that would filter it or make it wait."""
    personal = ("SQUEUE_", "SCANCEL_", "SBATCH_WAIT", "SBATCH_ARRAY_INX")
    env = {name: value for name, value in os.environ.items() if not name.startswith(personal)}
    try:
        return subprocess.run(
            command, input=script, env=env, capture_output=True, errors="replace", timeout=_TIMEOUT
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))

"""The `[cluster]` section: a scheduler in this process, and workers that run as SLURM jobs."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from gamesweep.pipeline.config.sections import Section, read_by
from gamesweep.pipeline.execution.cluster import Cluster, Size
from gamesweep.pipeline.execution.scheduler import has_tls_settings, own_scheduler
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.directory import Directory
from gamesweep.pipeline.store.folder import Folder
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_whole, quoted

_LEAST_MEMORY = 500 * 10**6
_WALLTIME = re.compile(r"(?:(\d{1,3})-)?(\d{1,4}):([0-5]\d):([0-5]\d)", re.ASCII)


def _name(value: object) -> str:
    """Validate a name for the job script, allowing nothing that a shell or SLURM interprets."""
    text = str(value).strip()
    if not isinstance(value, str | int) or not re.fullmatch(r"\w[\w.,@+-]*", text, re.ASCII):
        raise InputError(
            f"{quoted(value)} is not a valid name: use letters, digits and _ . , @ + - only"
        )
    return text


def _bytes(value: object) -> int:
    from dask.utils import parse_bytes

    text = str(value).strip()
    if not re.fullmatch(r"\d{1,9}(\.\d{1,9})? *[MGT](i?B)?", text, re.ASCII | re.IGNORECASE):
        raise InputError(f'{quoted(value)} is not an amount of memory: give one such as "16GB"')
    if parse_bytes(text) < _LEAST_MEMORY:
        raise InputError(f"{text} is too little for a worker: give at least 500MB")
    return parse_bytes(text)


def _seconds(value: object) -> int:
    match = _WALLTIME.fullmatch(str(value).strip())
    if not match:
        raise InputError(f'{quoted(value)} is not a walltime: give "HH:MM:SS" or "DAYS-HH:MM:SS"')
    days, hours, minutes, seconds = (int(group or 0) for group in match.groups())
    total = ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    if total < 60:
        raise InputError(
            f"{quoted(value)} is under SLURM's shortest walltime: give a minute or more"
        )
    return total


Name = Annotated[str | None, read_by(_name)]


class Slurm(Section):
    """A config's SLURM settings. Unset ones come from Dask's `jobqueue.slurm` config, or SLURM."""

    cores: Annotated[int, read_by(parse_whole, least=1, most=4096)]
    memory: Annotated[int, read_by(_bytes)]
    walltime: Annotated[int, read_by(_seconds)] = 3600
    jobs: Annotated[int, read_by(parse_whole, least=1, most=10_000)] = 1
    queue: Name = None
    account: Name = None
    host: Name = None
    """The host name or address at which the compute nodes reach this machine's scheduler."""
    interface: Name = None
    """The network interface that the workers listen on."""

    @property
    def size(self) -> Size:
        return Size(self.jobs, self.cores, self.memory)

    def check_tools(self) -> None:
        import importlib.util

        if not importlib.util.find_spec("dask_jobqueue"):
            raise InputError("[cluster] needs an extra: pip install 'gamesweep[slurm]'")
        if not shutil.which("sbatch"):
            raise InputError(
                "[cluster] starts SLURM jobs, but this machine has no sbatch. "
                "Run on a login node, or give --workers N to use this machine's own cores."
            )

    @contextlib.contextmanager
    def start(self, folder: Folder) -> Iterator[Cluster]:
        import dask.config
        from dask.utils import parse_timedelta

        from gamesweep.pipeline.execution.jobs import Jobs

        job_class = _job_class()  # The import also loads dask-jobqueue's configuration.
        usual = folder.root / layout.LOGS if isinstance(folder, Directory) else "slurm-logs"
        logs = Path(dask.config.get("jobqueue.slurm.log-directory", None) or usual).expanduser()
        logs.mkdir(parents=True, exist_ok=True)
        host = self.host or socket.gethostname()
        with _key_file() as key, own_scheduler(host, {}, key, n_workers=0) as (client, dashboard):
            script = client.sync(self._script, job_class, client.scheduler.address, key)
            grace = parse_timedelta(dask.config.get("jobqueue.slurm.death-timeout") or 60)
            jobs = Jobs(client, script, self.jobs, logs.resolve(), grace)
            try:
                yield Cluster(client, dashboard, maintain=jobs.maintain)
            finally:
                jobs.cancel()

    async def _script(self, job_class: Any, scheduler: str, key: Path | None) -> str:
        """Write the job script. This is a coroutine because dask-jobqueue needs an event loop."""
        import dask.config

        # Each worker retires shortly before its walltime and hands its results to the others. The
        # stagger keeps the workers from all retiring at once.
        margin = min(self.walltime / 4, 300)
        arguments = [
            *dask.config.get("jobqueue.slurm.worker-extra-args"),
            f"--lifetime={self.walltime - margin:.0f}s",
            f"--lifetime-stagger={margin / 3:.0f}s",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
        ]
        for flag in ("--tls-ca-file", "--tls-cert", "--tls-key") if key else ():
            arguments.append(f"{flag}={shlex.quote(str(key))}")
        prologue = [
            "export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True",
            "export DASK_DISTRIBUTED__WORKER__HTTP__ROUTES='[]'",
            # Running tasks hold most of a worker's memory, so pausing would not free it.
            "export DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE=False",
            "export DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED=False",
            *dask.config.get("jobqueue.slurm.job-script-prologue"),
        ]
        return job_class(
            scheduler=scheduler,
            name="$SLURM_JOB_ID",
            job_name="gamesweep",
            queue=self.queue,
            account=self.account,
            walltime=str(-(-self.walltime // 60)),
            cores=self.cores,
            processes=1,
            memory=self.memory,
            interface=self.interface,
            python=dask.config.get("jobqueue.slurm.python") or shlex.quote(sys.executable),
            worker_extra_args=arguments,
            job_script_prologue=prologue,
            # `Jobs` names the log files on sbatch's command line, where any path is safe.
            log_directory=os.curdir,
        ).job_script()


@contextlib.contextmanager
def _key_file() -> Iterator[Path | None]:
    """Make a key for one run, in a file that only its owner can read, unless Dask has its own.

    The nodes must see the file, so it lies in the home folder or in the folder that dask-jobqueue
    is told to use for such files.
    """
    import dask.config
    from distributed import Security

    if has_tls_settings():
        yield None
        return
    shared = dask.config.get("jobqueue.slurm.shared-temp-directory", None)
    # The user's cache folder is often moved to a disk that only one node has.
    home = Path(shared or "~/.gamesweep").expanduser().resolve()
    home.mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="keys-", dir=home) as private:
        made, file = Security.temporary(), Path(private, "run.pem")
        file.touch(0o600)
        file.write_text(made.tls_worker_key + made.tls_worker_cert)
        yield file


def _job_class() -> Any:
    """Import dask-jobqueue without letting it install its handler for Ctrl-C.

    That handler exits with code 0, as if the run had finished, and installing it fails outside the
    main thread.
    """
    from unittest import mock

    with mock.patch("signal.signal"):
        from dask_jobqueue.slurm import SLURMJob
    return SLURMJob

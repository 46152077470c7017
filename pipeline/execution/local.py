"""The default cluster: a scheduler and one worker inside this process.

The kernels release the GIL, so the worker's threads use every core and share layers without copies.
There is no other process to start, or to leave behind.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gamesweep.pipeline.execution.cluster import Cluster, ClusterSpec, Size
from gamesweep.pipeline.execution.scheduler import LOOPBACK, own_scheduler
from gamesweep.solvers.errors import InputError

if TYPE_CHECKING:
    from gamesweep.pipeline.store.folder import Folder

MOST_CORES = 4096


@dataclass(frozen=True)
class ThisMachine(ClusterSpec):
    cores: int

    @classmethod
    def with_cores(cls, cores: int | None) -> ThisMachine:
        if cores is None:
            from dask.system import CPU_COUNT

            return cls(CPU_COUNT)
        if type(cores) is not int or not 1 <= cores <= MOST_CORES:
            raise InputError(f"--workers counts cores, from 1 to {MOST_CORES}, not {cores!r}.")
        return cls(cores)

    @property
    def size(self) -> Size:
        from distributed.system import MEMORY_LIMIT

        return Size(workers=1, threads=self.cores, memory=MEMORY_LIMIT)

    @contextlib.contextmanager
    def start(self, folder: Folder) -> Iterator[Cluster]:
        # Set no memory limit, so that the worker never spills or pauses. The dispatcher already
        # bounds the memory held, large games keep their layers on disk, and a single worker that
        # paused would never resume.
        options = {"n_workers": 1, "threads_per_worker": self.cores, "memory_limit": 0}
        # The long timeout stops a sleeping laptop from counting as a dead worker.
        with own_scheduler(LOOPBACK, {"worker_ttl": "1000 days"}, None, **options) as started:
            yield Cluster(*started, in_process=True)

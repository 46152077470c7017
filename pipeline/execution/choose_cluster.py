"""Choose the cluster on which a run executes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gamesweep.pipeline.execution.cluster import ClusterSpec
from gamesweep.pipeline.execution.external import GivenClient, Scheduler
from gamesweep.pipeline.execution.local import ThisMachine
from gamesweep.pipeline.execution.slurm import Slurm
from gamesweep.solvers.errors import InputError

if TYPE_CHECKING:
    from distributed import Client


def choose_cluster(
    client: Client | None,
    workers: int | None,
    scheduler: str | os.PathLike[str] | None,
    section: Mapping[str, Any] | None,
) -> ClusterSpec:
    """Return the caller's cluster, else the config's `[cluster]`, else this machine."""
    given = {"client": client, "--scheduler": scheduler, "--workers": workers}
    if len(named := [name for name, value in given.items() if value is not None]) > 1:
        raise InputError(f"{' and '.join(named)} each say where to run. Give only one of them.")
    slurm = None if section is None else Slurm.read("cluster", section)
    if client is not None:
        if not hasattr(client, "submit"):
            raise InputError("client takes a distributed.Client. Give an address as scheduler=.")
        return GivenClient(client)
    if scheduler is not None:
        return Scheduler.parse(os.fspath(scheduler))
    return slurm if slurm and workers is None else ThisMachine.with_cores(workers)

"""Where a sweep runs. A venue is checked at once, and started only if there is work for it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from solvers.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

    from pipeline.store.folder import Folder


@dataclass(frozen=True)
class Size:
    """As far as it is known before the start."""

    workers: int | None = None
    threads: int | None = None
    """Of each worker."""
    memory: int | None = None
    """Bytes, of each worker."""


@dataclass(frozen=True)
class Cluster:
    client: Client
    dashboard: str
    in_process: bool = False
    """Its worker is this very process, and needs no checking."""
    tend: Callable[[], None] = lambda: None
    """Called about once a second. It raises `RunError` if the cluster is beyond help."""


class Venue(Protocol):
    @property
    def size(self) -> Size:
        return Size()

    def check_tools(self) -> None:
        """Raise `InputError` if this machine lacks what `start` needs. A dry run does not ask."""
        return

    def start(self, folder: Folder) -> AbstractContextManager[Cluster]:
        """Whatever this starts, it also ends."""


def choose_venue(
    client: Client | None,
    workers: int | None,
    scheduler: str | os.PathLike[str] | None,
    section: Mapping[str, Any] | None,
) -> Venue:
    """What the caller names goes before the config's `[cluster]`, which is checked all the same."""
    from pipeline.execution.external import GivenClient, Scheduler
    from pipeline.execution.local import ThisMachine

    given = {"client": client, "--scheduler": scheduler, "--workers": workers}
    if len(named := [name for name, value in given.items() if value is not None]) > 1:
        raise InputError(f"{' and '.join(named)} each say where to run. Give only one of them.")
    slurm = None
    if section is not None:
        from pipeline.execution.slurm import Slurm

        slurm = Slurm.read("cluster", section)
    if client is not None:
        if not hasattr(client, "submit"):
            raise InputError("client takes a distributed.Client. Give an address as scheduler=.")
        return GivenClient(client)
    if scheduler is not None:
        return Scheduler.parse(os.fspath(scheduler))
    return slurm if slurm and workers is None else ThisMachine.with_cores(workers)

"""The interface to a cluster, which is validated early but started only if there is work."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from distributed import Client

    from gamesweep.pipeline.store.folder import Folder


@dataclass(frozen=True)
class Size:
    """A cluster's size, as far as it is known before the cluster starts."""

    workers: int | None = None
    threads: int | None = None
    """The number of threads in each worker."""
    memory: int | None = None
    """The bytes of memory that each worker has."""


@dataclass(frozen=True)
class Cluster:
    client: Client
    dashboard: str
    in_process: bool = False
    """Whether the only Dask worker runs in this process, and so has the same code as the client."""
    maintain: Callable[[], None] = lambda: None
    """A callback that replaces lost workers, run about once a second. It may raise `RunError`."""


class ClusterSpec(Protocol):
    """A cluster that is not yet started or connected to."""

    @property
    def size(self) -> Size:
        return Size()

    def check_tools(self) -> None:
        """Raise `InputError` if a program or package needed to start the cluster is missing.

        Dry runs skip this check.
        """
        return

    def start(self, folder: Folder) -> AbstractContextManager[Cluster]:
        """Start or connect to the cluster. On exit, stop whatever was started."""

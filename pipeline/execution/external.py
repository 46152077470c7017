"""Connect to clusters that are already running. They are left running afterwards."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.execution.cluster import Cluster, ClusterSpec
from gamesweep.solvers.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

    from gamesweep.pipeline.store.folder import Folder

_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[\da-fA-F:]+\]):(?P<port>\d{1,5})", re.ASCII)


@dataclass(frozen=True)
class GivenClient(ClusterSpec):
    client: Client

    @contextlib.contextmanager
    def start(self, folder: Folder) -> Iterator[Cluster]:
        yield Cluster(self.client, self.client.dashboard_link or "none")


@dataclass(frozen=True)
class Scheduler(ClusterSpec):
    """A Dask scheduler that is already running. TLS files and timeouts come from Dask's config."""

    address: str

    @classmethod
    def parse(cls, text: str) -> Scheduler:
        path = os.path.expanduser(text)
        address = _address_in(path) if os.path.isfile(path) else text.strip()
        match = _ADDRESS.fullmatch(address)
        if not match or not 0 < int(match["port"]) < 1 << 16:
            # Quote the text only if it cannot hold a password.
            shown = "" if "@" in text else f" {text!r}"
            raise InputError(
                f"--scheduler{shown} is neither an address such as tcp://HOST:8786 "
                "nor a scheduler file that exists."
            )
        return cls(address)

    @contextlib.contextmanager
    def start(self, folder: Folder) -> Iterator[Cluster]:
        from distributed import Client

        try:
            client = Client(self.address, set_as_default=False)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            raise RunError(
                f"Cannot reach the scheduler at {self.address}: {error}\n"
                "Check that it is running, and Dask's TLS settings if it uses them."
            ) from error
        try:
            yield Cluster(client, client.dashboard_link or "none")
        finally:
            with contextlib.suppress(OSError):  # the scheduler may be gone
                client.close(timeout=2)


def _address_in(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return str(json.load(file)["address"])
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is not a scheduler file. Give one from `dask scheduler --scheduler-file`."
        ) from None

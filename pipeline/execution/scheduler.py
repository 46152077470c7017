"""A scheduler inside this process, for the local cluster and for SLURM's workers."""

from __future__ import annotations

import contextlib
import logging
import socket
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from gamesweep.pipeline.errors import RunError

if TYPE_CHECKING:
    from distributed import Client, LocalCluster, Scheduler

LOOPBACK = "127.0.0.1"
_DASHBOARD_PORT = 8787
_LOG = logging.getLogger(__name__)


@contextlib.contextmanager
def own_scheduler(
    host: str, scheduler_options: Mapping[str, Any], **options: Any
) -> Iterator[tuple[Client, str]]:
    """Start a scheduler in this process, and yield a client and the dashboard's address."""
    import dask.config
    from distributed import Client, LocalCluster

    encrypted = dask.config.get("distributed.comm.require-encryption")
    if encrypted and options["n_workers"] and not dask.config.get("distributed.comm.tls.ca-file"):
        options["security"] = True  # Both ends are in this process, so temporary keys will do.
    with contextlib.ExitStack() as stack:
        # Sampling stacks a hundred times a second takes the GIL from the tasks.
        stack.enter_context(dask.config.set({"distributed.worker.profile.enabled": False}))
        try:
            cluster = LocalCluster(
                host=host,
                protocol="tls://" if encrypted else "tcp://",
                processes=False,
                dashboard_address=f"{LOOPBACK}:{_dashboard_port()}",
                scheduler_kwargs={"dashboard": False, **scheduler_options},
                silence_logs=logging.CRITICAL,
                **options,
            )
            client = stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))
        except (ImportError, OSError, RuntimeError, TypeError) as error:
            hints = ["Check the files that Dask's TLS settings name."] if encrypted else []
            if not options["n_workers"]:
                hints.append("Set cluster.host to this machine's address on the nodes' network.")
            raise RunError(
                f"Cannot start a scheduler on {host}: {error}\n{' '.join(hints)}"
            ) from error
        for shortcut in (load_dashboard_on_demand, send_without_delay):
            try:
                shortcut(client, cluster)
            except (AttributeError, ImportError, TypeError):
                _LOG.info(
                    "Skipping %s, which this Dask does not support",
                    shortcut.__name__,
                    exc_info=True,
                )
        for worker in cluster.workers.values():
            # Do not wait for running tasks. They cannot publish once the lease is released.
            stack.callback(cluster.sync, worker.close, executor_wait=False)
        yield client, f"http://{LOOPBACK}:{client.scheduler_info()['services']['dashboard']}/status"


def _dashboard_port() -> int:
    """Return Dask's default port if it is free, and otherwise 0, which means any port."""
    with socket.socket() as probe, contextlib.suppress(OSError):
        probe.bind((LOOPBACK, _DASHBOARD_PORT))
        return _DASHBOARD_PORT
    return 0


# Dask has no settings for the next two optimisations, so they use its internals. A run works
# without them, and benchmarks/scaling.py measures what each one saves.


def send_without_delay(client: Client, cluster: LocalCluster) -> None:
    """Turn off Dask's batching of messages, which would delay every stage by up to 10 ms."""
    streams = [
        client.scheduler_comm,
        *cluster.scheduler.client_comms.values(),
        *cluster.scheduler.stream_comms.values(),
        *(worker.batched_stream for worker in cluster.workers.values()),
    ]
    for stream in streams:
        stream.interval *= 0


def load_dashboard_on_demand(client: Client, cluster: LocalCluster) -> None:
    """Delay importing Bokeh until the first request, since it doubles the start-up time."""
    cluster.scheduler.http_application.add_application(_DashboardOnDemand(cluster.scheduler))


class _DashboardOnDemand:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler: Any = scheduler

    def find_handler(self, *request: object, **options: object) -> None:
        """Load Dask's dashboard on the first HTTP request. Returning None passes the request on."""
        if scheduler := self._scheduler:
            from distributed.dashboard.scheduler import connect

            self._scheduler = None
            connect(scheduler.http_application, scheduler.http_server, scheduler)

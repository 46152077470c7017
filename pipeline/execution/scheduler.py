"""A scheduler inside this process, for the local cluster and for SLURM's workers."""

from __future__ import annotations

import contextlib
import logging
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamesweep.pipeline.errors import RunError

if TYPE_CHECKING:
    from distributed import Client, LocalCluster, Scheduler, Worker

LOOPBACK = "127.0.0.1"
_DASHBOARD_PORT = 8787
_TLS_FILES = ["tls_ca_file"] + [
    f"tls_{role}_{file}" for role in ("client", "scheduler", "worker") for file in ("cert", "key")
]
_PAGES = ("scheduler.prometheus", "scheduler.info", "scheduler.json", "health", "statics")
_SETTINGS = {
    # Sampling stacks a hundred times a second takes the GIL from the tasks.
    "distributed.worker.profile.enabled": False,
    # Every user of this machine can open the dashboard, so it has only pages that read.
    "distributed.scheduler.http.routes": [f"distributed.http.{page}" for page in _PAGES],
    "distributed.worker.http.routes": [],
}
_LOG = logging.getLogger(__name__)


def has_tls_settings() -> bool:
    """Tell whether the user has given Dask certificates of their own."""
    import dask.config
    import distributed  # noqa: F401 (It loads the defaults of its settings.)

    return bool(dask.config.get("distributed.comm.tls.ca-file"))


@contextlib.contextmanager
def own_scheduler(
    host: str, scheduler_options: Mapping[str, Any], key_file: Path | None, **options: Any
) -> Iterator[tuple[Client, str]]:
    """Start a scheduler in this process, and yield a client and the dashboard's address.

    Whoever connects to a scheduler can run code as its owner. So it asks for the user's own
    certificates or else for `key_file`, and without either it opens no socket.
    """
    import dask.config
    from distributed import Client, LocalCluster, Security
    from distributed.comm import inproc

    with contextlib.ExitStack() as stack:
        stack.enter_context(dask.config.set(_SETTINGS))
        try:
            if key_file or has_tls_settings():
                files = dict.fromkeys(_TLS_FILES, str(key_file)) if key_file else {}
                security = Security(require_encryption=True, **files)
                options |= {"host": host, "protocol": "tls://", "security": security}
            else:
                # Otherwise Dask would look for a route to the internet, only to name its queues.
                inproc.global_manager._ip = inproc.global_manager._ip or LOOPBACK
                options |= {"protocol": "inproc://", "security": Security(require_encryption=False)}
            with warnings.catch_warnings():  # Dask takes another port, which the run prints.
                warnings.filterwarnings("ignore", f"Port {_DASHBOARD_PORT} is already in use")
                cluster = LocalCluster(
                    processes=False,
                    dashboard_address=f"{LOOPBACK}:{_DASHBOARD_PORT}",
                    worker_dashboard_address=f"{LOOPBACK}:0",
                    worker_class=_worker_without_dashboard,
                    scheduler_kwargs={"dashboard": False, **scheduler_options},
                    silence_logs=logging.CRITICAL,
                    **options,
                )
            client = stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))
        except (ImportError, OSError, RuntimeError, TypeError) as error:
            hints = ["Check the files that Dask's TLS settings name."] * has_tls_settings()
            if not options["n_workers"]:
                hints.append("Set cluster.host to this machine's address on the nodes' network.")
            raise RunError(
                f"Cannot start a scheduler on {host}: {error}\n{' '.join(hints)}"
            ) from error
        for shortcut in (load_dashboard_on_demand, send_without_delay):
            try:
                shortcut(client, cluster)
            except (AttributeError, ImportError, TypeError):
                _LOG.info("This Dask does not support %s", shortcut.__name__, exc_info=True)
        for worker in cluster.workers.values():
            # Do not wait for running tasks. They cannot publish once the lease is released.
            stack.callback(cluster.sync, worker.close, executor_wait=False)
        yield client, f"http://{LOOPBACK}:{client.scheduler_info()['services']['dashboard']}/status"


def _worker_without_dashboard(*arguments: Any, **options: Any) -> Worker:
    """`LocalCluster` gives a dashboard to a worker whose HTTP server is confined to loopback."""
    from distributed import Worker

    options["dashboard"] = False
    return Worker(*arguments, **options)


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

"""The cluster and the progress display of one run, each started when it is first needed."""

from __future__ import annotations

import contextlib
from functools import cached_property

import cloudpickle

from gamesweep.pipeline.errors import RESUME, RunError
from gamesweep.pipeline.execution.cluster import Cluster, ClusterSpec
from gamesweep.pipeline.execution.display import Display
from gamesweep.pipeline.execution.monitor import Monitor
from gamesweep.pipeline.execution.worker import Call, perform
from gamesweep.pipeline.functions.recheck import Finding, Recheck
from gamesweep.pipeline.functions.subprocesses import stop_subprocesses
from gamesweep.pipeline.store.lease import Lease
from gamesweep.pipeline.store.workspace import PartWorkspace


class Session(contextlib.ExitStack):
    def __init__(self, spec: ClusterSpec, lease: Lease, progress: bool, has_children: bool) -> None:
        super().__init__()
        self._spec, self._lease, self._progress = spec, lease, progress
        self._has_children = has_children
        """Whether workers start child processes, which a user's function runs in."""
        self.cluster_stack = self.enter_context(contextlib.ExitStack())
        """Closing this stops the cluster, and leaves the display."""

    @cached_property
    def display(self) -> Display:
        return self.enter_context(Display(enabled=self._progress))

    @cached_property
    def cluster(self) -> Cluster:
        cluster = self.cluster_stack.enter_context(self._spec.start(self._lease.folder))
        if self._has_children:
            self.cluster_stack.callback(_stop_subprocesses, cluster, self._lease.token)
        self.display.say(f"Dashboard: {cluster.dashboard}")
        return cluster

    @cached_property
    def monitor(self) -> Monitor:
        return Monitor(self.cluster, self._lease, self.display)

    def recheck(self, recheck: Recheck, workspace: PartWorkspace, packed: bytes) -> Finding:
        """Compute some stored points again on a worker, and wait for what it finds."""
        self.display.say("Checking that the function still gives the stored rows.")
        self.monitor.check()
        call = Call(self.monitor.requirements, cloudpickle.dumps((recheck.run, workspace)))
        future = self.cluster.client.submit(perform, call, [packed], pure=False, retries=2)
        try:
            while not future.done():
                with contextlib.suppress(Exception):  # It is not done yet, or has failed.
                    future.result(timeout=1)
                self.monitor.check()
            if future.status != "finished":
                cause = future.exception() if future.status == "error" else "It was cancelled."
                raise RunError(f"The stored rows cannot be checked. {cause}\n{RESUME}")
            return future.result()
        finally:
            future.release()


def _stop_subprocesses(cluster: Cluster, token: str) -> None:
    if cluster.in_process:
        stop_subprocesses(token)
    elif cluster.client.status == "running":
        with contextlib.suppress(OSError):  # Without a scheduler, the children exit when idle.
            cluster.client.run(stop_subprocesses, token, on_error="ignore")

"""Watch a run's cluster and its lock on the output folder, and validate each worker that joins."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gamesweep.pipeline import units
from gamesweep.pipeline.errors import RESUME, RunError
from gamesweep.pipeline.execution import worker
from gamesweep.pipeline.execution.cluster import Cluster
from gamesweep.pipeline.execution.display import Display
from gamesweep.pipeline.store.folder import wait_for_file
from gamesweep.pipeline.store.lease import Lease
from gamesweep.solvers.identity import digest

_SHOWN = 3


class Monitor:
    def __init__(self, cluster: Cluster, lease: Lease, display: Display) -> None:
        self.cores = 0
        self.requirements = None
        if not cluster.in_process:
            code = digest(worker.code_digests())
            self.requirements = worker.Requirements(lease.folder, lease.token, code)
        self._cluster = cluster
        self._lease = lease
        self._display = display
        self._validated: set[str] | None = None

    def check(self) -> None:
        """Count the cores and validate new workers. Raise `RunError` if the run cannot continue."""
        if self._lease.lost:
            raise RunError(f"Another run has taken over {self._lease.folder}, or it was removed.")
        if self._cluster.in_process and self._validated:
            return
        self._cluster.maintain()
        threads = self._ask_scheduler(self._cluster.client.nthreads)
        if self.requirements and self._validated is None:
            self._examine_scheduler()
        present = set(threads)
        if self.requirements and (newcomers := present - (self._validated or set())):
            present -= self._examine(sorted(newcomers), self.requirements)
        self.cores = sum(threads[address] for address in present)
        if self.requirements and present != self._validated:
            workers, cores = units.count(len(present), "worker"), units.count(self.cores, "core")
            self._display.say(f"{workers} with {cores}." if present else "Waiting: no workers yet.")
        self._validated = present

    def _ask_scheduler(self, ask: Any, *arguments: Any, **options: Any) -> Any:
        try:
            if self._cluster.client.status == "running":
                return ask(*arguments, **options)
        except OSError:
            pass
        raise RunError(f"The connection to the scheduler was lost.\n{RESUME}")

    def _examine_scheduler(self) -> None:
        """Check that the scheduler can import gamesweep, which it needs to unpickle tasks."""
        run = self._cluster.client.run_on_scheduler
        try:
            self._ask_scheduler(run, worker.code_digests)
        except (ImportError, AttributeError) as error:
            reason = f"The scheduler cannot import this gamesweep ({error}). Install it there."
            raise RunError(reason) from None

    def _examine(self, addresses: Sequence[str], requirements: worker.Requirements) -> set[str]:
        """Validate the workers' code and folder access. Return the workers that did not answer."""
        silent = set(addresses)
        codes = self._ask_workers(addresses, worker.code_digests)
        for address, code in codes.items():
            if isinstance(code, Exception):
                raise _unfit(
                    address, f"It cannot import this gamesweep ({code}). Install it there."
                )
            if code != worker.code_digests():
                raise _unfit(address, _differences(code))
        for address, proof in self._ask_workers(
            list(codes), worker.write_test_file, requirements
        ).items():
            if isinstance(proof, Exception):
                raise _unfit(address, f"{proof} Give --out a shared folder or an s3:// URL.")
            if not wait_for_file(requirements.folder, proof):
                raise _unfit(
                    address, f"This machine cannot see what it writes to {requirements.folder}."
                )
            worker.discard(requirements, proof)
            silent.remove(address)
        return silent

    def _ask_workers(self, addresses: Sequence[str], *call: Any) -> dict[str, Any]:
        if not addresses:
            return {}
        run = self._cluster.client.run
        answers = self._ask_scheduler(run, *call, workers=addresses, on_error="return")
        return {address: got for address, got in answers.items() if not isinstance(got, OSError)}


def _unfit(address: str, reason: str) -> RunError:
    return RunError(f"The worker at {address} cannot take part. {reason}\n{RESUME}")


def _differences(theirs: Mapping[str, str]) -> str:
    ours = worker.code_digests()
    files = sorted(name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name))
    more = f" and {len(files) - _SHOWN} more" if len(files) > _SHOWN else ""
    return (
        f"Its code differs from this machine's in {', '.join(files[:_SHOWN])}{more}. "
        "Install the same gamesweep on both, and restart the worker."
    )

"""Carry out one `run` command: plan the work, lock the output folder, compute what is missing."""

from __future__ import annotations

import contextlib
import logging
import os
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from gamesweep.pipeline.config import Config, catalog, load
from gamesweep.pipeline.errors import RESUME, RunError
from gamesweep.pipeline.execution.cluster import ClusterSpec
from gamesweep.pipeline.execution.external import GivenClient, Scheduler
from gamesweep.pipeline.execution.forecast import Forecast, forecast
from gamesweep.pipeline.execution.local import ThisMachine
from gamesweep.pipeline.execution.progress import Meter
from gamesweep.pipeline.execution.retries import with_retries
from gamesweep.pipeline.execution.session import Session
from gamesweep.pipeline.execution.slurm import Slurm
from gamesweep.pipeline.execution.stale_rows import (
    check_stored_rows,
    record_function,
    refuse_changed_code,
    refuse_files_changed_meanwhile,
)
from gamesweep.pipeline.execution.stored_rows import StoredRows
from gamesweep.pipeline.execution.timed import RangeQueue
from gamesweep.pipeline.execution.unifying import unifying_files
from gamesweep.pipeline.execution.warming import warm_up
from gamesweep.pipeline.functions.refined import function_of
from gamesweep.pipeline.functions.subprocesses import spare_subprocesses
from gamesweep.pipeline.plan import Games
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.changes import Changes, PlannedPartition, apply_changes, find_changes
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.lease import Lease, hold
from gamesweep.pipeline.store.locations import locate, refuse_inside_runs
from gamesweep.pipeline.store.record import Attempt, salvage_record
from gamesweep.solvers.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sweep:
    """A validated config, with its output folder and its cluster."""

    config: Config
    games: Games
    folder: Folder
    cluster_spec: ClusterSpec

    @classmethod
    def of(
        cls,
        source: str | os.PathLike[str] | Mapping[str, Any],
        games: Games,
        out: str | os.PathLike[str] | None,
        overrides: Sequence[str],
        client: Client | None = None,
        workers: int | None = None,
        scheduler: str | os.PathLike[str] | None = None,
    ) -> Sweep:
        if earlier := _run_in(source):
            if overrides:
                raise InputError(
                    "--set cannot change a run's folder. Give a config in place of the folder."
                )
            config, default = _recorded_config(earlier, games), str(earlier)
        else:
            config = load(source, games, overrides)
            default = os.path.join("outputs", config.name)
        folder = locate(default if out is None else out)
        refuse_inside_runs(folder, games)
        return cls(config, games, folder, _cluster(client, workers, scheduler, config.cluster))

    def forecast(self, overwrite: bool, measure: bool = False) -> Forecast:
        """Estimate the time, disk and memory that the unfinished work needs, writing nothing.

        With `measure`, a user's function is timed on a few of its points.
        """
        with self._explaining_failures():
            return forecast(self._changes(overwrite).work, self.folder, self.cluster_spec, measure)

    def run(self, overwrite: bool, force: bool, progress: bool) -> Attempt | None:
        """Compute the results that the output folder lacks. Return the timings, or None if done."""
        functions = list(filter(None, map(function_of, self.config.partitions)))
        cores = self.cluster_spec.cores if isinstance(self.cluster_spec, ThisMachine) else 0
        with spare_subprocesses(min(cores, sum(each.parts for each in functions))):
            return self._run(overwrite, force, progress)

    def _run(self, overwrite: bool, force: bool, progress: bool) -> Attempt | None:
        began, config = time.perf_counter(), self.config
        calls_function = any(each.calls_function for each in config.partitions)
        self.cluster_spec.check_tools()
        expected = self.forecast(overwrite)
        if not force:
            expected.refuse_if_too_large()
        with (
            self._explaining_failures(),
            hold(self.folder) as lease,
            Session(self.cluster_spec, lease, progress, calls_function) as session,
        ):
            # Another run may have changed the folder since the forecast.
            changes = self._changes(overwrite)
            for note in changes.notes:
                warnings.warn(note, stacklevel=4)
            _LOG.info("Holding %s as %s: %s", self.folder, lease.token, expected)
            functions = [
                StoredRows(each, lease) for each in changes.planned if each.partition.calls_function
            ]
            inputs = [check_stored_rows(each, session.recheck) for each in functions]
            apply_changes(self.folder, changes, config.name, config.sections, config.cluster)
            for each, its_inputs in zip(functions, inputs, strict=True):
                record_function(each, its_inputs)
            with unifying_files(functions):
                work, retries = with_retries(changes.work, functions)
                if retries or not all(each.status.complete for each in work):
                    again = sum(len(rows) for each in functions for rows in each.failures.values())
                    brief = expected.brief + f", and {again:,} that failed before" * bool(again)
                    session.display.say(f"Sweeping {config.name} into {self.folder}: {brief}")
                    self._attempt(work, retries, lease, session, began)
            for each in functions:
                refuse_files_changed_meanwhile(each)
        return lease.attempt

    def _attempt(
        self,
        work: Sequence[PlannedPartition],
        retries: Sequence[RangeQueue],
        lease: Lease,
        session: Session,
        began: float,
    ) -> None:
        from gamesweep.pipeline.execution.dispatch import Dispatcher
        from gamesweep.pipeline.execution.parts import PartQueue

        started = datetime.now(UTC).isoformat(timespec="seconds")
        meter = Meter(work, sum(queue.estimate.core_seconds for queue in retries))

        def note(outcome: str = "running") -> None:
            seconds = time.perf_counter() - began
            lease.attempt = Attempt(started, outcome, seconds, **meter.readings())

        def tick() -> None:
            note()
            session.display.show(min(meter.share, 0.999), meter.outlook)

        outcome = "failed"
        try:
            note()
            lease.save()
            with session.cluster_stack:
                client = session.cluster.client
                if session.cluster.in_process:
                    left = [each.partition for each in work if not each.status.complete]
                    warm_up(left, self.cluster_spec.size.threads or 1, session.display.say)
                parts = PartQueue(work, retries, lease, client)
                Dispatcher(client, session.monitor, meter, tick).run(parts)
            session.display.show(1)
            outcome = "finished"
        except KeyboardInterrupt:
            outcome = "interrupted"
            raise
        finally:
            note(outcome)

    def _changes(self, overwrite: bool) -> Changes:
        if not overwrite:
            refuse_changed_code(self.folder, self.config.partitions)
        return find_changes(self.folder, self.config.partitions, self.games, overwrite)

    @contextlib.contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"Cannot use {self.folder}: {error}.\n{RESUME}") from error


def _cluster(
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


def _run_in(source: object) -> Folder | None:
    """Return the run's folder that `source` names, or None if it names a config or a preset."""
    if not isinstance(source, str | os.PathLike) or (type(source) is str and catalog.find(source)):
        return None
    text = os.fspath(source)
    is_run = "://" in text or os.path.isdir(os.path.join(os.path.expanduser(text), layout.RUN))
    return locate(text) if is_run else None


def _recorded_config(folder: Folder, games: Games) -> Config:
    record, partitions = salvage_record(folder), []
    for entry in record.partitions.values():
        if not (partition := entry.replan(folder, games)):
            raise InputError(
                f"{entry.name} in {folder} cannot be rebuilt from the run's record. Run its "
                "original config."
            )
        if (function := function_of(partition)) and not function.code.packed:
            raise InputError(
                f"{folder} does not hold the function that it was made with. "
                "To finish it, run the script or cell that calls gamesweep.sweep again, or give "
                "its config in place of the folder."
            )
        partitions.append(partition)
    return Config(record.name, record.config, partitions, record.cluster)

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
from gamesweep.pipeline.execution.choose_cluster import choose_cluster
from gamesweep.pipeline.execution.cluster import Cluster, ClusterSpec
from gamesweep.pipeline.execution.display import Display
from gamesweep.pipeline.execution.forecast import Forecast, forecast
from gamesweep.pipeline.execution.local import ThisMachine
from gamesweep.pipeline.execution.progress import Meter
from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.functions.subprocesses import spare_subprocesses, stop_subprocesses
from gamesweep.pipeline.plan import Games
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.changes import Changes, apply_changes, find_changes
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.functions import refuse_changed_functions, save_identities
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
        return cls(
            config, games, folder, choose_cluster(client, workers, scheduler, config.cluster)
        )

    def forecast(self, overwrite: bool, measure: bool = False) -> Forecast:
        """Estimate the time, disk and memory that the unfinished work needs, writing nothing.

        With `measure`, a user's function is timed on a few of its points.
        """
        with self._explaining_failures():
            return forecast(self._changes(overwrite).work, self.folder, self.cluster_spec, measure)

    def run(self, overwrite: bool, force: bool, progress: bool) -> Attempt | None:
        """Compute the results that the output folder lacks. Return the timings, or None if done."""
        timed = [each for each in self.config.partitions if isinstance(each, FunctionPartition)]
        if not (timed and isinstance(self.cluster_spec, ThisMachine)):
            return self._run(overwrite, force, progress)
        count = min(self.cluster_spec.cores, sum(each.parts for each in timed))
        with spare_subprocesses(count, type(timed[0]).__module__):
            return self._run(overwrite, force, progress)

    def _run(self, overwrite: bool, force: bool, progress: bool) -> Attempt | None:
        from gamesweep.pipeline.execution.timed import unifying_files

        began = time.perf_counter()
        self.cluster_spec.check_tools()
        expected = self.forecast(overwrite)
        if not force:
            expected.refuse_if_too_large()
        with self._explaining_failures(), hold(self.folder) as lease:
            # Another run may have changed the folder since the forecast.
            changes = self._changes(overwrite)
            for note in changes.notes:
                warnings.warn(note, stacklevel=4)
            _LOG.info("Holding %s as %s: %s", self.folder, lease.token, expected)
            config = self.config
            apply_changes(self.folder, changes, config.name, config.sections, config.cluster)
            save_identities(self.folder, config.partitions)
            with unifying_files(changes.planned, lease):
                if not all(each.status.complete for each in changes.planned):
                    with Display(enabled=progress) as display:
                        display.say(f"Sweeping {config.name} into {self.folder}: {expected.brief}")
                        self._attempt(changes, lease, display, began)
        return lease.attempt

    def _attempt(self, changes: Changes, lease: Lease, display: Display, began: float) -> None:
        from gamesweep.pipeline.execution.dispatch import Dispatcher
        from gamesweep.pipeline.execution.monitor import Monitor
        from gamesweep.pipeline.execution.parts import PartQueue

        started = datetime.now(UTC).isoformat(timespec="seconds")
        meter = Meter(changes.work)

        def note(outcome: str = "running") -> None:
            seconds = time.perf_counter() - began
            lease.attempt = Attempt(started, outcome, seconds, **meter.readings())

        def tick() -> None:
            note()
            display.show(min(meter.share, 0.999), meter.outlook)

        outcome = "failed"
        try:
            note()
            lease.save()
            with self.cluster_spec.start(self.folder) as cluster:
                display.say(f"Dashboard: {cluster.dashboard}")
                calls_functions = any(t.open for each in changes.work for t in each.tables)
                if cluster.in_process and not calls_functions:
                    display.say("Loading the solvers. Their first use compiles them.")
                    self._warm_up(changes)
                monitor = Monitor(cluster, lease, display)
                parts = PartQueue(changes.work, lease, cluster.client)
                try:
                    Dispatcher(cluster.client, monitor, meter, tick).run(parts)
                finally:
                    if calls_functions:
                        _stop_subprocesses(cluster, lease.token)
            display.show(1)
            outcome = "finished"
        except KeyboardInterrupt:
            outcome = "interrupted"
            raise
        finally:
            note(outcome)

    def _warm_up(self, changes: Changes) -> None:
        for each in changes.work:
            if not each.status.complete:
                each.partition.warm_up()

    def _changes(self, overwrite: bool) -> Changes:
        if not overwrite:
            refuse_changed_functions(self.folder, self.config.partitions)
        return find_changes(self.folder, self.config.partitions, self.games, overwrite)

    @contextlib.contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"Cannot use {self.folder}: {error}.\n{RESUME}") from error


def _stop_subprocesses(cluster: Cluster, token: str) -> None:
    if cluster.in_process:
        stop_subprocesses(token)
    elif cluster.client.status == "running":
        with contextlib.suppress(OSError):  # Without a scheduler, the children exit when idle.
            cluster.client.run(stop_subprocesses, token, on_error="ignore")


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
        if isinstance(partition, FunctionPartition) and not partition.packed:
            raise InputError(
                f"{folder} does not hold the function that it was made with. "
                "To finish it, run the script or cell that calls gamesweep.sweep again, or give "
                "its config in place of the folder."
            )
        partitions.append(partition)
    return Config(record.name, record.config, partitions, record.cluster)

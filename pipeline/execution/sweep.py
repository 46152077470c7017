"""One `run` command, from the config to the last receipt."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from pipeline.config import Config, load
from pipeline.errors import RESUME, RunError
from pipeline.execution.forecast import Forecast, forecast
from pipeline.execution.progress import Display, Meter
from pipeline.execution.venue import Venue, choose_venue
from pipeline.store.changes import Changes, apply_changes, find_changes
from pipeline.store.folder import Folder, locate, refuse_inside_runs
from pipeline.store.lease import Lease, hold
from pipeline.store.record import Attempt, RecordedPartition

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True)
class Sweep:
    """A checked config, with where it goes and where it runs."""

    config: Config
    folder: Folder
    venue: Venue

    @classmethod
    def of(
        cls,
        source: str | os.PathLike[str] | Mapping[str, Any],
        out: str | os.PathLike[str] | None,
        overrides: Sequence[str],
        client: Client | None = None,
        workers: int | None = None,
        scheduler: str | os.PathLike[str] | None = None,
    ) -> Sweep:
        config = load(source, overrides)
        folder = locate(default_out(config) if out is None else out)
        refuse_inside_runs(folder)
        return cls(config, folder, choose_venue(client, workers, scheduler, config.cluster))

    def forecast(self, overwrite: bool) -> Forecast:
        """What is left to do would take. Nothing is written."""
        with self._explaining_failures():
            stocks = self._changes(overwrite).wanted
            return forecast(self.config.partitions, stocks, self.folder, self.venue)

    def run(self, overwrite: bool, force: bool, progress: bool) -> Attempt | None:
        """Finish the config's partitions. There is no attempt if nothing was left to compute."""
        began = time.perf_counter()
        self.venue.check_tools()
        expected = self.forecast(overwrite)
        if not force:
            expected.refuse_if_too_large()
        with self._explaining_failures(), hold(self.folder) as lease:
            # Another run may have come and gone since the forecast.
            changes = self._changes(overwrite)
            apply_changes(self.folder, changes, self.config.name, self.config.sections)
            if not all(stock.complete for stock in changes.wanted):
                with Display(enabled=progress) as display:
                    display.say(f"Sweeping {self.config.name} into {self.folder}: {expected.brief}")
                    self._attempt(changes, lease, display, began)
        return lease.attempt

    def _attempt(self, changes: Changes, lease: Lease, display: Display, began: float) -> None:
        from pipeline.execution.dispatch import Dispatcher
        from pipeline.execution.parts import parts_left
        from pipeline.execution.watch import Watch

        started = datetime.now(UTC).isoformat(timespec="seconds")
        meter = Meter(self.config.partitions, changes.wanted)

        def note(outcome: str = "running") -> None:
            seconds = time.perf_counter() - began
            lease.attempt = Attempt(started, outcome, seconds, **meter.readings())

        def tick() -> None:
            note()
            display.show(meter)

        outcome = "failed"
        try:
            note()
            lease.save()
            with self.venue.start(self.folder) as cluster:
                display.say(f"Dashboard: {cluster.dashboard}")
                if cluster.in_process:
                    display.say("Loading the solvers. Their first use compiles them.")
                    self._warm_up(changes)
                watch = Watch(cluster, lease, display)
                parts = parts_left(self.config.partitions, changes.wanted, lease)
                Dispatcher(cluster.client, watch, meter, tick).run(parts)
            display.show(meter, final=True)
            outcome = "finished"
        except KeyboardInterrupt:
            outcome = "interrupted"
            raise
        finally:
            note(outcome)

    def _warm_up(self, changes: Changes) -> None:
        for partition, stock in zip(self.config.partitions, changes.wanted, strict=True):
            if not stock.complete:
                partition.warm_up()

    def _changes(self, overwrite: bool) -> Changes:
        wanted = [RecordedPartition.of(partition) for partition in self.config.partitions]
        return find_changes(self.folder, wanted, overwrite)

    @contextlib.contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"Cannot use {self.folder}: {error}.\n{RESUME}") from error


def default_out(config: Config) -> str:
    return os.path.join("outputs", config.name)

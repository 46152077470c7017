"""Measure progress by the estimated core seconds of the finished tasks."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

from gamesweep.pipeline import units
from gamesweep.pipeline.store.changes import PlannedPartition


class Meter:
    def __init__(self, planned: Sequence[PlannedPartition], again: float = 0.0) -> None:
        """Measure the planned work, and `again` core seconds of finished work that is redone."""
        self.cores = 0
        self._most_cores = 0
        self._total, self._worked, self._skipped = again, 0.0, 0.0
        self._tasks = 0
        self._first: float | None = None
        self._last = 0.0
        self._left: dict[str, tuple[int, float]] = {}
        """For each partition, by name: how many parts are unfinished, and their core seconds."""
        for partition, status in ((each.partition, each.status) for each in planned):
            whole = partition.estimate().core_seconds
            done = whole * (status.done / partition.parts)
            self._total += whole
            self._skipped += done
            self._left[partition.name] = (partition.parts - status.done, whole - done)

    def begin(self) -> None:
        """Start the clock, if this is the first time that tasks are submitted."""
        if self._first is None:
            self._first = self._last = time.perf_counter()

    def add(self, core_seconds: float) -> None:
        self._worked += core_seconds
        self._tasks += 1
        self._last = time.perf_counter()
        self._most_cores = max(self._most_cores, self.cores)

    def skip(self, core_seconds: float) -> None:
        """Count an earlier attempt's work as done, without using it to estimate the time left."""
        self._skipped += core_seconds

    def finish_part(self, partition: str, counted: float, span: int = 1) -> None:
        parts, core_seconds = self._left[partition]
        self._left[partition] = (parts - span, core_seconds - counted)
        if span and parts == span:
            self.skip(core_seconds - counted)

    @property
    def share(self) -> float:
        return min(1.0, (self._worked + self._skipped) / self._total) if self._total else 0.0

    @property
    def seconds_left(self) -> float | None:
        if self._first is None or not self._worked or not self.cores:
            return None
        return (1 - self.share) * self._total * (self._last - self._first) / self._worked

    @property
    def outlook(self) -> str:
        if not self.cores:
            return ", waiting for workers"
        return "" if self.seconds_left is None else f", {units.duration(self.seconds_left)} left"

    def readings(self) -> dict[str, Any]:
        """Return the run's progress and timings so far, as keyword arguments for `Attempt`."""
        return {
            "task_seconds": 0.0 if self._first is None else self._last - self._first,
            "tasks": self._tasks,
            "cores": self._most_cores,
            "progress": round(self.share, 6),
            "seconds_left": self.seconds_left,
        }

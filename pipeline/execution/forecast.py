"""Estimate a sweep's time, disk and memory, and refuse one that cannot fit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gamesweep.pipeline import units
from gamesweep.pipeline.execution.cluster import ClusterSpec
from gamesweep.pipeline.execution.timed import SHORTEST_PART
from gamesweep.pipeline.functions.refined import function_of
from gamesweep.pipeline.plan import Estimate
from gamesweep.pipeline.store.changes import PlannedPartition
from gamesweep.pipeline.store.folder import Folder
from gamesweep.solvers.errors import TooLargeError

PROCESS_MEMORY = 300 * 10**6
"""The bytes that Python takes with Dask, Arrow and Numba loaded."""
START_SECONDS = 2.0
LONGEST = 30 * 86400
LARGEST = 10**15
"""The most bytes that a sweep may write where the free space is unknown, as in an S3 bucket."""
ASSUMED_CORES = 1000
"""The cores assumed for an existing cluster, whose workers may not have joined yet."""


@dataclass(frozen=True)
class Forecast:
    """The time, disk and memory that a sweep still needs, beside the resources available."""

    rows: int
    tasks: int
    disk: int
    checkpoint_disk: int
    memory: int
    """The estimated peak bytes of memory on one worker's machine."""
    core_seconds: float
    cores: int | None
    free_disk: int | None
    free_memory: int | None
    counts_points: bool = False
    """Whether all of the work is a user's function, whose rows and tasks are not known yet."""
    is_guess: bool = False
    """Whether the sweep refines a grid, so that its size depends on results not yet known."""

    @property
    def seconds(self) -> float:
        cores = max(1, min(self.cores or ASSUMED_CORES, self.tasks))
        return START_SECONDS + self.core_seconds / cores

    @property
    def brief(self) -> str:
        size = f"{units.count(self.rows, 'row')} in {units.count(self.tasks, 'task')}"
        return (units.count(self.rows, "point") if self.counts_points else size) + self._caveat

    @property
    def _caveat(self) -> str:
        return " (a guess, as the borders are not known yet)" if self.is_guess else ""

    def lines(self) -> list[str]:
        disk = units.size(self.disk)
        if self.checkpoint_disk:
            disk += f", and {units.size(self.checkpoint_disk)} of checkpoints while it runs"
        if self.cores:
            time = f"{units.duration(self.seconds)} on {units.count(self.cores, 'core')}"
        else:
            time = f"{units.duration(self.core_seconds)} on one core, shared among the workers"
        return [
            f"rows:        {units.count(self.rows)}{self._caveat}",
            f"tasks:       {units.count(self.tasks)}",
            f"disk:        {disk}",
            f"peak memory: {units.size(self.memory)}",
            f"time:        roughly {time}",
        ]

    def obstacles(self) -> list[str]:
        found = []
        room = LARGEST if self.free_disk is None else self.free_disk
        # Never refuse a small sweep because of an estimate, since trying it costs little.
        if self.disk + self.checkpoint_disk > max(room, 10**8):
            found.append(f"more disk than the {units.size(room)} available")
        if self.free_memory is not None and self.memory > self.free_memory:
            found.append(f"more memory than the {units.size(self.free_memory)} available")
        if self.seconds > LONGEST:
            found.append(f"more time than {units.duration(LONGEST)}")
        return found

    def verdict(self) -> str:
        return (
            f"This sweep cannot fit: it needs {' and '.join(self.obstacles())}. "
            "Make it smaller, or start it anyway with force=True."
        )

    def refuse_if_too_large(self) -> None:
        if self.obstacles():
            raise TooLargeError("\n  ".join([self.verdict(), *self.lines()]))


def forecast(
    planned: Sequence[PlannedPartition], folder: Folder, cluster_spec: ClusterSpec, measure: bool
) -> Forecast:
    """Estimate the total time, disk and memory that a run's unfinished work needs.

    With `measure`, a user's function is timed on a few of its points.
    """
    begun = [each for each in planned if not each.status.complete]
    left = [_left(each, measure) for each in begun]
    kept = sum(each.checkpoint_bytes for each in begun if each.partition.keeps_arrays)
    saved = sum(each.checkpoint_bytes for each in begun) - kept
    size = cluster_spec.size
    # At the peak, every thread runs one of the largest tasks while the largest game's layers are
    # held.
    threads, task_memory = size.threads or 1, 0
    for estimate in sorted(left, key=lambda estimate: -estimate.task_memory):
        running = min(threads, estimate.tasks)
        threads, task_memory = threads - running, task_memory + running * estimate.task_memory
    held = max((estimate.held_memory for estimate in left), default=0) // (size.workers or 1)
    return Forecast(
        rows=sum(estimate.rows for estimate in left),
        tasks=sum(estimate.tasks for estimate in left),
        disk=max(0, sum(estimate.disk for estimate in left) - kept),
        checkpoint_disk=max(0, max((e.checkpoint_disk for e in left), default=0) - saved),
        memory=PROCESS_MEMORY + task_memory + held,
        core_seconds=sum(estimate.core_seconds for estimate in left),
        cores=size.workers * size.threads if size.workers and size.threads else None,
        free_disk=folder.free_space(),
        free_memory=size.memory,
        counts_points=all(each.partition.calls_function for each in begun),
        is_guess=any(estimate.is_guess for estimate in left),
    )


def _left(planned: PlannedPartition, measure: bool) -> Estimate:
    partition = planned.partition
    estimate = partition.estimate_of(planned.status.gaps())
    if not (measure and (function := function_of(partition))):
        return estimate
    seconds, rows, disk = (each * min(estimate.rows, 10**200) for each in function.measure())
    tasks = min(estimate.tasks, math.ceil(seconds / SHORTEST_PART))
    return replace(estimate, rows=round(rows), tasks=tasks, core_seconds=seconds, disk=round(disk))

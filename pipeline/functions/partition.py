"""Plan and run the sweep of a user's function, into one table whose columns are inferred."""

import functools
import math
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pyarrow as pa

from gamesweep.pipeline.errors import ResultError
from gamesweep.pipeline.functions.evaluation import REPEAT, SEED, Calling, Evaluator
from gamesweep.pipeline.functions.shipping import unpack
from gamesweep.pipeline.functions.subprocesses import (
    CrashError,
    call_in_subprocess,
    stop_subprocesses,
)
from gamesweep.pipeline.plan import Estimate, Partition, Table, Workspace
from gamesweep.pipeline.points import Design, grow, read_design, union
from gamesweep.pipeline.points.retyping import retyped
from gamesweep.pipeline.store import widening
from gamesweep.pipeline.store.parquet import encode
from gamesweep.solvers.errors import InputError

MOST_POINTS = 2**20
"""The most points in one file, which bounds a task's memory."""
_LEAST_SECONDS = 1e-8
_LEAST_BYTES = 0.1
"""The disk bytes assumed per unmeasured point: so few that only hopeless sweeps are refused."""
_TASK_MEMORY = 200 * 10**6
_MEASURED_PLACES = 5
_MEASURING_SECONDS = 2.0


@dataclass(frozen=True)
class TimedResult:
    points: int
    seconds: float
    columns: pa.Schema | None
    failure: Exception | None = None


@dataclass(frozen=True)
class FunctionPartition(Partition):
    """The sweep of a user's function over a set of points, which can be extended with more points.

    It implements `plan.Partition`, `plan.TimedPartition` and `merging.Extensible`.
    """

    section: str
    table: Table
    design: Design
    own_settings: Mapping[str, Any]
    """The settings other than the points that affect the results: version, seed and batching."""
    calling: Calling
    packed: bytes = field(repr=False)
    """The pickled function. It is empty if the sweep was rebuilt from a folder's saved settings."""
    identity: Mapping[str, str] = field(repr=False)
    calls_function = True

    @property
    def name(self) -> str:
        return self.section

    @property
    def tables(self) -> Sequence[Table]:
        return [replace(self.table, columns=self.design.schema)]

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**self.design.settings, **self.own_settings}

    @property
    def parts(self) -> int:
        return self.design.size

    @property
    def grain(self) -> int:
        return self.calling.grain

    @property
    def sequence(self) -> str | None:
        return self.design.sequence

    def merged_with(self, other: Self) -> Self:
        if (self.own_settings, self.calling) != (other.own_settings, other.calling):
            raise InputError(
                f"the sections of {self.name} share one table, so they may differ only in their "
                "points: give them the same function and options, or run them into two folders"
            )
        designs = retyped(self.design, other.design, {}), retyped(other.design, self.design, {})
        return replace(self, design=union(designs))

    def grown_from(self, earlier: Partition) -> Self | None:
        settings = earlier.settings
        recorded = read_design(self.name, settings)
        own = {key: value for key, value in settings.items() if key not in recorded.settings}
        # A single seed or repeat has no column. It gets one when others join it.
        implied = {SEED: own.pop(SEED)} if self.calling.seed is None and SEED in own else {}
        if REPEAT in self.design.names and REPEAT not in recorded.names:
            implied[REPEAT] = 0
        if own != self.own_settings or implied.keys() & self.calling.arguments:
            return None
        if self.design.size > recorded.size:
            recorded = retyped(recorded, self.design, implied)
        design = grow(recorded, self.design)
        return replace(self, design=design) if design else None

    def points(self, start: int, stop: int) -> pa.Table:
        return self.design.table(start, stop)

    def estimate(self) -> Estimate:
        size = self.design.size
        seconds = min(size, 10**300) * _LEAST_SECONDS
        return Estimate(size, size, seconds, size // int(1 / _LEAST_BYTES), _TASK_MEMORY)

    def compute_range(self, start: int, stop: int) -> Mapping[str, pa.Table]:
        """Call the function on a range of points in a child process, and return the result rows.

        There is no time limit.
        """
        job = _Job(self.table, self.calling, self.design.cut(start, stop), start, stop, math.inf)
        return {self.table.name: call_in_subprocess(_compute, self.packed, job)}

    def timed_task(
        self, start: int, stop: int, seconds: float
    ) -> Callable[[Workspace, bytes], TimedResult]:
        job = _Job(self.table, self.calling, self.design.cut(start, stop), start, stop, seconds)
        return job.run

    def measure(self) -> tuple[float, float, float]:
        began, size, measured = time.perf_counter(), self.design.size, []
        places = min(size, _MEASURED_PLACES)
        try:
            # From the middle outwards, since a slow function is timed at one place only.
            for place in sorted(range(places), key=lambda place: abs(2 * place + 1 - places)):
                start = size * (2 * place + 1) // (2 * places)
                stop = min(size, start + MOST_POINTS)
                design, seconds = self.design.cut(start, stop), _MEASURING_SECONDS / 10
                job = _Job(self.table, self.calling, design, start, stop, seconds)
                measured.append(call_in_subprocess(_measure, self.packed, job))
                if time.perf_counter() - began > 2 * _MEASURING_SECONDS:
                    break
        finally:
            stop_subprocesses()
        steady = measured[1:] or measured  # The first call also pays for imports and compiling.
        seconds, rows, disk = map(statistics.fmean, zip(*steady, strict=True))
        return seconds, rows, disk


@dataclass(frozen=True)
class _Job:
    """A request for a child process to call a user's function on a range of points."""

    table: Table
    calling: Calling
    design: Design
    start: int
    stop: int
    seconds: float

    def run(self, workspace: Workspace, packed: bytes) -> TimedResult:
        try:
            return call_in_subprocess(_publish, packed, self, workspace)
        except (CrashError, ResultError) as error:  # Dask would repeat a task that raises.
            return TimedResult(0, 0, None, error)

    def evaluate(self, packed: bytes) -> tuple[pa.Table, TimedResult]:
        evaluator = _evaluator(packed, self.calling)
        self.design.table(self.start, self.start + 1)  # Trigger lazy imports before timing.
        began = time.perf_counter()
        rows, points, failure = evaluator.evaluate(self.design, self.start, self.stop, self.seconds)
        return rows, TimedResult(points, time.perf_counter() - began, rows.schema, failure)


@functools.cache
def _evaluator(packed: bytes, calling: Calling) -> Evaluator:
    return Evaluator(unpack(packed), calling)


def _publish(packed: bytes, job: _Job, workspace: Workspace) -> TimedResult:
    rows, result = job.evaluate(packed)
    if result.points:
        workspace.publish({job.table.name: rows}, result.points)
    return result


def _measure(packed: bytes, job: _Job) -> tuple[float, float, float]:
    rows, result = job.evaluate(packed)
    if result.failure:
        raise result.failure
    began, table = time.perf_counter(), widening.as_written(job.table, rows)
    size = encode(table, rows).size - encode(table, rows[:0]).size
    seconds = result.seconds + (time.perf_counter() - began) * (result.points > 1000)
    return seconds / result.points, len(rows) / result.points, size / result.points


def _compute(packed: bytes, job: _Job) -> pa.Table:
    rows, result = job.evaluate(packed)
    if result.failure:
        raise result.failure
    return rows

"""A job: the calls of a user's function that one task has a child process make."""

import functools
import math
import time
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import pyarrow as pa

from gamesweep.pipeline.errors import ResultError, RunError
from gamesweep.pipeline.functions.clock import change_clock
from gamesweep.pipeline.functions.evaluation import Calling, Evaluator, Request
from gamesweep.pipeline.functions.shipping import unpack
from gamesweep.pipeline.functions.subprocesses import EndedError, call_in_subprocess
from gamesweep.pipeline.plan import Table
from gamesweep.pipeline.store import widening


class CrashError(RunError):
    """A child process died during a call, and again when the call was repeated."""


class Outcome(NamedTuple):
    points: int
    """How many of the requested points were finished, from the first."""
    seconds: float
    rows: pa.Table | None
    """Their rows. Of rows that the job has published, only the columns are left."""
    failure: Exception | None = None
    """The error at the first unfinished point, if there was one. It stops the run."""
    has_drawn: bool = False
    """Whether the function has drawn from a generator other than `rng`."""


@dataclass(frozen=True)
class Job:
    table: Table
    calling: Calling
    request: Request
    publishes: bool = False
    """Whether the child process writes the rows to the run's folder, or returns them."""
    changes_clock: bool = False
    """Whether the process, which must be fresh, is given a clock that shows another time."""

    def run(self, workspace: Any, packed: bytes, fresh: bool = False) -> Outcome:
        """Compute the points in a child process. A `workspace` is told which files were read."""
        job = self
        while True:
            try:
                timeout = self.calling.timeout
                return call_in_subprocess(
                    _run, packed, job, workspace, timeout=timeout, fresh=fresh
                )
            except EndedError as ended:
                if ended.cause or not ended.points:
                    return Outcome(0, 0, None, self._crash(ended))
                job = job._after_timeout(ended.points)
            except ResultError as error:  # Dask would repeat a task that raises.
                return Outcome(0, 0, None, error)

    def _after_timeout(self, points: range) -> Self:
        """Return the job that goes as far as this one came, and knows where it was stuck."""
        request = self.request
        if len(points) > 1:
            request = replace(request, singly=True)
        else:
            request = replace(request, stuck=request.stuck | {points.start})
        if request.seconds < math.inf:
            count = points.stop - request.points.start
            count += -count % self.calling.grain
            request = replace(request, points=request.points[:count], seconds=math.inf)
        return replace(self, request=request)

    def _crash(self, ended: EndedError) -> CrashError:
        where = "while it loaded the function or saved its results"
        if points := ended.points:
            first = self.request.design.table(points.start, points.start + 1)
            where = "in the batch from " if points[1:] else "at "
            where += widening.describe_point(first, 0)
        return CrashError(
            f"The function's process ended ({ended.cause}) {where}. "
            "A fault in compiled code or a lack of memory can do that."
        )


_unpacked = functools.cache(unpack)


@functools.cache
def _evaluator(packed: bytes, calling: Calling) -> Evaluator:
    function, shared, watcher = _unpacked(packed)
    return Evaluator(function, calling, shared, watcher)


def _run(packed: bytes, job: Job, workspace: Any) -> Outcome:
    if job.changes_clock:
        change_clock()
    evaluator, first = _evaluator(packed, job.calling), job.request.points.start
    job.request.design.table(first, first + 1)  # Trigger lazy imports before timing.
    began = time.perf_counter()
    rows, points, failure = evaluator.evaluate(job.request)
    seconds = time.perf_counter() - began
    if workspace and evaluator.watcher:
        evaluator.watcher.save(workspace.folder, workspace.partition_id, evaluator.has_drawn)
    if job.publishes:
        if points:
            workspace.publish({job.table.name: rows}, points)
        rows = rows.schema.empty_table()
    return Outcome(points, seconds, rows, failure, evaluator.has_drawn)

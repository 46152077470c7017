"""Split the points of a user's function into tasks by time.

With 1,000 points of 10 ms and two cores, say:

    task 1 is given points 0-249, finishes 100 in its second, and publishes part-00000
    points 100-249 go back into the queue, and later tasks are given 100 each
    the last tasks are given fewer, so that the cores finish together
"""

from __future__ import annotations

import bisect
import time
from collections.abc import Iterable

import pyarrow as pa

from gamesweep.pipeline.errors import ResultError
from gamesweep.pipeline.functions.jobs import Job, Outcome
from gamesweep.pipeline.functions.partition import MOST_POINTS, FunctionPartition
from gamesweep.pipeline.store import widening
from gamesweep.pipeline.store.changes import PlannedPartition

SHORTEST_PART, LONGEST_PART = 1.0, 30.0
"""The least and the most seconds that a task calls a user's function before it writes a file.

Within them, a file gets a twentieth of the time that the run has taken, so that a long run does not
write millions of files.
"""
_FIRST_POINTS = 2**12
_SHORTEST_TASK = 0.1


class RangeQueue:
    """A queue of the points at which a user's function is still to be called, held as ranges."""

    def __init__(
        self, planned: PlannedPartition, function: FunctionPartition, gaps: Iterable[range]
    ) -> None:
        self.planned, self.function = planned, function
        self.estimate = function.estimate()
        self._gaps = list(gaps)
        self._left = sum(gap.stop - gap.start for gap in self._gaps)
        self._size, self._least = _FIRST_POINTS, 1
        self._columns = planned.tables[0].columns if planned.status.finished else pa.schema([])
        self._began = time.monotonic()

    def __bool__(self) -> bool:
        return bool(self._gaps)

    def job(self, points: range) -> tuple[Job, int]:
        """Return the job for some points that were taken, and the number of the file it writes."""
        seconds = min(max(SHORTEST_PART, (time.monotonic() - self._began) / 20), LONGEST_PART)
        return self.function.job(points, seconds, publishes=True), points.start

    def take(self, cores: int) -> range:
        """Remove and return the points for the next task."""
        fair_share = max(self._left // (2 * cores), self._least)
        size = min(self._size, fair_share, MOST_POINTS)
        size += -size % self.function.calling.grain
        taken, rest = self._gaps[0][:size], self._gaps[0][size:]
        self._gaps[:1] = [rest] if rest else []
        self._left -= len(taken)
        return taken

    def finish(self, given: range, result: Outcome) -> int:
        """Requeue the points that a task did not reach, or raise the error that stopped it.

        Return how many points the run has gained.
        """
        if result.failure or result.rows is None:
            raise result.failure  # type: ignore[misc]
        try:
            self._columns = widening.widen([self._columns, result.rows.schema])
        except widening.TypeConflictError as conflict:  # `_unify_files` then names two points.
            raise ResultError(f"The function's column {conflict} changes its type.") from None
        self._least = max(1, int(result.points * _SHORTEST_TASK / max(result.seconds, 1e-6)))
        if rest := given[result.points :]:
            self._size = result.points
            self._left += len(rest)
            place = bisect.bisect(self._gaps, rest.start, key=lambda gap: gap.start)
            if place < len(self._gaps) and self._gaps[place].start == rest.stop:
                rest = range(rest.start, self._gaps.pop(place).stop)
            self._gaps.insert(place, rest)
        else:
            self._size = max(self._size, 4 * result.points, self._least)
        return result.points

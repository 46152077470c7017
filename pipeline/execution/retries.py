"""Try the points again at which a function has failed, and replace their stored rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.execution.stored_rows import StoredRows
from gamesweep.pipeline.execution.timed import RangeQueue
from gamesweep.pipeline.functions.jobs import Job, Outcome
from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN, column
from gamesweep.pipeline.points import PointTable
from gamesweep.pipeline.store import widening
from gamesweep.pipeline.store.changes import PlannedPartition
from gamesweep.pipeline.store.receipts import PartitionStatus

_NUMBER = column(POINT_NUMBER_COLUMN, pa.int64(), "A parameter")


def with_retries(
    work: Sequence[PlannedPartition], functions: Sequence[StoredRows]
) -> tuple[list[PlannedPartition], list[RangeQueue]]:
    """Return a run's work, and a queue for each function's failures.

    A refinement with failures counts as unfinished instead, since they have decided its points.
    Its file stays until the new one is written.
    """
    failed = [each for each in functions if each.failures]
    again = {each.id for each in failed if each.is_refined}
    work = [
        replace(each, status=PartitionStatus(entry)) if entry.id in again else each
        for each in work
        for entry in [each.status.partition]
    ]
    return work, [RetryQueue(each) for each in failed if not each.is_refined]


class RetryQueue(RangeQueue):
    """A queue of the failed points, numbered from 0. Their rows come back to the client."""

    def __init__(self, stored: StoredRows) -> None:
        self._stored, function, failures = stored, stored.function, stored.failures
        self._parts = np.repeat(list(failures), list(map(len, failures.values())))
        self._rows = np.concatenate(list(failures.values()))
        self._left_in = Counter(self._parts.tolist())
        self._files: dict[int, tuple[pa.Table, np.ndarray]] = {}
        """The files that are partly redone: the rows, and each row's place in the original."""
        points = pa.concat_tables(
            function.points_of(stored.read(part).take(rows)) for part, rows in failures.items()
        )
        points = points.append_column(_NUMBER, [np.arange(len(points))])
        numbers = self._parts + self._rows
        copies = function.copies.take(numbers, mode="clip") if len(function.copies) else None
        failed = function.on(PointTable(points), copies)
        super().__init__(stored.planned, failed, [range(len(points))])

    def job(self, points: range) -> tuple[Job, int]:
        job, _ = super().job(points)
        return replace(job, publishes=False), int(self._parts[points.start])

    def finish(self, given: range, outcome: Outcome) -> int:
        done = np.array(given[: outcome.points], int)
        for part in np.unique(self._parts[done]).tolist():
            self._replace(part, done[self._parts[done] == part], outcome.rows)
        super().finish(given, outcome)
        return 0

    def _replace(self, part: int, done: np.ndarray, rows: Any) -> None:
        """Rewrite one file, with the new rows of the points `done` in place of their failures."""
        if part not in self._files:
            self._files[part] = (old := self._stored.read(part)), np.arange(len(old))
        old, places = self._files[part]
        stays, numbers = ~np.isin(places, self._rows[done]), rows[_NUMBER.name].to_numpy()
        is_here = self._parts[numbers] == part
        new = rows.filter(is_here).drop_columns(_NUMBER.name)
        places = np.concatenate([places[stays], self._rows[numbers[is_here]]])
        order = np.argsort(places, kind="stable")
        merged = widening.concatenate([old.filter(stays), new]).take(order)
        self._stored.rewrite(part, merged)
        self._files[part] = merged, places[order]
        self._left_in[part] -= len(done)
        if not self._left_in[part]:
            del self._files[part]

"""Try the points again at which a function has failed, and replace their stored rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gamesweep.pipeline.execution.timed import RangeQueue
from gamesweep.pipeline.functions.jobs import Job, Outcome
from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.functions.refined import function_of
from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN, column
from gamesweep.pipeline.points import PointTable
from gamesweep.pipeline.store import widening
from gamesweep.pipeline.store.changes import PlannedPartition
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.lease import Lease
from gamesweep.pipeline.store.parquet import read_part, schema_of_part
from gamesweep.pipeline.store.receipts import PartitionStatus
from gamesweep.pipeline.store.workspace import PartWorkspace

Failures = dict[int, np.ndarray]
"""The rows that record a failure, by the number of their file."""

_NUMBER = column(POINT_NUMBER_COLUMN, pa.int64(), "A parameter")


def failures_to_retry(planned: PlannedPartition, folder: Folder) -> Failures:
    function, status, failures = function_of(planned.partition), planned.status, {}
    for parts in status.by_columns(function.table.name) if function and function.retries else ():
        if any(map(widening.is_error, schema_of_part(folder, status, parts[0]))):
            for part in parts:
                with folder.open(*status.partition.files(part).values()) as file:
                    errors = pq.ParquetFile(file).read([widening.ERROR.name])[0]
                if errors.null_count < len(errors):
                    failures[part] = np.flatnonzero(errors.is_valid())
    return dict(sorted(failures.items()))


def with_retries(
    work: Sequence[PlannedPartition],
    failed: Sequence[tuple[PlannedPartition, Failures]],
    lease: Lease,
) -> tuple[list[PlannedPartition], list[RangeQueue]]:
    """Return a run's work, and a queue for each function's failures.

    A refinement with failures counts as unfinished instead, since they have decided its points.
    Its file stays until the new one is written.
    """
    refined = {each.partition.name for each, _ in failed if not each.status.partition.counts_points}
    return [
        replace(each, status=PartitionStatus(each.status.partition))
        if each.partition.name in refined
        else each
        for each in work
    ], [RetryQueue(*pair, lease) for pair in failed if pair[0].partition.name not in refined]


class RetryQueue(RangeQueue):
    """A queue of the failed points, numbered from 0. Their rows come back to the client."""

    def __init__(self, planned: PlannedPartition, failures: Failures, lease: Lease) -> None:
        function: Any = planned.partition
        self._lease = lease
        self._parts = np.repeat(list(failures), list(map(len, failures.values())))
        self._rows = np.concatenate(list(failures.values()))
        self._left_in = Counter(self._parts.tolist())
        self._files: dict[int, tuple[pa.Table, np.ndarray]] = {}
        """The files that are partly redone: the rows, and each row's place in the original."""
        points = pa.concat_tables(
            function.points_of(read_part(lease.folder, planned.status, part).take(rows))
            for part, rows in failures.items()
        )
        points = points.append_column(_NUMBER, [np.arange(len(points))])
        numbers = self._parts + self._rows
        copies = function.copies.take(numbers, mode="clip") if len(function.copies) else None
        super().__init__(planned, function.on(PointTable(points), copies), [range(len(points))])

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
        folder, status = self._lease.folder, self.planned.status
        if part not in self._files:
            self._files[part] = (old := read_part(folder, status, part)), np.arange(len(old))
        old, places = self._files[part]
        stays, numbers = ~np.isin(places, self._rows[done]), rows[_NUMBER.name].to_numpy()
        is_here = self._parts[numbers] == part
        new = rows.filter(is_here).drop_columns(_NUMBER.name)
        places = np.concatenate([places[stays], self._rows[numbers[is_here]]])
        order = np.argsort(places, kind="stable")
        merged = widening.concatenate([old.filter(stays), new]).take(order)
        function: FunctionPartition = self.function
        workspace = PartWorkspace.of(folder, self._lease.token, self.planned, part)
        workspace.publish({function.table.name: merged}, status.span(part))
        self._files[part] = merged, places[order]
        self._left_in[part] -= len(done)
        if not self._left_in[part]:
            del self._files[part]

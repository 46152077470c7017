"""Split the points of a user's function into tasks by time, and give its files one schema.

With 1,000 points of 10 ms and two cores, say:

    task 1 is given points 0-249, finishes 100 in its second, and publishes part-00000
    points 100-249 go back into the queue, and later tasks are given 100 each
    the last tasks are given fewer, so that the cores finish together
"""

from __future__ import annotations

import bisect
import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

import pyarrow as pa
import pyarrow.parquet as pq

from gamesweep.pipeline.errors import ResultError, RunError
from gamesweep.pipeline.functions.partition import MOST_POINTS, FunctionPartition, TimedResult
from gamesweep.pipeline.store import layout, widening
from gamesweep.pipeline.store.changes import PlannedPartition
from gamesweep.pipeline.store.lease import Lease
from gamesweep.pipeline.store.receipts import PartitionStatus, find_statuses, table_files
from gamesweep.pipeline.store.workspace import PartWorkspace

if TYPE_CHECKING:
    from distributed import Future

SHORTEST_PART, LONGEST_PART = 1.0, 30.0
"""The least and the most seconds that a task calls a user's function before it writes a file.

Within them, a file gets a twentieth of the time that the run has taken, so that a long run does not
write millions of files.
"""
_FIRST_POINTS = 2**12
_SHORTEST_TASK = 0.1


class RangeQueue:
    """A queue of the points at which a user's function is still to be called, held as ranges."""

    def __init__(self, planned: PlannedPartition, shared: Future) -> None:
        self.planned = planned
        self.partition = cast(FunctionPartition, planned.partition)
        self.shared = shared
        self.estimate = planned.partition.estimate()
        self._gaps = list(planned.status.gaps())
        self._left = planned.partition.parts - planned.status.done
        self._size, self._least = _FIRST_POINTS, 1
        self._columns = planned.tables[0].columns if planned.status.finished else pa.schema([])
        self._began = time.monotonic()

    def __bool__(self) -> bool:
        return bool(self._gaps)

    @property
    def seconds(self) -> float:
        """The seconds that the next task should compute before it writes its results."""
        return min(max(SHORTEST_PART, (time.monotonic() - self._began) / 20), LONGEST_PART)

    def take(self, cores: int) -> range:
        """Remove and return the points for the next task."""
        fair_share = max(self._left // (2 * cores), self._least)
        size = min(self._size, fair_share, MOST_POINTS)
        size += -size % self.partition.grain
        taken, rest = self._gaps[0][:size], self._gaps[0][size:]
        self._gaps[:1] = [rest] if rest else []
        self._left -= len(taken)
        return taken

    def finish(self, given: range, result: TimedResult) -> None:
        """Requeue the points that a task did not reach, or raise the error that stopped it."""
        if result.failure:
            raise result.failure
        try:
            self._columns = widening.widen([self._columns, result.columns])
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


@contextlib.contextmanager
def unifying_files(planned: Sequence[PlannedPartition], lease: Lease) -> Iterator[None]:
    """Wrap a run so that the result files of a user's function end up with the same columns.

    On entry, unfinished files are removed and parameter columns are updated. On exit, files that
    lack columns or have narrower types are rewritten.
    """
    timed = [each for each in planned if isinstance(each.partition, FunctionPartition)]
    for each in timed:
        _remove_unfinished_files(each, lease)
        if each.status.partition.grown_from:
            _update_parameters(each, lease)
    try:
        yield
    except RunError:
        with contextlib.suppress(OSError):  # The first error is the one to report.
            for each in timed if not lease.lost else ():
                _unify_files(each, lease)
        raise
    for each in timed:
        _unify_files(each, lease)


def _remove_unfinished_files(planned: PlannedPartition, lease: Lease) -> None:
    """Remove result files that were never marked finished, as no new task may replace them."""
    entry = planned.status.partition
    files = filter(entry.owns, table_files(lease.folder, entry.tables))
    lease.folder.remove([f for f in files if layout.part_of(f) not in planned.status.finished])


def _update_parameters(planned: PlannedPartition, lease: Lease) -> None:
    """Rewrite the parameter columns of finished files after points were added to a function sweep.

    An axis of whole numbers may have become one of floats. A column may be new, such as `repeat`,
    and then all the finished points have the first point's value in it.
    """
    status = planned.status
    first = cast(FunctionPartition, planned.partition).points(0, 1)
    (table,) = status.partition.tables
    for parts in status.by_columns(table):
        schema = _schema(lease, status, parts[0])
        kinds = dict(zip(schema.names, schema.types, strict=True))
        if all(kinds.get(field.name) == field.type for field in first.schema):
            continue
        for part in parts:
            rows = _read(lease, status, part)
            for field in (field for field in first.schema if field.name not in kinds):
                rows = rows.append_column(field, pa.repeat(first[field.name][0], len(rows)))
            rows = widening.cast(rows, widening.widen([first.schema, schema]))
            workspace = PartWorkspace.of(lease.folder, lease.token, planned, part)
            workspace.publish({table: rows}, status.span(part))


def _unify_files(planned: PlannedPartition, lease: Lease) -> None:
    """Rewrite a function's result files so that all have the same columns and column types.

    Other programs can then read the folder as one table. If some column types conflict, the type of
    an earlier run is kept, or else the more common one. The files of the other type are removed,
    and `ResultError` names a point of each type.
    """
    (status,) = find_statuses(lease.folder, [planned.status.partition])
    (table,) = status.partition.tables
    groups = status.by_columns(table)
    if len(groups) < 2:
        return
    schemas: dict[int, pa.Schema] = {}
    error = None

    def precedence(parts: list[int]) -> tuple[bool, int]:
        return any(part in planned.status.finished for part in parts), sum(map(status.span, parts))

    for parts in sorted(groups, key=precedence, reverse=True):
        schema = _schema(lease, status, parts[0])
        try:
            widening.widen([*schemas.values(), schema])
            schemas[parts[0]] = schema
        except widening.TypeConflictError:
            examples = [_read(lease, status, part) for part in sorted([*schemas, parts[0]])]
            error = error or widening.explain_conflict(examples)
            lease.folder.remove([layout.receipt(status.partition.id, part) for part in parts])
            lease.folder.remove([status.partition.files(part)[table] for part in parts])
    widest = widening.widen(schemas[part] for part in sorted(schemas))
    for parts in groups:
        if parts[0] in schemas and not schemas[parts[0]].equals(widest):
            for part in parts:
                rows = widening.cast(_read(lease, status, part), widest)
                workspace = PartWorkspace.of(lease.folder, lease.token, planned, part)
                workspace.publish({table: rows}, status.span(part))
    if error:
        raise error from None


def _schema(lease: Lease, status: PartitionStatus, part: int) -> pa.Schema:
    (name,) = status.partition.files(part).values()
    with lease.folder.open(name) as file:
        return pq.read_schema(file)


def _read(lease: Lease, status: PartitionStatus, part: int) -> pa.Table:
    (name,) = status.partition.files(part).values()
    return pq.ParquetFile(pa.BufferReader(lease.folder.read([name])[name])).read()

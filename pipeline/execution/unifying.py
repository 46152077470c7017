"""Give all the files of a user's function the same columns, before and after a run."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, cast

import pyarrow as pa

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.functions.randomness import REPEAT, SEED
from gamesweep.pipeline.store import layout, widening
from gamesweep.pipeline.store.changes import PlannedPartition
from gamesweep.pipeline.store.lease import Lease
from gamesweep.pipeline.store.parquet import read_part, schema_of_part
from gamesweep.pipeline.store.receipts import find_statuses, table_files
from gamesweep.pipeline.store.workspace import PartWorkspace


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
        _warn_of_equal_repeats(each, lease)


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
    first = cast(FunctionPartition, planned.partition).design.table(0, 1)
    (table,) = status.partition.tables
    for parts in status.by_columns(table):
        schema = schema_of_part(lease.folder, status, parts[0])
        kinds = dict(zip(schema.names, schema.types, strict=True))
        if all(kinds.get(field.name) == field.type for field in first.schema):
            continue
        for part in parts:
            rows = read_part(lease.folder, status, part)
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
        schema = schema_of_part(lease.folder, status, parts[0])
        try:
            widening.widen([*schemas.values(), schema])
            schemas[parts[0]] = schema
        except widening.TypeConflictError:
            examples = [
                read_part(lease.folder, status, part) for part in sorted([*schemas, parts[0]])
            ]
            error = error or widening.explain_conflict(examples)
            lease.folder.remove([layout.receipt(status.partition.id, part) for part in parts])
            lease.folder.remove([status.partition.files(part)[table] for part in parts])
    widest = widening.widen(schemas[part] for part in sorted(schemas))
    for parts in groups:
        if parts[0] in schemas and not schemas[parts[0]].equals(widest):
            for part in parts:
                rows = widening.cast(read_part(lease.folder, status, part), widest)
                workspace = PartWorkspace.of(lease.folder, lease.token, planned, part)
                workspace.publish({table: rows}, status.span(part))
    if error:
        raise error from None


def _warn_of_equal_repeats(planned: PlannedPartition, lease: Lease) -> None:
    """Warn if a sweep has repeats or seeds, but they are all alike in some files from all over."""
    function = cast(FunctionPartition, planned.partition)
    names = function.design.schema.names
    drawn = [REPEAT] * (REPEAT in names) + [SEED] * (function.calling.seeding.seed is None)
    if not drawn or planned.status.complete:
        return
    (status,) = find_statuses(lease.folder, [planned.status.partition])
    parts, results, runs = sorted(status.finished), {}, set()  # type: ignore[var-annotated]
    for part in {
        parts[min(at + step, len(parts) - 1)]
        for at in range(0, len(parts), len(parts) // 4 + 1)
        for step in (0, 1)
    }:
        for row in read_part(lease.folder, status, part)[:2000].to_pylist():
            point: Any = tuple(row.pop(name) for name in names if name not in drawn)
            runs.add((point, *map(row.pop, drawn)))
            if results.setdefault(point, repr(row)) != repr(row):
                return
    if len(runs) > len(results):
        warnings.warn(
            f"The results seem to be the same for every {' and '.join(drawn)}. Either the function "
            "draws no random numbers, or it seeds them itself: draw from a parameter rng instead.",
            stacklevel=1,
        )

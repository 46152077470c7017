"""Give all the files of a user's function the same columns, before and after a run."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence

import pyarrow as pa

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.execution.stored_rows import StoredRows
from gamesweep.pipeline.functions.randomness import REPEAT, SEED
from gamesweep.pipeline.store import layout, widening


@contextlib.contextmanager
def unifying_files(functions: Sequence[StoredRows]) -> Iterator[None]:
    """Wrap a run so that the result files of a user's function end up with the same columns.

    On entry, unfinished files are removed and parameter columns are updated. On exit, files that
    lack columns or have narrower types are rewritten.
    """
    timed = [each for each in functions if not each.is_refined]
    for each in timed:
        _remove_unfinished_files(each)
        if each.status.partition.grown_from:
            _update_parameters(each)
    try:
        yield
    except RunError:
        with contextlib.suppress(OSError):  # The first error is the one to report.
            for each in (each for each in timed if not each.lease.lost):
                _unify_files(each)
        raise
    for each in timed:
        _unify_files(each)
        _warn_of_equal_repeats(each)


def _remove_unfinished_files(stored: StoredRows) -> None:
    """Remove result files that were never marked finished, as no new task may replace them."""
    files = filter(stored.status.partition.owns, stored.folder.files(stored.function.table.name))
    stored.folder.remove([f for f in files if layout.part_of(f) not in stored.status.finished])


def _update_parameters(stored: StoredRows) -> None:
    """Rewrite the parameter columns of finished files after points were added to a function sweep.

    An axis of whole numbers may have become one of floats. A column may be new, such as `repeat`,
    and then all the finished points have the first point's value in it.
    """
    first = stored.function.design.table(0, 1)
    for schema, parts in stored.by_schema():
        kinds = dict(zip(schema.names, schema.types, strict=True))
        if all(kinds.get(field.name) == field.type for field in first.schema):
            continue
        for part in parts:
            rows = stored.read(part)
            for field in (field for field in first.schema if field.name not in kinds):
                rows = rows.append_column(field, pa.repeat(first[field.name][0], len(rows)))
            stored.rewrite(part, widening.cast(rows, widening.widen([first.schema, schema])))


def _unify_files(before: StoredRows) -> None:
    """Rewrite a function's result files so that all have the same columns and column types.

    Other programs can then read the folder as one table. If some column types conflict, the type of
    an earlier run is kept, or else the more common one. The files of the other type are removed,
    and `ResultError` names a point of each type.
    """
    stored = before.now()
    if len(groups := list(stored.by_schema())) < 2:
        return
    error = None
    kept: dict[int, pa.Schema] = {}

    def precedence(group: tuple[pa.Schema, list[int]]) -> tuple[bool, int]:
        is_earlier = not before.status.finished.keys().isdisjoint(group[1])
        return is_earlier, sum(map(stored.status.span, group[1]))

    for schema, parts in sorted(groups, key=precedence, reverse=True):
        try:
            widening.widen([*kept.values(), schema])
            kept[parts[0]] = schema
        except widening.TypeConflictError as conflict:
            examples = list(map(stored.read, sorted([*kept, parts[0]])))
            error = error or widening.explain_conflict(examples, *conflict.args)
            stored.folder.remove([layout.receipt(stored.id, part) for part in parts])
            stored.folder.remove(list(map(stored.file, parts)))
    widest = widening.widen(kept[part] for part in sorted(kept))
    for schema, parts in groups:
        for part in parts if parts[0] in kept and not schema.equals(widest) else ():
            stored.rewrite(part, widening.cast(stored.read(part), widest))
    if error:
        raise error from None


def _warn_of_equal_repeats(before: StoredRows) -> None:
    """Warn if a sweep has repeats or seeds, but they are all alike in some files from all over."""
    names, seed = before.function.design.schema.names, before.function.calling.seeding.seed
    drawn = [REPEAT] * (REPEAT in names) + [SEED] * (seed is None)
    if not drawn or before.status.complete:
        return
    stored, runs = before.now(), set()
    parts, results = sorted(stored.status.finished), dict[object, str]()
    starts = range(0, len(parts), len(parts) // 4 + 1)
    for part in {part for at in starts for part in parts[at : at + 2]}:
        for row in stored.read(part)[:2000].to_pylist():
            point = tuple(row.pop(name) for name in names if name not in drawn)
            runs.add((point, *map(row.pop, drawn)))
            if results.setdefault(point, repr(row)) != repr(row):
                return
    if len(runs) > len(results):
        warnings.warn(
            f"The results seem to be the same for every {' and '.join(drawn)}. Either the function "
            "draws no random numbers, or it seeds them itself: draw from a parameter rng instead.",
            stacklevel=1,
        )

"""Refuse to add a function's rows to stored rows that it would not return any more.

Three checks come before a run, from the cheapest: the checksums of the code, the data files that
the function has read, and a few stored points that are computed again. The last needs no foresight,
so it also sees a changed library, database or program.
"""

import json
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from gamesweep.pipeline.errors import RecordError, RunError
from gamesweep.pipeline.execution.stored_rows import StoredRows
from gamesweep.pipeline.functions.inputs import Inputs, look_of, stamp_of
from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.functions.planning import SEED_FACT
from gamesweep.pipeline.functions.recheck import Finding, Recheck, Stored, results_in
from gamesweep.pipeline.functions.refined import function_of
from gamesweep.pipeline.plan import Partition
from gamesweep.pipeline.points import PointTable
from gamesweep.pipeline.points.refinement import batches
from gamesweep.pipeline.store import layout, widening
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.record import salvage_record
from gamesweep.pipeline.store.workspace import PartWorkspace
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.identity import digest

_SHOWN = 6
_PLACES = (0.55, 1, 0.3, 0, 0.8)
"""Where among the stored rows the points are taken. A slow function gets only the first."""
_OPEN_FILES_UNSEEN = {
    f"the version of {name}"
    for name in ("duckdb", "h5py", "netCDF4", "polars", "pyarrow", "xarray")
}
"""The facts that a function has if it uses a library that opens files without Python's `open`."""

Compute = Callable[[Recheck, PartWorkspace, bytes], Finding]


def refuse_changed_code(folder: Folder, partitions: Sequence[Partition]) -> None:
    """Raise `InputError` if the folder holds rows from another version of a function's code."""
    functions = list(filter(None, map(function_of, partitions)))
    if not functions or not folder.exists(layout.RECORD):
        return
    try:
        recorded = salvage_record(folder).partitions
    except RecordError:  # The receipts then decide, by the partition's id.
        return
    for function in functions:
        entry = recorded.get(function.name)
        homes = (layout.RECEIPTS, layout.CHECKPOINTS)
        if not entry or not any(folder.files(f"{home}/{entry.id}") for home in homes):
            continue
        old, new = entry.settings.get("version"), function.settings["version"]
        if old == new:
            continue
        saved, identity = folder.read([_identity_file(old)]), function.code.identity
        if saved and identity:
            was = json.loads(*saved.values())
            change = _changed([n for n in {**identity, **was} if was.get(n) != identity.get(n)])
        else:
            before = "without a version" if saved else f"with version={json.dumps(old)}"
            now = "none" if identity else f"version={json.dumps(new)}"
            change = f"They were computed {before}, and now you give {now}."
        raise _refusal(folder, function, change, old)


def check_stored_rows(stored: StoredRows, compute: Compute) -> Inputs:
    """Raise `InputError` if a function no longer gives the stored rows, before a run adds more.

    Return what the folder should record about the function's inputs from now on.
    """
    function, code, folder = stored.function, stored.function.code, stored.folder
    if not (stored.status.finished or stored.planned.checkpoint_bytes):
        return Inputs(dict(code.facts))
    inputs = Inputs.read(folder, stored.id)
    inputs.is_unseeded |= inputs.facts is None
    files, facts = inputs.changed_files(), list(inputs.changed_facts(code.facts))
    if inputs.has_drawn and (seed := [fact for fact in facts if fact.startswith(SEED_FACT)]):
        raise _refusal(folder, function, _changed(seed), None)
    causes = [*(f"the file {path}" for path in files + inputs.changed_doubtful_files()), *facts]
    if code.is_checked and files:
        raise _refusal(folder, function, _changed(causes), function.settings["version"])
    may_differ = causes or inputs.facts is None or _OPEN_FILES_UNSEEN & code.facts.keys()
    if code.is_checked and (stored.failures or not stored.status.complete or may_differ):
        points = list(_stored_points(stored))
        recheck = Recheck(points, code.unstable_columns, inputs.is_unseeded)
        finding = compute(recheck, stored.workspace(0), code.packed) if points else Finding(None)
        if finding.difference:
            unseen = "Its code is the same, so something that it reads or calls has changed."
            change = f"{finding.difference}\n{_changed(causes) if causes else unseen}"
            raise _refusal(folder, function, change, function.settings["version"])
        if finding.is_blind and causes:
            warnings.warn(
                f"The function's results differ from call to call, so the rows in {folder} cannot "
                f"be checked, and are kept. {_changed(causes)}",
                stacklevel=1,
            )
        inputs = replace(Inputs.read(folder, stored.id), is_unseeded=inputs.is_unseeded)
    stamps = {path: stamp_of(path) if path in files else stamp for path, stamp in inputs.files}
    written = sorted(set(inputs.written))
    inputs.doubtful = {path: look_of(path) for path in inputs.doubtful}
    return replace(inputs, facts=dict(code.facts), files=list(stamps.items()), written=written)


def record_function(stored: StoredRows, inputs: Inputs) -> None:
    """Save a function's checksums and inputs, so that a later run can say what has changed."""
    name = _identity_file(stored.function.own_settings["version"])
    if (identity := stored.function.code.identity) and not stored.folder.exists(name):
        stored.folder.write({name: [json.dumps(identity).encode()]})
    inputs.replace_notes(stored.folder, stored.id)


def refuse_files_changed_meanwhile(stored: StoredRows) -> None:
    folder = stored.folder
    if stored.function.code.is_checked and (
        files := Inputs.read(folder, stored.id).changed_files()
    ):
        raise RunError(
            f"{', '.join(files[:_SHOWN])} changed during the run, so the rows in {folder} may come "
            "from two versions of it. To compute them again, give --overwrite."
        )


def _stored_points(stored: StoredRows) -> Iterator[Stored]:
    """Choose a few of the folder's points at which the function did not fail."""
    function, is_refined, seen = stored.function, stored.is_refined, list[pa.Table]()
    parts, checkpoints = sorted(stored.status.finished), stored.workspace(0).checkpoints
    grain = function.calling.grain
    if len(function.copies):  # Only in the first file is a row known to be the first of its kind.
        parts = [part for part in parts if part == 0]
    saved = batches.saved(checkpoints.names()) if is_refined and not parts else []
    for place in _PLACES if parts or saved else ():
        if saved:
            (rows,), _ = batches.load_rows(checkpoints, saved[round(place * (len(saved) - 1))])
        else:
            rows = stored.read(parts[round(place * (len(parts) - 1))])
        errors = (rows[field.name] for field in rows.schema if widening.is_error(field))
        has_failed = any(column.null_count < len(rows) for column in errors)
        if grain > 1:  # The draws depend on the batch, which must be the very same.
            rows = rows[: 0 if has_failed or (is_refined and parts) else grain]
            points = function.points_of(rows)
        else:
            rows = rows.filter(rows[widening.ERROR.name].is_null()) if has_failed else rows
            points = function.points_of(rows.slice(round(place * max(len(rows) - 1, 0)), 1))
            rows = _rows_at(rows, points, stored) if len(points) else rows
        if len(points) and not any(points.equals(other) for other in seen):
            seen.append(points)
            copies = function.copies[: len(points)] if grain > 1 else None
            job = function.on(PointTable(points), copies).job(range(len(points)))
            yield Stored(job, results_in(rows))


def _rows_at(rows: pa.Table, point: pa.Table, stored: StoredRows) -> pa.Table:
    """Return the stored rows of one point, and of only the first if a table repeats it."""

    def matches(points: pa.Table) -> Any:
        pairs = zip(points.columns, point.columns, strict=True)
        tests = (
            pc.equal(all_, one[0]) if one[0].is_valid else all_.is_null() for all_, one in pairs
        )
        return reduce(pc.and_, tests)

    function = stored.function
    rows = rows.filter(matches(function.points_of(rows)))
    if len(function.copies):
        first_file = function.design.table(0, stored.status.span(0))
        return rows[: len(rows) // max(1, len(first_file.filter(matches(first_file))))]
    return rows


def _identity_file(version: object) -> str:
    return f"{layout.FUNCTIONS}/{digest(version)}.json"


def _changed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return f"What has changed: {', '.join(names[:_SHOWN])}{more}."


def _refusal(folder: Folder, function: FunctionPartition, change: str, version: Any) -> InputError:
    keep = f"\n  - If the rows there are still right, go on with version={json.dumps(version)}."
    keep *= bool(version and function.calling.can_record_errors)
    return InputError(
        f"{folder} holds rows from another version of the function. {change}\n"
        "Do one of these:\n"
        "  - To keep both, choose another folder with --out.\n"
        f"  - To compute every row again, give --overwrite.{keep}"
    )

"""Verify a run: its saved settings, its files' checksums, and its rows against the game's rules."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.parquet as pq

from gamesweep.pipeline import units
from gamesweep.pipeline.plan import Check, Games, Partition, Table
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.attachments import attached_files, read_attachment
from gamesweep.pipeline.store.folder import Folder, is_ignored
from gamesweep.pipeline.store.kept import KeptArrays
from gamesweep.pipeline.store.receipts import (
    FileReceipt,
    PartitionStatus,
    find_statuses,
    table_files,
)
from gamesweep.pipeline.store.record import RecordedPartition, read_record, receipted_ids
from gamesweep.pipeline.store.shapes import held_shapes

_LISTED = 20
"""How many unfinished output parts `verify` names for each choice of rules, of maybe millions."""


@dataclass
class Findings:
    checks: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    """For each table and each of its checks, how many files passed and how many failed."""
    faults: list[str] = field(default_factory=list)
    """The faults that another `run` would repair."""
    foreign: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Remarks that do not make the verification fail."""
    files_only: list[str] = field(default_factory=list)
    """The tables of a user's function. Their files can be checked, but their values cannot."""

    @property
    def sound(self) -> bool:
        return not self.faults and not self.foreign

    def count(self, table: str, check: str, passed: bool) -> None:
        self.checks.setdefault(table, {}).setdefault(check, [0, 0])[not passed] += 1


def verify(folder: Folder, games: Games, progress: Callable[[float], None]) -> Findings:
    """Check a run's files and result rows, and mark damaged files for the next `run` to redo.

    `progress` is called with the fraction of the parts that have been checked.
    """
    entries = list(read_record(folder).partitions.values())
    statuses = find_statuses(folder, entries, thorough=True)
    findings = Findings(foreign=_foreign(folder, entries, games))
    findings.notes += _notes(folder, entries)
    shapes = held_shapes(folder, statuses, games.tables)
    total, checked = sum(len(status.finished) for status in statuses), 0
    for status in statuses:
        _report_files(status, findings)
        bad_parts = set(status.damaged)
        # Planning a function's partition again could run the user's code.
        files_only = status.partition.is_from_function
        findings.files_only += status.partition.tables * files_only
        partition = None if files_only else status.partition.replan(folder, games)
        if partition or files_only:
            for part in status.finished:
                if not _check_rows(folder, partition, shapes, status, part, findings):
                    bad_parts.add(part)
                progress((checked := checked + 1) / total)
        else:
            findings.faults.append(_why_unchecked(folder, status.partition))
        _mark(folder, status, bad_parts)
    return findings


def _notes(folder: Folder, entries: Sequence[RecordedPartition]) -> Iterator[str]:
    if receipted_ids(folder) - {entry.id for entry in entries}:
        yield (
            "Some results are missing from the run's record: run their config again to restore "
            "them."
        )
    for table in sorted({table for entry in entries for table in entry.tables}):
        for name in folder.files(table, ignored=True):
            # Arrow skips only the names that start with a dot or an underscore.
            if is_ignored(name) and not re.search(r"/[._]", name):
                yield f"{name} is ignored here, but other readers may take it for rows."


def _why_unchecked(folder: Folder, entry: RecordedPartition) -> str:
    for name in attached_files(entry.settings):
        if not read_attachment(folder, name):
            return f"missing or altered: {name}. Only the config of {entry.name} restores it."
    return (
        f"outdated: {entry.name} was computed by another version of its solver, "
        "so its rows are not checked. Replace it with `run --overwrite`."
    )


def _report_files(status: PartitionStatus, findings: Findings) -> None:
    entry = status.partition
    for part in (*status.finished, *status.damaged):
        kinds = {damage.file: damage.kind for damage in status.damaged.get(part, [])}
        findings.faults += [f"{kind}: {file}" for file, kind in kinds.items()]
        if layout.receipt(entry.id, part) not in kinds:
            for table, file in entry.files(part).items():
                findings.count(table, "size and checksum", file not in kinds)
            for file in status.kept.get(part, ()):
                findings.count(entry.tables[0], "kept arrays' checksums", file not in kinds)
    if entry.counts_points:
        if left := entry.parts - status.done:
            findings.faults.append(f"missing (not finished): {units.count(left, 'point')}")
        return
    unfinished = (part for part in status.parts_left() if part not in status.damaged)
    for part, _ in zip(unfinished, range(_LISTED), strict=False):
        findings.faults += [
            f"missing (not finished): {file}" for file in entry.files(part).values()
        ]
    if (more := entry.parts - len(status.finished) - len(status.damaged) - _LISTED) > 0:
        findings.faults.append(f"missing (not finished): {units.count(more)} more of {entry.name}")


def _foreign(folder: Folder, entries: Sequence[RecordedPartition], games: Games) -> list[str]:
    owners = {layout.partition_folder(t, e.keys): e for e in entries for t in e.tables}
    known = [name for name, table in games.tables.items() if not table.open]
    files = table_files(folder, [*known, *(table for e in entries for table in e.tables)])
    return sorted(
        name
        for name in files
        if not ((owner := owners.get(name.rpartition("/")[0])) and owner.owns(name))
    )


def _check_rows(
    folder: Folder,
    partition: Partition | None,
    shapes: Mapping[str, Table],
    status: PartitionStatus,
    part: int,
    findings: Findings,
) -> bool:
    files, rows, checks = status.partition.files(part), {}, []
    tables = {table.name: table for table in partition.tables} if partition else {}
    for name in tables or files:
        # A failure of the storage must not mark the part as damaged, so it is raised from here.
        with folder.open(files[name]) as file:
            content = pa.BufferReader(file.read())
        try:
            rows[name] = pq.ParquetFile(content).read()
        except (pa.ArrowException, OSError) as error:
            checks.append(Check(name, "schema", f"it is not a Parquet file: {error}"))
        else:
            if table := tables.get(name):
                checks.append(_check_columns(table, shapes.get(name, table), rows[name]))
            checks.append(_check_row_count(name, rows[name], status.finished[part][name]))
    if partition and not any(check.failure for check in checks):
        checks += partition.check(part, rows)
        checks += partition.check_kept(KeptArrays(folder, status, part).load)
    for check in checks:
        findings.count(check.table, check.name, not check.failure)
        if check.failure:
            findings.faults.append(f"wrong: {files[check.table]}: {check.name}: {check.failure}")
    return not any(check.failure for check in checks)


def _check_columns(table: Table, held: Table, rows: pa.Table) -> Check:
    """Check a file's schema. It may lack newer columns if all files of its table do."""
    shared = [field for field in table.columns if field.name in rows.column_names]
    same = rows.schema.equals(held.columns) and all(rows.field(f.name).equals(f) for f in shared)
    return Check(table.name, "schema", None if same else "its columns are not the table's")


def _check_row_count(table: str, rows: pa.Table, receipt: FileReceipt) -> Check:
    miscount = f"it has {len(rows)} rows, and its receipt says {receipt.rows}"
    return Check(table, "row count", None if len(rows) == receipt.rows else miscount)


def _mark(folder: Folder, status: PartitionStatus, bad_parts: set[int]) -> None:
    """Mark the damaged output parts for the next `run` to redo, and unmark those that passed."""
    partition_id = status.partition.id
    sound = {layout.damage_mark(partition_id, p) for p in status.finished if p not in bad_parts}
    with contextlib.suppress(OSError):  # a read-only folder can still be verified
        folder.remove(list(sound & set(folder.files(f"{layout.RECEIPTS}/{partition_id}"))))
        if bad_parts:
            folder.write({layout.damage_mark(partition_id, part): [b""] for part in bad_parts})

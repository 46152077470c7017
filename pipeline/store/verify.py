"""Checking a run: its record, its files against their receipts, and its rows against the games."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline import units
from pipeline.plan import Check, Partition, Table
from pipeline.store import layout
from pipeline.store.folder import Folder
from pipeline.store.receipts import FileReceipt, Stock, table_files, take_stock
from pipeline.store.record import RecordedPartition, read_record
from pipeline.sweeps import GAMES, TABLES
from solvers.errors import InputError

_LISTED = 20
"""Of a partition's unfinished parts, which may be millions, this many are named."""


@dataclass
class Findings:
    checks: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    """For each table and each of its checks, how many files passed and how many failed."""
    faults: list[str] = field(default_factory=list)
    """Those that `run` repairs."""
    foreign: list[str] = field(default_factory=list)

    @property
    def sound(self) -> bool:
        return not self.faults and not self.foreign

    def count(self, table: str, check: str, passed: bool) -> None:
        self.checks.setdefault(table, {}).setdefault(check, [0, 0])[not passed] += 1


def verify(folder: Folder, on_part: Callable[[int, int], None] = lambda *_: None) -> Findings:
    """Check everything, and mark what is damaged for the next `run`.

    `on_part` is told how many parts have been checked, of how many.
    """
    entries = list(read_record(folder).partitions.values())
    stocks = take_stock(folder, entries, thorough=True)
    findings = Findings(foreign=_foreign(folder, entries))
    plans: dict[str, Sequence[Partition]] = {}
    total, checked = sum(len(stock.finished) for stock in stocks), 0
    for stock in stocks:
        _report_files(stock, findings)
        bad_parts = set(stock.damaged)
        partition = _rebuild(stock.partition, plans)
        if partition is None:
            findings.faults.append(
                f"outdated: {stock.partition.name} was computed by another version of its solver, "
                "so its rows are not checked. Replace it with `run --overwrite`."
            )
        for part in stock.finished if partition else ():
            assert partition is not None
            if not _rows_hold(folder, partition, stock, part, findings):
                bad_parts.add(part)
            on_part(checked := checked + 1, total)
        _mark(folder, stock, bad_parts)
    return findings


def _report_files(stock: Stock, findings: Findings) -> None:
    entry = stock.partition
    for part in (*stock.finished, *stock.damaged):
        kinds = {damage.file: damage.kind for damage in stock.damaged.get(part, [])}
        findings.faults += [f"{kind}: {file}" for file, kind in kinds.items()]
        if layout.receipt(entry.id, part) not in kinds:
            for table, file in entry.files(part).items():
                findings.count(table, "size and checksum", file not in kinds)
    unfinished = (part for part in stock.parts_left() if part not in stock.damaged)
    for part, _ in zip(unfinished, range(_LISTED), strict=False):
        findings.faults += [
            f"missing (not finished): {file}" for file in entry.files(part).values()
        ]
    if (more := entry.parts - len(stock.finished) - len(stock.damaged) - _LISTED) > 0:
        findings.faults.append(f"missing (not finished): {units.count(more)} more of {entry.name}")


def _foreign(folder: Folder, entries: Sequence[RecordedPartition]) -> list[str]:
    owners = {layout.partition_folder(t, e.keys): e for e in entries for t in e.tables}
    files = table_files(folder, [*TABLES, *(table for e in entries for table in e.tables)])
    return sorted(
        name
        for name in files
        if not ((owner := owners.get(name.rpartition("/")[0])) and owner.owns(name))
    )


def _rebuild(entry: RecordedPartition, plans: dict[str, Sequence[Partition]]) -> Partition | None:
    """The partition that the entry's settings give today, if it is still the same."""
    for name, game in GAMES.items():
        if entry.tables[0] in (table.name for table in game.TABLES):
            key = json.dumps([name, entry.settings])
            if key not in plans:
                with contextlib.suppress(InputError):
                    plans[key] = game.plan(entry.settings)
            for partition in plans.get(key, ()):
                if partition.name == entry.name and RecordedPartition.of(partition) == entry:
                    return partition
    return None


def _rows_hold(
    folder: Folder, partition: Partition, stock: Stock, part: int, findings: Findings
) -> bool:
    files, rows, checks = stock.partition.files(part), {}, []
    for table in partition.tables:
        try:
            with folder.arrow_filesystem().open_input_file(folder.path(files[table.name])) as file:
                rows[table.name] = pq.ParquetFile(file).read()
        except (pa.ArrowException, OSError) as error:
            checks.append(Check(table.name, "schema", f"it is no Parquet file: {error}"))
        else:
            checks += _check_shape(table, rows[table.name], stock.finished[part][table.name])
    if not any(check.failure for check in checks):
        checks += partition.check(part, rows)
    for check in checks:
        findings.count(check.table, check.name, not check.failure)
        if check.failure:
            findings.faults.append(f"wrong: {files[check.table]}: {check.name}: {check.failure}")
    return not any(check.failure for check in checks)


def _check_shape(table: Table, rows: pa.Table, receipt: FileReceipt) -> Iterator[Check]:
    same = rows.schema.equals(table.columns)
    yield Check(table.name, "schema", None if same else "its columns are not the table's")
    miscount = f"it has {len(rows)} rows, and its receipt says {receipt.rows}"
    yield Check(table.name, "row count", None if len(rows) == receipt.rows else miscount)


def _mark(folder: Folder, stock: Stock, bad_parts: set[int]) -> None:
    partition_id = stock.partition.id
    sound = {layout.damage_mark(partition_id, p) for p in stock.finished if p not in bad_parts}
    with contextlib.suppress(OSError):  # a read-only folder can still be verified
        folder.remove(list(sound & set(folder.files(f"{layout.RECEIPTS}/{partition_id}"))))
        if bad_parts:
            folder.write({layout.damage_mark(partition_id, part): [b""] for part in bad_parts})

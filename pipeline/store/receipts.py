"""Receipts: what each finished part wrote, and whether its files still match.

A *receipt* is a small JSON file with the size, checksum and row count of each file of a part. A
part is finished when its receipt exists and its files match it. The receipt is written last, so a
run that is killed never leaves a part that only looks finished. For kept arrays it lists only the
sizes, because each array's file holds its own name and checksum.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field

from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.folder import FileInfo, Folder
from gamesweep.pipeline.store.record import RecordedPartition

_CHUNK = 1 << 24
_KEPT = "kept arrays"


@dataclass(frozen=True)
class FileReceipt:
    rows: int
    size: int
    crc32: int
    points: int = 1
    """The number of points in the file for a user's function without `refine`, and otherwise 1."""
    columns: int = 0
    """A checksum of the file's schema if its columns are inferred from a function, and else 0."""


Receipt = Mapping[str, FileReceipt]
"""The row count, size and checksum of each file that was written together, by table name."""


@dataclass(frozen=True)
class Damage:
    file: str
    kind: str
    """How the file is damaged: `missing`, `truncated`, `altered`, `overlapping` or `foreign`."""


@dataclass(frozen=True)
class PartitionStatus:
    """Which output files of one choice of rules are finished in a folder, and which are damaged."""

    partition: RecordedPartition
    finished: dict[int, Receipt] = field(default_factory=dict)
    damaged: dict[int, list[Damage]] = field(default_factory=dict)
    kept: dict[int, Mapping[str, int]] = field(default_factory=dict)
    """The size of each array file that was kept as a result, damaged or not, by part number."""

    @property
    def complete(self) -> bool:
        return self.done == self.partition.parts

    @property
    def done(self) -> int:
        """How many output parts are finished. In an unrefined function sweep, a part is a point."""
        return sum(map(self.span, self.finished))

    @property
    def has_receipts(self) -> bool:
        return bool(self.finished or self.damaged)

    def span(self, part: int) -> int:
        """Return how many points a finished file covers in an unrefined function sweep, else 1."""
        return self.finished[part][self.partition.tables[0]].points

    def by_columns(self, table: str) -> list[list[int]]:
        """Group a table's finished files by schema, and return the part numbers of each group.

        There are several groups only if a user's function has returned different columns or types.
        """
        groups: dict[int, list[int]] = {}
        for part in sorted(self.finished):
            groups.setdefault(self.finished[part][table].columns, []).append(part)
        return list(groups.values())

    def gaps(self) -> Iterator[range]:
        """Yield the ranges of part numbers that are not finished, in order."""
        position = 0
        for part in sorted(self.finished):
            if position < part:
                yield range(position, part)
            position = part + self.span(part)
        if position < self.partition.parts:
            yield range(position, self.partition.parts)

    def parts_left(self) -> Iterator[int]:
        return (part for gap in self.gaps() for part in gap)


def encode_receipt(receipt: Receipt, kept: Mapping[str, int]) -> bytes:
    tables: dict[str, object] = {table: asdict(file) for table, file in receipt.items()}
    return json.dumps(tables | ({_KEPT: kept} if kept else {})).encode()


def checksum(folder: Folder, name: str) -> int:
    crc32 = 0
    with folder.open(name) as file:
        while chunk := file.read(_CHUNK):
            crc32 = zlib.crc32(chunk, crc32)
    return crc32


def table_files(folder: Folder, tables: Iterable[str]) -> dict[str, FileInfo]:
    return {name: entry for table in set(tables) for name, entry in folder.files(table).items()}


def find_statuses(
    folder: Folder, partitions: Iterable[RecordedPartition], thorough: bool = False
) -> list[PartitionStatus]:
    """Find which result files are finished or damaged, by their recorded sizes and checksums.

    Unless `thorough` is true, a file's checksum is computed only if the file is newer than its
    receipt, and other damage is known only from the marker files that `verify` leaves. Kept arrays
    are then not read at all, because their checksums are validated whenever they are loaded.
    """
    statuses = {partition.id: PartitionStatus(partition) for partition in partitions}
    # Receipts are listed first, so that a running sweep shows none whose files are not listed.
    listed = folder.files(layout.RECEIPTS)
    files = table_files(
        folder, (t for status in statuses.values() for t in status.partition.tables)
    )
    files |= folder.files(layout.KEPT)
    for name, text in folder.read(sorted(listed)).items():
        status, part = statuses.get(name.split("/")[2]), layout.part_of(name)
        if status is None or part is None or part >= status.partition.parts:
            continue
        if name != layout.receipt(status.partition.id, part):
            continue
        marked = layout.damage_mark(status.partition.id, part) in listed
        if decoded := _decode(text, status.partition, part):
            receipt, kept = decoded
            trusted_until = float("-inf") if thorough or marked else listed[name].modified
            own = status.partition.files(part)
            faults = {
                file: _fault(folder, file, files.get(file), receipt[table], trusted_until)
                for table, file in own.items()
            }
            for file, size in kept.items():
                faults[file] = _size_fault(files.get(file), size)
                if (thorough or marked) and not faults[file] and not _reads_back(folder, file):
                    faults[file] = "altered"
            damage = [Damage(file, kind) for file, kind in faults.items() if kind]
            if marked and not thorough and not damage:
                damage = [Damage(file, "altered") for file in faults]
            if kept:
                status.kept[part] = kept
            if not damage:
                status.finished[part] = receipt
        else:
            damage = [Damage(name, "altered")]
        if damage:
            status.damaged[part] = damage
    for status in statuses.values():
        _reject_overlaps(status)
    return list(statuses.values())


def _reject_overlaps(status: PartitionStatus) -> None:
    """Mark a result file as damaged if its points overlap an earlier file's, so each counts once.

    This happens when a task for a user's function runs twice and stops at different points.
    """
    position, entry = 0, status.partition
    for part in sorted(status.finished):
        end = part + status.span(part)
        if position <= part < end <= entry.parts:
            position = end
        else:
            del status.finished[part]
            status.damaged[part] = [Damage(f, "overlapping") for f in entry.files(part).values()]


def _decode(
    text: bytes, partition: RecordedPartition, part: int
) -> tuple[Receipt, dict[str, int]] | None:
    try:
        body = json.loads(text)
        receipt = {
            table: FileReceipt(**{key: int(value) for key, value in body[table].items()})
            for table in partition.tables
        }
        kept = {file: int(size) for file, size in body.get(_KEPT, {}).items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    home = f"{layout.kept(partition.id, part)}/"
    return (receipt, kept) if all(f.startswith(home) and ".." not in f for f in kept) else None


def _fault(
    folder: Folder, name: str, entry: FileInfo | None, receipt: FileReceipt, trusted_until: float
) -> str | None:
    if (fault := _size_fault(entry, receipt.size)) or entry is None:
        return fault
    if entry.modified > trusted_until and checksum(folder, name) != receipt.crc32:
        return "altered"
    return None


def _size_fault(entry: FileInfo | None, size: int) -> str | None:
    if entry is None:
        return "missing"
    return None if entry.size == size else "truncated" if entry.size < size else "altered"


def _reads_back(folder: Folder, file: str) -> bool:
    from gamesweep.pipeline.store.checkpoints import read_kept  # imports NumPy, which is slow

    return read_kept(folder, file) is not None

"""Work out what running a config would change in a folder, and then apply those changes.

`find_changes` only reads. `apply_changes` writes, so its caller must hold the folder's lease.
"""

from __future__ import annotations

import contextlib
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gamesweep.pipeline import units
from gamesweep.pipeline.errors import RecordError
from gamesweep.pipeline.merging import with_all_columns
from gamesweep.pipeline.plan import Games, Partition, Table
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.attachments import (
    as_json,
    attached_files,
    attachments_in,
    read_attachment,
)
from gamesweep.pipeline.store.differences import refusal
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.receipts import PartitionStatus, find_statuses, table_files
from gamesweep.pipeline.store.record import (
    FORMAT_VERSION,
    Record,
    RecordedPartition,
    current_versions,
    receipted_ids,
    salvage_record,
    write_record,
)
from gamesweep.pipeline.store.shapes import check_fit, held_shapes
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.identity import digest, source_digests


@dataclass(frozen=True)
class PlannedPartition:
    """The work for one choice of rules in a config, with how much of it the output folder has."""

    partition: Partition
    status: PartitionStatus
    tables: Sequence[Table]
    """The partition's tables, with the keys and columns that they have in the folder."""
    code: str
    """A checksum of the source code that writes the partition's checkpoints."""
    checkpoint_bytes: int
    """The bytes already saved in reusable checkpoints, or in arrays that are kept as results."""
    joined: PlannedPartition | None = None
    """Another partition whose tables the same computation publishes."""

    @property
    def reshaped(self) -> bool:
        """Whether the folder's tables have different columns from the partition's rows."""
        pairs = zip(self.tables, self.partition.tables, strict=True)
        return any(held.columns.names != table.columns.names for held, table in pairs)


@dataclass(frozen=True)
class Changes:
    planned: Sequence[PlannedPartition]
    """The config's work for each choice of rules, in order, with how much of it is finished."""
    others: Sequence[RecordedPartition]
    """The results that earlier configs wrote to the folder, which this run leaves alone."""
    dropped: Sequence[RecordedPartition]
    """The folder's earlier partitions to remove: those overwritten, and those never begun."""
    notes: Sequence[str]
    """Messages to show to the user."""
    format_version: int
    stamps: Mapping[str, str]
    """The record's stamps of the partitions that stay, and new ones for the others."""

    @property
    def work(self) -> list[PlannedPartition]:
        """The partitions to compute. Two partitions that share a computation count as one."""
        left = [each for each in self.planned if not each.status.complete]
        work = {each.partition.name: each for each in self.planned}
        for each in (each for each in left if each.partition.keeps_arrays):
            for other in left:
                if both := each.partition.joined_with(other.partition):
                    work[each.partition.name] = replace(each, partition=both, joined=other)
                    del work[other.partition.name]
        return list(work.values())


def find_changes(
    folder: Folder, partitions: Sequence[Partition], games: Games, overwrite: bool
) -> Changes:
    """Compare a config's partitions with the folder's, and return what running it would change.

    Raises `InputError` if the run would replace a partition and `overwrite` is false. A partition
    whose points are all among the config's need not be replaced: it grows by the missing ones.
    """
    record = _read_record(folder)
    recorded = _recorded(folder, record, partitions)
    present = _Listing(folder, [*recorded, *map(RecordedPartition.of, partitions)])
    begun = [old for old in recorded if present.files(old) or present.checkpoints(old)]
    earlier = [
        next((old for old in begun if old.shares_folder_with(new)), None) for new in partitions
    ]
    partitions, differing = list(partitions), []
    for at, (old, new) in enumerate(zip(earlier, partitions, strict=True)):
        if old:
            continued = _continued(old, new, folder, games)
            if continued and not (
                overwrite and (new.calls_function or continued.parts > old.parts)
            ):
                partitions[at] = continued
            else:
                differing.append((old, RecordedPartition.of(new)))
    if differing and not overwrite:
        raise InputError(refusal(folder, differing))
    replaced = {old.id for old, _ in differing}
    staying = {
        s.partition.id: s for s in find_statuses(folder, begun) if s.partition.id not in replaced
    }
    tables = _tables_of(partitions)
    relevant = [s for s in staying.values() if s.partition.tables[0] in tables]
    shapes = _shapes(folder, relevant, games, tables)
    keys = {name: table.keys.names for name, table in tables.items()}
    keys |= {status.partition.tables[0]: list(status.partition.keys) for status in relevant}
    planned: list[PlannedPartition] = []
    notes: list[str] = []
    if orphans := receipted_ids(folder) - {entry.id for entry in recorded}:
        notes.append(
            f"{folder} holds {units.count(len(orphans), 'partition')} missing from the run's "
            "record. Queries leave them out until the config that made them is run again."
        )
    for old, new in zip(earlier, partitions, strict=True):
        status = staying.get(old.id) if old else None
        if status and _has_grown(status.partition, new):
            status = replace(status, partition=status.partition.grown_to(new))
        if not (status and status.complete):
            notes += _check_fit(new, shapes, games)
        status = status or PartitionStatus(RecordedPartition.of(new, keys.get(new.tables[0].name)))
        for name in present.files(status.partition):
            if not (old and old.owns(name)):
                raise InputError(
                    f"{name} in {folder} is not this run's, and the run would write over it. "
                    "Move it away, or choose another --out."
                )
        code = _code_digest(games, new)
        sizes = present.checkpoints(status.partition)
        saved = sum(size for name, size in sizes.items() if f"/{code}/" in name)
        if not status.complete and (unusable := sum(sizes.values()) - saved):
            notes.append(
                f"{new.name}: {units.size(unusable)} of checkpoints were written by another "
                "version of the code, so that work is done again. They are deleted when the game "
                "is finished."
            )
        in_folder = [shapes.get(table.name, tables[table.name]) for table in new.tables]
        planned.append(PlannedPartition(new, status, in_folder, code, saved))
    writes = any(not each.status.complete for each in planned)
    wanted = {each.status.partition.id for each in planned}
    kept = {status.partition.name for status in staying.values()}
    fresh = [each.status.partition for each in planned if each.status.partition.name not in kept]
    return Changes(
        planned,
        others=[status.partition for key, status in staying.items() if key not in wanted],
        dropped=[old for old in recorded if old.id not in staying],
        notes=list(dict.fromkeys(notes)),
        format_version=FORMAT_VERSION if writes else record.format_version,
        stamps={
            **{entry.name: uuid.uuid4().hex for entry in fresh},
            **{name: stamp for name, stamp in record.stamps.items() if name in kept},
        },
    )


def apply_changes(
    folder: Folder,
    changes: Changes,
    name: str,
    config: Mapping[str, Any],
    cluster: Mapping[str, Any] | None,
) -> None:
    """Remove the files of overwritten partitions, and write the run's record.

    The order matters: a run that is killed at any step leaves no file under the wrong settings.
    """
    files = table_files(folder, (table for old in changes.dropped for table in old.tables))
    folder.remove([file for file in files if any(old.owns(file) for old in changes.dropped)])
    fresh = [t.status.partition for t in changes.planned if not t.status.has_receipts]
    for key in {entry.id for entry in (*changes.dropped, *fresh)} & receipted_ids(folder):
        folder.remove_tree(f"{layout.RECEIPTS}/{key}")
    for old in changes.dropped:
        for home in layout.CHECKPOINTS, layout.KEPT, layout.FUNCTIONS:
            folder.remove_tree(f"{home}/{old.id}")
    given = {a.digest: a for t in changes.planned for a in attachments_in(t.partition.settings)}
    for key, attachment in given.items():
        if not read_attachment(folder, file := f"{layout.INPUTS}/{key}"):
            folder.write({file: [attachment.content]})
    entries = [*changes.others, *(each.status.partition for each in changes.planned)]
    version = changes.format_version
    by_name = {entry.name: entry for entry in entries}
    record = Record(name, config, current_versions(), by_name, version, cluster, changes.stamps)
    write_record(folder, record)
    for each in changes.planned:
        key = each.status.partition.id
        for part, damages in each.status.damaged.items():
            folder.remove([damage.file for damage in damages])
            folder.remove([layout.damage_mark(key, part), layout.receipt(key, part)])
    with contextlib.suppress(OSError):  # A store that refuses deletes can still be added to.
        _remove_leftovers(folder, changes, entries)


def _remove_leftovers(
    folder: Folder, changes: Changes, entries: Sequence[RecordedPartition]
) -> None:
    """Remove half-written files, unused saved inputs, and the checkpoints of finished work."""
    unused = {file for old in changes.dropped for file in attached_files(old.settings)}
    unused -= {file for entry in entries for file in attached_files(entry.settings)}
    folder.remove([*folder.files(layout.STAGING), *unused])
    checkpointed = {"/".join(file.split("/")[:4]) for file in folder.files(layout.CHECKPOINTS)}
    for status in (each.status for each in changes.planned):
        finished = {layout.checkpoints(status.partition.id, part) for part in status.finished}
        for under in checkpointed & finished:
            folder.remove_tree(under)


class _Listing:
    """The files and checkpoints that the folder has for some partitions, listed once."""

    def __init__(self, folder: Folder, entries: Sequence[RecordedPartition]) -> None:
        self._by_folder: dict[str, dict[str, int]] = {}
        for name, file in table_files(folder, (t for e in entries for t in e.tables)).items():
            self._by_folder.setdefault(name.rpartition("/")[0], {})[name] = file.size
        for home in (layout.CHECKPOINTS, layout.KEPT):
            for name, file in folder.files(home).items():
                partition_id = name.removeprefix(f"{home}/").partition("/")[0]
                self._by_folder.setdefault(partition_id, {})[name] = file.size

    def files(self, entry: RecordedPartition) -> list[str]:
        homes = (layout.partition_folder(table, entry.keys) for table in entry.tables)
        return [
            name for home in homes for name in self._by_folder.get(home, ()) if entry.owns(name)
        ]

    def checkpoints(self, entry: RecordedPartition) -> dict[str, int]:
        return self._by_folder.get(entry.id, {})


def _read_record(folder: Folder) -> Record:
    """Return a folder's record, or an empty one if the folder is new or has lost its record."""
    if folder.exists(layout.RECORD) or receipted_ids(folder):
        with contextlib.suppress(RecordError):
            return salvage_record(folder)
    # A run that was killed before its record was written leaves `_run` alone.
    elif others := [name for name in folder.children() if name != layout.RUN]:
        raise InputError(
            f"{folder} is not empty (it holds {others[0]}) and is not a run's folder. "
            "Choose a new or empty one with --out."
        )
    return Record("", {}, {}, {})


def _recorded(
    folder: Folder, record: Record, partitions: Sequence[Partition]
) -> list[RecordedPartition]:
    """Return the record's partitions, and those of the config that only receipts still show."""
    entries, receipted = [*record.partitions.values()], receipted_ids(folder)
    for new in partitions:
        entry = RecordedPartition.of(new)
        if entry.id in receipted and not any(old.shares_folder_with(new) for old in entries):
            entries.append(entry)
    return entries


def _shapes(
    folder: Folder, statuses: Sequence[PartitionStatus], games: Games, tables: Mapping[str, Table]
) -> dict[str, Table]:
    """Return the columns that each table must have in this folder.

    A recorded partition fixes its table's keys, and the extra columns of a user's own points, even
    before it has an undamaged file.
    """
    shapes = held_shapes(folder, statuses, tables)
    for entry in (status.partition for status in statuses if not status.finished):
        if attached_files(entry.settings) and (partition := entry.replan(folder, games)):
            shapes = {table.name: table for table in partition.tables} | shapes
        for table in (tables[name] for name in entry.tables if name in tables):
            if absent := [key for key in table.keys.names if key not in entry.keys]:
                keys = table.keys.empty_table().drop_columns(absent).schema
                shapes.setdefault(table.name, replace(table, keys=keys))
    return shapes


def _tables_of(partitions: Sequence[Partition]) -> dict[str, Table]:
    """Return the partitions' tables by name. All files of a table must have the same columns."""
    versions: dict[str, list[Table]] = {}
    for table in (table for partition in partitions for table in partition.tables):
        versions.setdefault(table.name, []).append(table)
    return {name: with_all_columns(tables) for name, tables in versions.items()}


def _continued(
    old: RecordedPartition, new: Partition, folder: Folder, games: Games
) -> Partition | None:
    """Return a plan for the rows of `new` that reuses the files of the earlier `old`, or None."""
    if replace(old, grown_from=None) == RecordedPartition.of(new):
        return new
    if (today := old.replan(folder, games)) is None:
        return None
    if as_json(today.settings) == as_json(new.settings):
        return new
    return new.grown_from(today)


def _has_grown(old: RecordedPartition, new: Partition) -> bool:
    """Tell whether a partition has more parts than before or, for a function, another axis."""
    return new.parts > old.parts or (new.calls_function and as_json(new.settings) != old.settings)


def _check_fit(partition: Partition, shapes: Mapping[str, Table], games: Games) -> Iterator[str]:
    """Raise `InputError` if new results do not fit the schemas of the folder's existing tables.

    Yield a note for each table from which newer columns must be left out.
    """
    for table in partition.tables:
        if held := shapes.get(table.name):
            standard = games.tables.get(table.name, table)
            if dropped := check_fit(partition, table, held, standard):
                partition.require_columns(table.name, dropped)
                yield (
                    f"The folder's table {table.name} was written before the columns "
                    f"{', '.join(dropped)} existed, so they are left out. To get them, choose a "
                    "new --out."
                )


def _code_digest(games: Games, partition: Partition) -> str:
    """Return a checksum of the source code of the solvers and of the partition's sweep."""
    section = games.owner(partition.tables[0].name)
    packages = [games.modules[section]] if section else []
    return digest(source_digests("gamesweep.solvers", *packages))

"""A snapshot of a run's folder: its saved settings, and which files are finished or damaged."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.store.attempts import read_attempts
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.receipts import PartitionStatus, find_statuses
from gamesweep.pipeline.store.record import Record, read_record, salvage_record


@dataclass(frozen=True)
class Snapshot:
    folder: Folder
    record: Record
    statuses: Sequence[PartitionStatus]

    @classmethod
    def of(cls, folder: Folder) -> Snapshot:
        record = dataclasses.replace(read_record(folder), attempts=read_attempts(folder))
        return cls(folder, record, find_statuses(folder, record.partitions.values()))

    @property
    def complete(self) -> bool:
        return all(status.complete for status in self.statuses)

    def refuse_if_overwritten(self) -> None:
        """Raise `RunError` if the files that this snapshot lists now belong to another sweep."""
        now = salvage_record(self.folder)
        for entry in (status.partition for status in self.statuses if status.finished):
            same_id = entry.name in now.partitions and now.partitions[entry.name].id == entry.id
            if not same_id or now.stamps.get(entry.name) != self.record.stamps.get(entry.name):
                raise RunError(
                    f"{self.folder} has been overwritten since these results were opened. Open it "
                    "again with gamesweep.open_results, and give each sweep an out= of its own."
                )

    @property
    def kept_bytes(self) -> int:
        return sum(sum(s.kept.get(p, {}).values()) for s in self.statuses for p in s.finished)

    @functools.cached_property
    def row_counts(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for status in self.statuses:
            for receipt in status.finished.values():
                for table, file in receipt.items():
                    counts[table] = counts.get(table, 0) + file.rows
        return counts

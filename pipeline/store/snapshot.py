"""A snapshot of a run's folder: its saved settings, and which files are finished or damaged."""

from __future__ import annotations

import contextlib
import functools
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.lease import live_claims
from gamesweep.pipeline.store.receipts import PartitionStatus, find_statuses
from gamesweep.pipeline.store.record import Attempt, Record, read_record, salvage_record


@dataclass(frozen=True)
class Snapshot:
    folder: Folder
    record: Record
    statuses: Sequence[PartitionStatus]

    @classmethod
    def of(cls, folder: Folder) -> Snapshot:
        record = replace(read_record(folder), attempts=tuple(_attempts(folder)))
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
    def row_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for receipt in (each for status in self.statuses for each in status.finished.values()):
            counts.update({table: file.rows for table, file in receipt.items()})
        return counts


def _attempts(folder: Folder) -> Iterator[Attempt]:
    """Yield every `run` command that computed something in the folder, oldest first."""
    live, _ = live_claims(folder, time.time())
    for name, text in folder.read(sorted(folder.files(layout.ATTEMPTS))).items():
        token = name.rpartition("/")[2].removesuffix(".json")
        with contextlib.suppress(ValueError, TypeError):
            attempt = Attempt(**json.loads(text))
            is_killed = attempt.outcome == "running" and layout.lease(token) not in live
            yield replace(attempt, outcome="killed", seconds_left=None) if is_killed else attempt

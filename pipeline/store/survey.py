"""What a run's folder holds at one moment."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.store.folder import Folder
from pipeline.store.lease import read_attempts
from pipeline.store.receipts import Stock, take_stock
from pipeline.store.record import Record, read_record


@dataclass(frozen=True)
class Survey:
    folder: Folder
    record: Record
    stocks: Sequence[Stock]

    @classmethod
    def of(cls, folder: Folder) -> Survey:
        record = dataclasses.replace(read_record(folder), attempts=read_attempts(folder))
        return cls(folder, record, take_stock(folder, record.partitions.values()))

    @property
    def complete(self) -> bool:
        return all(stock.complete for stock in self.stocks)

    @functools.cached_property
    def row_counts(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for stock in self.stocks:
            for receipt in stock.finished.values():
                for table, file in receipt.items():
                    counts[table] = counts.get(table, 0) + file.rows
        return counts

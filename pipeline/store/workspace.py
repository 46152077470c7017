"""One part's place in the run's folder, as the tasks see it."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from pipeline.errors import RunError
from pipeline.plan import Partition, Table
from pipeline.store import layout
from pipeline.store.checkpoints import StoredCheckpoints
from pipeline.store.folder import Folder
from pipeline.store.parquet import encode
from pipeline.store.receipts import FileReceipt, checksum, encode_receipt
from pipeline.store.record import RecordedPartition


@dataclass(frozen=True)
class PartWorkspace:
    folder: Folder
    token: str
    """Of the lease under which the part is computed."""
    partition_id: str
    part: int
    files: tuple[tuple[Table, str], ...]

    @classmethod
    def of(
        cls, folder: Folder, token: str, partition: Partition, entry: RecordedPartition, part: int
    ) -> PartWorkspace:
        names = entry.files(part)
        files = tuple((table, names[table.name]) for table in partition.tables)
        return cls(folder, token, entry.id, part, files)

    @property
    def checkpoints(self) -> StoredCheckpoints:
        return StoredCheckpoints(self.folder, layout.checkpoints(self.partition_id, self.part))

    @property
    def published(self) -> bool:
        return self.folder.exists(layout.receipt(self.partition_id, self.part))

    def publish(self, rows: Mapping[str, pa.Table]) -> None:
        receipt, contents = {}, {}
        for table, name in self.files:
            content = encode(table, rows[table.name])
            crc32 = zlib.crc32(content)
            receipt[table.name] = FileReceipt(len(rows[table.name]), content.size, crc32)
            # A reader may have the file open from a task that ran twice: leave it be.
            if not (self.folder.exists(name) and checksum(self.folder, name) == crc32):
                contents[name] = [content]
        contents[layout.receipt(self.partition_id, self.part)] = [encode_receipt(receipt)]
        # A task can outlive its run on a shared cluster, and must not write into the next one's.
        if not self.folder.exists(layout.lease(self.token)):
            raise RunError(f"The run no longer holds {self.folder}.")
        self.folder.write(contents)

    def clear(self) -> None:
        self.folder.remove_tree(self.checkpoints.under)

"""The object through which tasks write checkpoints and result files into a run's folder."""

from __future__ import annotations

import contextlib
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.plan import Table
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.changes import PlannedPartition
from gamesweep.pipeline.store.checkpoints import StoredCheckpoints
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.lease import Lease
from gamesweep.pipeline.store.parquet import encode
from gamesweep.pipeline.store.receipts import FileReceipt, checksum, encode_receipt
from gamesweep.pipeline.store.widening import as_written, with_columns


@dataclass
class PartWorkspace:
    folder: Folder
    token: str
    """The id of the run's lock on the folder. Results are written only while that lock exists."""
    partition_id: str
    part: int
    files: Mapping[str, Table]
    reshaped: bool
    """Whether new rows must be fitted to the different columns of the folder's existing tables."""
    checkpoints: StoredCheckpoints
    kept: StoredCheckpoints
    keeps: bool
    joined: PartWorkspace | None
    """Where to write a second set of tables that the same computation produces, if there is one."""
    published: bool = False
    """Whether `publish` was called on this copy. Each task has its own copy."""

    @classmethod
    def of(cls, lease: Lease, planned: PlannedPartition, part: int) -> PartWorkspace:
        folder, entry = lease.folder, planned.status.partition
        files = {entry.files(part)[table.name]: table for table in planned.tables}
        checkpoints, kept = (
            StoredCheckpoints(folder, f"{home(entry.id, part)}/{planned.code}", entry.name)
            for home in (layout.checkpoints, layout.kept)
        )
        return cls(
            folder,
            lease.token,
            entry.id,
            part,
            files,
            planned.reshaped,
            checkpoints,
            kept,
            planned.partition.keeps_arrays,
            cls.of(lease, planned.joined, part) if planned.joined else None,
        )

    @property
    def receipt(self) -> str:
        return layout.receipt(self.partition_id, self.part)

    def publish(self, rows: Mapping[str, pa.Table], points: int = 1) -> None:
        if self.joined:
            self.joined.publish(rows)
        receipt, contents = {}, {}
        for name, table in self.files.items():
            given = rows[table.name]
            if table.open:
                content = encode(as_written(table, given), given)
            else:
                content = encode(
                    table, with_columns(given, table.columns) if self.reshaped else given
                )
            columns = zlib.crc32(given.schema.serialize()) if table.open else 0
            crc32 = zlib.crc32(content)
            receipt[table.name] = FileReceipt(len(given), content.size, crc32, points, columns)
            # If the task ran twice, a reader may have the identical file open. Do not rewrite it.
            if not (self.folder.exists(name) and checksum(self.folder, name) == crc32):
                contents[name] = [content]
        kept = self.kept.sizes() if self.keeps else {}
        self.folder.flush(list(kept))
        contents[self.receipt] = [encode_receipt(receipt, kept)]
        # A task can outlive its run on a shared cluster, and must not write into a later run.
        if not self.folder.exists(layout.lease(self.token)):
            raise RunError(
                f"This run has lost its lock on {self.folder}, so it cannot write there."
            )
        self.folder.write(contents)
        self.published = True

    def clear(self, published: bool) -> None:
        """Remove this computation's checkpoints and unfinished arrays, ignoring storage errors."""
        with contextlib.suppress(OSError):
            self.folder.remove_tree(layout.checkpoints(self.partition_id, self.part))
            if self.keeps:
                home = layout.kept(self.partition_id, self.part)
                folders = {file.rpartition("/")[0] for file in self.folder.files(home)}
                for under in folders - ({self.kept.under} if published else set()):
                    self.folder.remove_tree(under)
        if self.joined:
            self.joined.clear(published)

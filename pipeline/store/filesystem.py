"""A run's folder as a read-only fsspec file system, for DuckDB and Arrow to read its tables.

This serves buckets, and folders whose path those libraries would misread. DuckDB must be given this
file system itself, never an Arrow dataset on top of it: when a query fails or stops early, DuckDB
holds the GIL while it waits for Arrow's threads, and those threads need the GIL to finish.
"""

from __future__ import annotations

import datetime
import functools
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote, unquote

from fsspec import AbstractFileSystem

from gamesweep.pipeline.store.folder import RangeReader, StorageError
from gamesweep.pipeline.store.snapshot import Snapshot

_FOOTER_BYTES = 1 << 15
_PARALLEL_REQUESTS = 16


class FolderFileSystem(AbstractFileSystem):
    """A read-only fsspec file system of a run's finished files, whose sizes need no request."""

    cachable = False

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self.protocol = f"gamesweep-{uuid.uuid4().hex}"
        self._snapshot = snapshot
        self._footers: dict[str, bytes] = {}
        self._sizes = {
            name: receipt[table].size
            for status in snapshot.statuses
            for part, receipt in status.finished.items()
            for table, name in status.partition.files(part).items()
        }

    def prefetch_footers(self) -> None:
        """Fetch in parallel the Parquet footers that DuckDB would otherwise request one by one.

        These are the footers of the first file of each partition.
        """
        names = [
            name
            for status in self._snapshot.statuses
            if status.finished
            for name in status.partition.files(min(status.finished)).values()
        ]

        def fetch(name: str) -> bytes:
            return self._read(name, max(self._sizes[name] - _FOOTER_BYTES, 0), self._sizes[name])

        with ThreadPoolExecutor(_PARALLEL_REQUESTS) as threads:
            self._footers = dict(zip(names, threads.map(fetch, names), strict=True))

    def url(self, name: str) -> str:
        """Return the URL of a file of the folder. It holds no wildcard."""
        return f"{self.protocol}://{quote(name, safe='/=')}"

    def glob(self, path: str, *args: Any, **options: Any) -> list[str]:
        return [path]

    def isfile(self, path: str) -> bool:
        """Report every path as a file, so that a missing file raises an error when it is read.

        fsspec's own `isfile` would hide storage errors.
        """
        return True

    def isdir(self, path: str) -> bool:
        return False

    def modified(self, path: str) -> datetime.datetime:
        """Return a fixed modification time, since a connection treats its files as unchanging."""
        return datetime.datetime.fromtimestamp(0, datetime.UTC)

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        return {"name": path, "type": "file", "size": self._sizes[_name(path)]}

    def open(self, path: str, mode: str = "rb", *args: Any, **options: Any) -> RangeReader:
        return RangeReader(functools.partial(self._read, _name(path)), self._sizes[_name(path)])

    def _read(self, name: str, start: int, stop: int) -> bytes:
        footer = self._footers.get(name, b"")
        if (offset := start - self._sizes[name] + len(footer)) >= 0:
            return footer[offset : offset + stop - start]
        try:
            return self._snapshot.folder.read_range(name, start, stop)
        except OSError as error:
            raise StorageError(error.errno, error.strerror, error.filename) from None


def _name(path: str) -> str:
    return unquote(path.rpartition("://")[2])

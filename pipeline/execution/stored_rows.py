"""The files that a user's function has in a run's folder, which the client reads and rewrites."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self, cast

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gamesweep.pipeline.functions.partition import FunctionPartition
from gamesweep.pipeline.functions.refined import function_of
from gamesweep.pipeline.store import widening
from gamesweep.pipeline.store.changes import PlannedPartition
from gamesweep.pipeline.store.lease import Lease
from gamesweep.pipeline.store.receipts import find_statuses
from gamesweep.pipeline.store.workspace import PartWorkspace


class StoredRows:
    def __init__(self, planned: PlannedPartition, lease: Lease) -> None:
        self.planned, self.lease = planned, lease
        self.folder, self.status, self.id = (
            lease.folder,
            planned.status,
            planned.status.partition.id,
        )
        self.function = cast(FunctionPartition, function_of(planned.partition))
        self.is_refined = self.function is not planned.partition

    def now(self) -> Self:
        """Return a copy that also has the files that were finished since the run began."""
        (status,) = find_statuses(self.folder, [self.status.partition])
        return type(self)(replace(self.planned, status=status), self.lease)

    def file(self, part: int) -> str:
        return self.status.partition.files(part)[self.function.table.name]

    def workspace(self, part: int) -> PartWorkspace:
        return PartWorkspace.of(self.lease, self.planned, part)

    def read(self, part: int) -> pa.Table:
        with self.folder.open(self.file(part)) as file:
            return pq.ParquetFile(pa.BufferReader(file.read())).read()

    def rewrite(self, part: int, rows: pa.Table) -> None:
        self.workspace(part).publish({self.function.table.name: rows}, self.status.span(part))

    def by_schema(self) -> Iterator[tuple[pa.Schema, list[int]]]:
        """Yield each schema that finished files have, with the numbers of those files."""
        for parts in self.status.by_columns(self.function.table.name):
            with self.folder.open(self.file(parts[0])) as file:
                schema = pq.read_schema(file)
            yield schema, parts

    @cached_property
    def failures(self) -> dict[int, np.ndarray]:
        """The rows whose failure this run tries again, by the number of their file."""
        failures = {}
        for schema, parts in self.by_schema() if self.function.retries else ():
            for part in parts if any(map(widening.is_error, schema)) else ():
                with self.folder.open(self.file(part)) as file:
                    errors = pq.ParquetFile(file).read([widening.ERROR.name])[0]
                if errors.null_count < len(errors):
                    failures[part] = np.flatnonzero(errors.is_valid())
        return dict(sorted(failures.items()))

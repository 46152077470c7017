"""Reading a run's tables.

Only the files of finished parts are read, each by its name, with keys taken from the record. So a
foreign file, or an `a=b` or a `*` in the folder's own path, cannot change an answer.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from solvers.errors import InputError

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa
    import pyarrow.dataset as ds

    from pipeline.plan import Table
    from pipeline.store.folder import Folder
    from pipeline.store.receipts import Stock
    from pipeline.store.record import Record


class Results:
    """A run's tables, as they were when it was opened."""

    def __init__(self, folder: Folder) -> None:
        import dataclasses

        from pipeline.store.lease import read_attempts
        from pipeline.store.receipts import take_stock
        from pipeline.store.record import read_record

        self._folder = folder
        self.record: Record = dataclasses.replace(
            read_record(folder), attempts=read_attempts(folder)
        )
        self.stocks: Sequence[Stock] = take_stock(folder, self.record.partitions.values())
        """For each partition, its finished and its damaged parts."""

    def __repr__(self) -> str:
        state = "complete" if self.complete else "partial"
        return f"<Results at {self.out} ({state}): {', '.join(self.tables)}>"

    @property
    def out(self) -> str:
        """The folder's absolute path, or its URL."""
        return str(self._folder)

    @property
    def complete(self) -> bool:
        """Whether every part of every partition is finished, and none is known to be damaged."""
        return all(stock.complete for stock in self.stocks)

    @property
    def tables(self) -> list[str]:
        """The names of the tables that have a finished file."""
        return list(self.row_counts)

    @functools.cached_property
    def row_counts(self) -> Mapping[str, int]:
        counts: dict[str, int] = {}
        for stock in self.stocks:
            for receipt in stock.finished.values():
                for table, file in receipt.items():
                    counts[table] = counts.get(table, 0) + file.rows
        return counts

    def dataset(self, table: str) -> ds.Dataset:
        """One table, with its partition keys as columns."""
        import pyarrow as pa
        import pyarrow.dataset as ds

        if table not in self._planned:
            raise InputError(f"This run has no table {table!r}. {self._listing()}")
        description = self._planned[table]
        paths, conditions = [], []
        for keys, files in self._files(table):
            terms = [ds.field(k.name) == pa.scalar(keys[k.name], k.type) for k in description.keys]
            condition = functools.reduce(ds.Expression.__and__, terms, ds.scalar(True))
            paths += files
            conditions += [condition] * len(files)
        return ds.FileSystemDataset.from_paths(
            paths,
            schema=pa.schema([*description.columns, *description.keys]),
            format=ds.ParquetFileFormat(),
            filesystem=self._folder.arrow_filesystem(),
            partitions=conditions,
        )

    def sql(self, text: str) -> pa.Table:
        """The answer to a query in DuckDB's SQL, in which each table goes by its name."""
        import duckdb

        try:
            with self.connect() as connection:
                return ask(connection, text).to_arrow_table()
        except duckdb.Error as error:
            raise self.sql_error(error) from None

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A new DuckDB connection with a view of each table, for answers too large to hold."""
        import os
        import tempfile
        import uuid

        import duckdb

        spill = os.path.join(tempfile.gettempdir(), f"gamesweep-{uuid.uuid4().hex}")
        connection = duckdb.connect(
            config={"autoinstall_known_extensions": False, "temp_directory": spill}
        )
        connection.execute("set enable_progress_bar = false")
        # DuckDB's own reader is the quicker, but takes these characters for a pattern.
        plain_path = not re.search(r"^s3://|[*?\[\\]", self.out)
        for table in self._planned:
            if plain_path and table in self.row_counts:
                connection.execute(f'create view "{table}" as {self._select(table)}')
            else:
                connection.register(table, self.dataset(table))
        return connection

    def sql_error(self, error: Exception) -> InputError:
        """DuckDB's complaint about a query, as bad input."""
        hint = f"\n{self._listing()}" if "Table with name" in str(error) else ""
        return InputError(f"The query failed. {str(error).strip()}{hint}")

    @functools.cached_property
    def _planned(self) -> dict[str, Table]:
        from pipeline.sweeps import TABLES

        names = dict.fromkeys(table for stock in self.stocks for table in stock.partition.tables)
        if unknown := [name for name in names if name not in TABLES]:
            raise InputError(f"This gamesweep does not know the table {unknown[0]}. Upgrade it.")
        return {name: TABLES[name] for name in names}

    def _listing(self) -> str:
        return f"Its tables are {', '.join(self._planned)}."

    def _files(self, table: str) -> Iterator[tuple[Mapping[str, str | int], list[str]]]:
        for stock in self.stocks:
            if table in stock.partition.tables and stock.finished:
                names = [stock.partition.files(part)[table] for part in sorted(stock.finished)]
                yield stock.partition.keys, [self._folder.path(name) for name in names]

    def _select(self, table: str) -> str:
        """One scan for each partition, which a filter on the keys drops before it is read."""
        selects = []
        for keys, files in self._files(table):
            columns = ["*", *(_constant(key, keys[key.name]) for key in self._planned[table].keys)]
            paths = ", ".join(map(_quoted, files))
            selects.append(
                f"select {', '.join(columns)} from read_parquet([{paths}], hive_partitioning=false)"
            )
        return " union all ".join(selects)


def ask(connection: duckdb.DuckDBPyConnection, text: str) -> duckdb.DuckDBPyRelation:
    if not connection.extract_statements(text):
        raise InputError('The query is empty. Give one such as "select * from truel limit 5".')
    answer = connection.sql(text)  # None for a statement such as COPY
    return connection.sql("select true as success") if answer is None else answer


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _constant(key: pa.Field, value: str | int) -> str:
    literal = _quoted(value) if isinstance(value, str) else f"({value})::int{key.type.byte_width}"
    return f'{literal} as "{key.name}"'

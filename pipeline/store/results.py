"""Reading a run's tables.

Only the files of finished parts are read, each by its name, with keys taken from the record. So a
foreign file, or an `a=b` or a `*` in the folder's own path, cannot change an answer.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from solvers.errors import InputError

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa
    import pyarrow.dataset as ds

    from pipeline.plan import Table
    from pipeline.store.record import Record
    from pipeline.store.survey import Survey


class Results:
    """A run's tables, as they were when it was opened."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def __repr__(self) -> str:
        state = "complete" if self.complete else "partial"
        return f"<Results at {self.out} ({state}): {', '.join(self.tables)}>"

    @property
    def out(self) -> str:
        """The folder's absolute path, or its URL."""
        return str(self._survey.folder)

    @property
    def complete(self) -> bool:
        """Whether every part of every partition is finished, and none is known to be damaged."""
        return self._survey.complete

    @property
    def tables(self) -> list[str]:
        """The names of the tables that have a finished file."""
        return list(self.row_counts)

    @property
    def row_counts(self) -> Mapping[str, int]:
        return dict(self._survey.row_counts)

    @property
    def record(self) -> Record:
        """The config, the versions, each partition's settings, and each attempt's timings."""
        return self._survey.record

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
            filesystem=self._survey.folder.arrow_filesystem(),
            partitions=conditions,
        )

    def sql(self, text: str) -> pa.Table:
        """The answer to a query in DuckDB's SQL, in which each table goes by its name."""
        with self.connect() as connection, answering(self, connection, text) as answer:
            return answer.to_arrow_table()

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A new DuckDB connection with a view of each table, for answers too large to hold."""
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

    @functools.cached_property
    def _planned(self) -> dict[str, Table]:
        from pipeline.sweeps import TABLES

        names = dict.fromkeys(
            table for stock in self._survey.stocks for table in stock.partition.tables
        )
        if unknown := [name for name in names if name not in TABLES]:
            raise InputError(f"This gamesweep does not know the table {unknown[0]}. Upgrade it.")
        return {name: TABLES[name] for name in names}

    def _listing(self) -> str:
        return f"Its tables are {', '.join(self._planned)}."

    def _files(self, table: str) -> Iterator[tuple[Mapping[str, str | int], list[str]]]:
        for stock in self._survey.stocks:
            if table in stock.partition.tables and stock.finished:
                names = [stock.partition.files(part)[table] for part in sorted(stock.finished)]
                yield stock.partition.keys, [self._survey.folder.path(name) for name in names]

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


@contextlib.contextmanager
def answering(
    results: Results, connection: duckdb.DuckDBPyConnection, text: str
) -> Iterator[duckdb.DuckDBPyRelation]:
    """A query's answer, with DuckDB's complaints, also while it is read, as bad input."""
    import duckdb

    try:
        if not connection.extract_statements(text):
            raise InputError('The query is empty. Give one such as "select * from truel limit 5".')
        answer = connection.sql(text)  # None for a statement such as COPY
        yield connection.sql("select true as success") if answer is None else answer
    except (duckdb.Error, OSError) as error:
        if getattr(error, "errno", None):  # Arrow passes on DuckDB's errors as ones with no number
            raise
        hint = f"\n{results._listing()}" if "Table with name" in str(error) else ""
        raise InputError(f"The query failed. {str(error).strip()}{hint}") from None


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _constant(key: pa.Field, value: str | int) -> str:
    literal = _quoted(value) if isinstance(value, str) else f"({value})::int{key.type.byte_width}"
    return f'{literal} as "{key.name}"'

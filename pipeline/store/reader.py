"""Reading the tables of one run, or of several as one.

Only the files of finished parts are read, each by its name, with keys taken from the record. So a
foreign file, or an `a=b` or a `*` in the folder's own path, cannot change an answer.
"""

from __future__ import annotations

import contextlib
import errno
import functools
import os
import re
import tempfile
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import quote

from gamesweep.pipeline.plan import RUN_COLUMN, Games, Keys, Table, View, column
from gamesweep.pipeline.store.folder import Folder, StorageError
from gamesweep.pipeline.store.locations import refuse_inside_runs
from gamesweep.pipeline.store.record import Record
from gamesweep.pipeline.store.snapshot import Snapshot
from gamesweep.pipeline.store.sql import identifier, number_warning, quoting_hint, string
from gamesweep.solvers.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path

    import duckdb
    import pyarrow as pa
    import pyarrow.dataset as ds


class Reader:
    """Read the tables of runs as they were when opened. Several runs add a column `run`."""

    def __init__(self, snapshots: Mapping[str, Snapshot], games: Games, named: bool) -> None:
        self._snapshots = snapshots
        self._games = games
        self._named = named
        self._first = next(iter(snapshots.values()))

    @property
    def runs(self) -> Mapping[str, str]:
        """Each folder's absolute path or URL, by its name in the column `run`."""
        return {name: str(snapshot.folder) for name, snapshot in self._snapshots.items()}

    @property
    def out(self) -> str:
        """The absolute path or URL of the run's folder, or of the first if several were opened."""
        return str(self._first.folder)

    @property
    def record(self) -> Record:
        """The saved config, library versions, settings and timings of the first run opened."""
        return self._first.record

    @property
    def complete(self) -> bool:
        """Whether all of the runs' result files are finished, and none is known to be damaged."""
        return all(snapshot.complete for snapshot in self._snapshots.values())

    @property
    def tables(self) -> list[str]:
        """The names of the tables that have a finished file."""
        return list(self.row_counts)

    @property
    def views(self) -> list[str]:
        """The names of the views, which queries and plots can read like tables."""
        finished = set(self.tables)
        return [name for name, view in self._views.items() if finished.issuperset(view.reads)]

    @property
    def row_counts(self) -> Mapping[str, int]:
        counts: Counter[str] = Counter()
        for snapshot in self._snapshots.values():
            counts.update(snapshot.row_counts)
        return dict(counts)

    def describe(self, table: str) -> Table:
        """Return a table's keys and columns, including those that older files lack.

        The result has a `description`, and `keys` and `columns` as Arrow schemas.
        """
        if table not in self._described:
            if table in self._views:
                return self._views[table].table
            raise InputError(f"This run has no table {table!r}. {self._listing()}")
        return self._described[table]

    def dataset(self, table: str) -> ds.Dataset:
        """Return one table as an Arrow dataset, with its partition keys as columns."""
        import pyarrow.dataset as ds

        if table in self._views:
            raise InputError(f'{table} is a view, with no files. Read it by sql("from {table}").')
        self._refuse_if_overwritten()
        parts = [self._dataset(run, self.describe(table)) for run in self._snapshots]
        return ds.dataset(parts) if len(parts) > 1 else parts[0]

    def sql(self, text: str) -> pa.Table:
        """Run a query in DuckDB's SQL, with each table under its name, into an Arrow table."""
        with run_user_query(self, text) as answer:
            return answer.to_arrow_table()

    def connect(self) -> duckdb.DuckDBPyConnection:
        """Open a DuckDB connection with a view of each table, for results too large to hold.

        The caller closes it.
        """
        import duckdb

        self._refuse_if_overwritten()
        spill = os.path.join(tempfile.gettempdir(), f"gamesweep-{uuid.uuid4().hex}")
        connection = duckdb.connect(
            config={"autoinstall_known_extensions": False, "temp_directory": spill}
        )
        # In Jupyter without ipywidgets there is no bar, and DuckDB refuses even to turn it off.
        with contextlib.suppress(duckdb.InvalidInputException):
            connection.execute("set enable_progress_bar = false")
        paths: dict[str, Callable[[str], str]] = {}
        for run, snapshot in self._snapshots.items():
            if snapshot.folder.has_plain_path():
                paths[run] = snapshot.folder.path
            else:
                from gamesweep.pipeline.store.filesystem import FolderFileSystem

                connection.register_filesystem(filesystem := FolderFileSystem(snapshot))
                filesystem.prefetch_footers()
                paths[run] = filesystem.url
        selects = {n: self._select(connection, t, paths) for n, t in self._described.items()}
        selects |= {name: view.sql for name, view in self._views.items()}
        with _storage_errors_restored():
            for name, select in selects.items():
                connection.execute(f"create view {identifier(name)} as {select}")
        return connection

    def _refuse_if_overwritten(self) -> None:
        for snapshot in self._snapshots.values():
            snapshot.refuse_if_overwritten()

    @functools.cached_property
    def _views(self) -> dict[str, View]:
        partitions = [each.partition for s in self._snapshots.values() for each in s.statuses]
        views: list[View] = []
        for game in (game for game in self._games.values() if hasattr(game, "views")):
            own = {table.name for table in game.TABLES}
            keys = [partition.keys for partition in partitions if own & set(partition.tables)]
            views += game.views(self._described, keys)
        return {view.table.name: view for view in views if view.table.name not in self._described}

    @functools.cached_property
    def _described(self) -> dict[str, Table]:
        import pyarrow as pa

        from gamesweep.pipeline.store.shapes import held_shapes, union_of

        self._refuse_if_overwritten()
        known, snapshots = self._games.tables, self._snapshots.values()
        held = [held_shapes(snapshot.folder, snapshot.statuses, known) for snapshot in snapshots]
        run = pa.schema(
            [column(RUN_COLUMN, pa.string(), "The folder that holds the row")] * self._named
        )
        described = {}
        for name in (t for s in snapshots for each in s.statuses for t in each.partition.tables):
            shapes = [each[name] for each in (*held, known) if name in each]
            # A function's columns are unknown until it has a finished file.
            if any(shape.columns for shape in shapes) and name not in described:
                keys = union_of([*(shape.keys for shape in shapes), run])
                columns = union_of([shape.columns for shape in shapes])
                described[name] = replace(shapes[0], keys=keys, columns=columns)
        return described

    def _listing(self) -> str:
        if not self._described:
            return "It has no finished rows yet."
        return f"Its tables are {', '.join([*self._described, *self._views])}."

    def _partitions(self, run: str, table: Table) -> Iterator[tuple[Keys, list[str]]]:
        for status in self._snapshots[run].statuses:
            entry = status.partition
            for parts in status.by_columns(table.name) if table.name in entry.tables else ():
                names = [entry.files(part)[table.name] for part in parts]
                yield {RUN_COLUMN: run, **table.added_keys, **entry.keys}, names

    def _dataset(self, run: str, table: Table) -> ds.Dataset:
        import pyarrow as pa
        import pyarrow.dataset as ds
        import pyarrow.fs

        from gamesweep.pipeline.store.filesystem import FolderFileSystem

        names, conditions = [], []
        for keys, own in self._partitions(run, table):
            terms = [
                ds.field(key.name) == pa.scalar(keys[key.name], key.type)
                for key in table.keys
                if key.name in keys
            ]
            names += own
            condition = functools.reduce(ds.Expression.__and__, terms, ds.scalar(True))
            conditions += [condition] * len(own)
        folder = self._snapshots[run].folder
        if folder.has_plain_path():
            filesystem, paths = pyarrow.fs.LocalFileSystem(), list(map(folder.path, names))
        else:
            handler = pyarrow.fs.FSSpecHandler(FolderFileSystem(self._snapshots[run]))
            filesystem, paths = pyarrow.fs.PyFileSystem(handler), list(map(quote, names))
        schema = pa.schema([*table.columns, *table.keys])
        files = ds.FileSystemDataset.from_paths(
            paths, schema, ds.ParquetFileFormat(), filesystem, conditions
        )
        record = self._snapshots[run].record
        if table.open and record.partitions.keys() - record.stamps.keys():
            # Earlier releases wrote statistics for columns with NaN, and Arrow cannot ignore them.
            floats = (ds.field(each.name) for each in schema if each.type == pa.float64())
            if any(files.count_rows(each.is_nan()) for each in floats):
                return ds.dataset(files.to_table())
        return files

    def _select(
        self,
        connection: duckdb.DuckDBPyConnection,
        table: Table,
        paths: Mapping[str, Callable[[str], str]],
    ) -> str:
        """Return SQL with a scan for each partition, so that a filter on keys skips whole scans."""
        import pyarrow as pa

        schema = pa.schema([*table.columns, *table.keys])
        empty = connection.from_arrow(pa.Table.from_batches([], schema))
        types = dict(zip(schema.names, empty.types, strict=True))

        def constant(name: str, value: str | int | None = None) -> str:
            literal = "null" if value is None else string(str(value))
            return f"{literal}::{types[name]} as {identifier(name)}"

        # Earlier releases wrote statistics for columns with NaN, by which DuckDB would skip rows.
        options = ", can_have_nan=true" * table.open
        # An empty first select fixes the order of the columns, and adds those that no file has.
        selects = [f"select {', '.join(map(constant, types))} where false"]
        for run, path in paths.items():
            for keys, names in self._partitions(run, table):
                constants = (constant(key, keys.get(key)) for key in table.keys.names)
                files = ", ".join(string(path(name)) for name in names)
                selects.append(
                    f"select {', '.join(['*', *constants])} "
                    f"from read_parquet([{files}], hive_partitioning=false{options})"
                )
        return " union all by name ".join(selects)


def records_of(reader: Reader) -> list[Record]:
    """Return the record of each run that is open."""
    return [snapshot.record for snapshot in reader._snapshots.values()]


def refuse_inside(reader: Reader, place: Folder | Path) -> None:
    """Raise `InputError` if an output file would lie in the tables or the `_run` of any run."""
    refuse_inside_runs(place, reader._games, *reader.runs.values())


@contextlib.contextmanager
def run_user_query(reader: Reader, text: str) -> Iterator[duckdb.DuckDBPyRelation]:
    """Run SQL that a user wrote, and point out columns whose names need quotes in it."""
    schemas = (schema for t in reader._described.values() for schema in (t.keys, t.columns))
    columns = {name.lower() for schema in schemas for name in schema.names}
    if warning := number_warning(text, columns):
        warnings.warn(warning, stacklevel=1)
    try:
        with reader.connect() as connection, run_query(reader, connection, text) as answer:
            yield answer
    except InputError as error:
        if hint := quoting_hint(text, columns):
            raise InputError(f"{error}\n{hint}") from error
        raise


@contextlib.contextmanager
def run_query(
    reader: Reader, connection: duckdb.DuckDBPyConnection, text: str
) -> Iterator[duckdb.DuckDBPyRelation]:
    """Yield a query's result. DuckDB's errors, also while it is read, become `InputError`."""
    import duckdb

    try:
        if not connection.extract_statements(text):
            raise InputError('The query is empty. Give one such as "select * from truel limit 5".')
        with _storage_errors_restored():
            answer = connection.sql(text)  # None for a statement such as COPY
            yield connection.sql("select true as success") if answer is None else answer
    except (duckdb.Error, OSError) as error:
        if getattr(error, "errno", None):  # Arrow passes on DuckDB's errors as ones with no number
            raise
        hint = f"\n{reader._listing()}" if "Table with name" in str(error) else ""
        raise InputError(f"The query failed. {str(error).strip()}{hint}") from error


@contextlib.contextmanager
def _storage_errors_restored() -> Iterator[None]:
    """Raise `StorageError` when DuckDB reports a storage failure as text in its own error."""
    import duckdb

    try:
        yield
    except (duckdb.Error, OSError) as error:
        if failure := re.search(r"Storage\w*Error: (.*)", str(error)):
            raise StorageError(errno.EIO, failure[1]) from None
        raise

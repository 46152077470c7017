"""Query a run for the report. All data comes from SQL that a reader could also run."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from gamesweep.pipeline.plan import Table
from gamesweep.pipeline.store.reader import Reader, run_query
from gamesweep.pipeline.store.sql import identifier, string
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa
    import pyarrow.dataset as ds


T = TypeVar("T")
_LONGEST_LABELS = 200
_MOST_HELD_ROWS = 2_000_000


class NothingToDraw(InputError):
    """The run has no data for a figure. The report skips the figure, and prints this message."""


class Rows:
    """A query's answer as NumPy columns. A null number is NaN."""

    def __init__(self, columns: dict[str, np.ndarray]) -> None:
        self.columns = columns

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def keep(self, which: np.ndarray) -> Rows:
        return Rows({name: column[which] for name, column in self.columns.items()})

    def where(self, **wanted: object) -> Rows:
        which = np.ones(len(self), dtype=bool)
        for name, value in wanted.items():
            which &= self[name] == value
        return self.keep(which)

    def distinct(self, name: str) -> list[Any]:
        return sorted(set(self[name].tolist()))

    def telling_apart(self, group: str, names: Sequence[str]) -> list[str]:
        """Return each of these columns that splits the groups further than those before it do."""
        groups, found = np.unique(self[group], return_inverse=True)[1], []
        for name in names:
            pairs = groups * len(self) + np.unique(self[name], return_inverse=True)[1]
            finer = np.unique(pairs, return_inverse=True)[1]
            if finer.max(initial=0) > groups.max(initial=0):
                groups = finer
                found.append(name)
        return found


class Source:
    """A run's tables, with a cache of query results, since several figures run the same query."""

    def __init__(self, results: Reader) -> None:
        if not isinstance(results, Reader):
            raise InputError(
                f"{quoted(results)} is not an opened run: use gamesweep.open_results(out)"
            )
        self.results = results
        self.tables = frozenset(results.tables)
        self._answers: dict[str, pa.Table] = {}
        self._held: dict[str, str] = {}
        self._datasets: dict[str, ds.Dataset] = {}

    @cached_property
    def connection(self) -> duckdb.DuckDBPyConnection:
        connection = self.results.connect()
        # DuckDB's file cache would keep in memory everything that the queries have read.
        return connection.execute("SET enable_external_file_cache = false")

    def records(self, sql: str) -> list[dict[str, Any]]:
        return self._answer(sql).to_pylist()

    def rows(self, sql: str) -> Rows:
        answer = self._answer(sql)
        return Rows({name: answer[name].to_numpy() for name in answer.column_names})

    def table(self, sql: str) -> pa.Table:
        """Return a query's answer without keeping it, as befits a large one that is used once."""
        quick = reduce(lambda text, held: text.replace(*held), self._held.items(), sql)
        with run_query(self.results, self.connection, quick) as answer:
            return answer.to_arrow_table()

    def subquery(self, query: str) -> str:
        """Return a query in brackets, to follow FROM.

        Unless its answer is very large, it is run only once, however many queries contain it.
        """
        enclosed = f"(\n{query}\n)"
        if enclosed not in self._held:
            name, first = f"_held{len(self._held)}", f"FROM {enclosed} LIMIT {_MOST_HELD_ROWS}"
            with run_query(self.results, self.connection, first) as answer:
                answer.to_table(name)
            if self.records(f"SELECT count(*) AS rows FROM {name}")[0]["rows"] == _MOST_HELD_ROWS:
                self.connection.execute(f"DROP TABLE {name}")
                name = enclosed
            self._held[enclosed] = name
        return enclosed

    def narrowed(self, keys: Mapping[str, str | int]) -> Source:
        """Return a source in which each table with these keys holds only that one partition.

        DuckDB plans a query over every partition of a table before it drops any. So asking each
        of many partitions a question through the whole table would take quadratic time.
        """
        import pyarrow.dataset as ds

        narrow = Source(self.results)
        narrow.connection = self.connection.cursor()
        wanted = reduce(operator.and_, (ds.field(key) == value for key, value in keys.items()))
        for table in self.tables:
            if not keys.keys() <= set(self.results.describe(table).keys.names):
                continue
            if table not in self._datasets:
                self._datasets[table] = self.results.dataset(table)
            narrow.connection.register(table, self._datasets[table].filter(wanted))
        return narrow

    def require(self, table: str) -> None:
        if table not in self.tables:
            raise NothingToDraw(f"The run has no rows in the table {table}.")

    def _answer(self, sql: str) -> pa.Table:
        if sql not in self._answers:
            self._answers[sql] = self.table(sql)
        return self._answers[sql]


def labels_sql(source: Source, standard: Table) -> str:
    """Return SQL that joins the columns a user added to a table into one text, or "" for none."""
    held = source.results.describe(standard.name).columns.names
    own = [name for name in held if name not in standard.columns.names]
    texts = ", ".join(f"{literal(f'{name}: ')} || {identifier(name)}" for name in own)
    return f"left(concat_ws('; ', {texts}), {_LONGEST_LABELS})" if own else ""


def literal(value: str | float) -> str:
    if isinstance(value, str):
        return string(value)
    text = str(value)
    if text in ("nan", "inf", "-inf"):
        return f"'{text}'::DOUBLE"
    # DuckDB reads 0.6666666666666666 as a DECIMAL, which it may turn into a neighbouring double.
    return f"{text}e0" if isinstance(value, float) and len(text) > 12 and "e" not in text else text


def one_of(expression: str, values: Iterable[str | float | None]) -> str:
    values = list(values)
    texts = [literal(value) for value in values if value is not None]
    test = (
        f"{expression} = {texts[0]}" if len(texts) == 1 else f"{expression} IN ({', '.join(texts)})"
    )
    if None not in values:
        return test
    return f"({test} OR {expression} IS NULL)" if texts else f"{expression} IS NULL"


def equal(**wanted: str | float) -> str:
    return " AND ".join(one_of(name, [value]) for name, value in wanted.items())


def spread(items: Sequence[T], most: int) -> list[T]:
    """Return up to `most` evenly spaced items, including the last and, if possible, the first."""
    if len(items) <= most:
        return list(items)
    return [items[round(at)] for at in np.linspace(len(items) - 1, 0, most)[::-1]]

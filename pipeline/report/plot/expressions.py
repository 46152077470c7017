"""A plot's SQL expressions: the table that they fit, and what kind of value each gives."""

import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import duckdb

from gamesweep.pipeline.report import design
from gamesweep.pipeline.report.plot.options import Plot
from gamesweep.pipeline.report.source import NothingToDraw, Source
from gamesweep.pipeline.report.words import listing
from gamesweep.pipeline.store.sql import identifier, number_warning, quoting_hint
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted, unknown

Kind = Literal["real", "whole", "truth", "text"]
FEW_LABELS = 25
"""The most values that get a labelled slot each on an axis."""


@dataclass(frozen=True)
class Expression:
    text: str
    """The SQL expression as the user typed it."""
    kind: Kind
    is_column: bool
    """Whether the text is exactly a column's name, even one such as `2024` or `group`."""

    @property
    def is_number(self) -> bool:
        return self.kind in ("real", "whole")

    @property
    def sql(self) -> str:
        return _enclosed(self.text, self.is_column)

    def cast(self) -> str:
        """Return SQL that casts the expression to a double if it is a number, and else to text."""
        return f"{self.sql}::DOUBLE" if self.is_number else f"{self.sql}::VARCHAR"


@dataclass(frozen=True)
class SqlTable:
    """The table, view or query from which a plot reads its rows."""

    name: str
    """What captions call it, such as "the table truel"."""
    sql: str
    """The SQL that follows FROM."""
    columns: Sequence[str]
    """The table's column names: partition keys, swept inputs, results, and last `point`."""
    expressions: Mapping[str, Expression] = field(default_factory=dict)
    """The plot's expressions, by their text."""
    is_refined: bool = False
    unsettled: str = "false"
    """SQL for whether floating-point rounding decided a near tie in a row's shootout."""
    parameters: Sequence[str] = ()
    is_irregular: bool = False
    """Whether the swept `parameters` come from a sample or from a user's table of points."""

    def named_in(self, text: str) -> list[str]:
        words = re.findall(r"\w+", text.lower())
        return [column for column in self.columns if column.lower() in words]


def choose_table(source: Source, plot: Plot) -> SqlTable:
    """Return the plot's query, or the one table or else view that has all the plot's columns."""
    if not source.tables:
        raise NothingToDraw(
            "The run has no finished rows yet. Let `gamesweep run` finish some first."
        )
    views = source.results.views
    every = {name: _stored(source, name) for name in [*source.results.tables, *views]}
    if plot.sql is not None:
        every = {"": _answer(source, plot.sql)}
    elif plot.table is not None and plot.table not in every:
        raise NothingToDraw(str(unknown("table", plot.table, sorted(every))))
    options = ("x", "y", "color", "where", "panels", "by")
    asked = [(name, text) for name in options for text in _all(getattr(plot, name))]
    tables = [plot.table] if plot.table else list(every)
    known = {column.lower() for table in every.values() for column in table.columns}
    tried = {name: [_try(source, every[name], *one, known) for one in asked] for name in tables}
    faults = {name: [e for e in found if isinstance(e, str)] for name, found in tried.items()}
    fitting = [name for name in tables if not faults[name]]
    if not fitting:
        # A view has the most columns, so it has the best suggestion for a misspelt one.
        nearest = min(tables, key=lambda name: (len(faults[name]), name not in views))
        raise InputError(faults[nearest][0])
    best, *others = [name for name in fitting if name not in views] or fitting
    if others:
        both = listing([best, *others])
        raise InputError(f"{both} have these columns. Choose with `table={best!r}`.")
    found = {e.text: e for e in tried[best] if isinstance(e, Expression)}
    for expression in found.values():
        if not expression.is_column and (warning := number_warning(expression.text, known)):
            warnings.warn(warning, stacklevel=1)
    table = replace(every[best], expressions=found)
    return _with_slots_for_none(source, plot, table) if best == "results" else table


def _stored(source: Source, name: str) -> SqlTable:
    described = source.results.describe(name)
    return SqlTable(
        f"the {'view' if name in source.results.views else 'table'} {name}",
        identifier(name),
        sorted(described.keys.names + described.columns.names, key=lambda c: c == "point"),
        is_refined=design.is_refined(source, name),
        unsettled=design.unsettled_sql(source, name),
        parameters=design.parameters(source, name),
        is_irregular=design.is_irregular(source, name, {}),
    )


def _answer(source: Source, query: str) -> SqlTable:
    """Describe a user's query. Its rows count as refined if it keeps `weight` and `depth`."""
    query = query.strip().rstrip("; \t\r\n")
    try:
        kinds = [statement.type for statement in source.connection.extract_statements(query)]
    except duckdb.Error as error:
        raise InputError(f"The query failed. {error}") from error
    if kinds != [duckdb.StatementType.SELECT]:
        raise InputError("`sql` must be one SELECT query.")
    sql = source.subquery(query)
    columns = source.connection.sql(f"FROM {sql}").columns
    has_weights = any(design.is_refined(source, table) for table in source.tables)
    is_refined = has_weights and {"weight", "depth"} <= set(columns)
    return SqlTable("the query", sql, columns, is_refined=is_refined)


def _with_slots_for_none(source: Source, plot: Plot, table: SqlTable) -> SqlTable:
    """Treat a parameter as text if it takes None and a few numbers, so that None is drawn too."""
    found = dict(table.expressions)
    for name, text in [("x", plot.x), ("y", plot.y[0])][: 1 + plot.is_map]:
        needs_numbers = name in plot.log or getattr(plot, f"{name}lim") or plot.contour
        if text in table.parameters and found[text].is_number and not needs_numbers:
            held = f"SELECT DISTINCT {found[text].sql} AS value FROM {table.sql}"
            values = source.records(f"{held} LIMIT {FEW_LABELS + 1}")
            if len(values) <= FEW_LABELS and {"value": None} in values:
                found[text] = replace(found[text], kind="text")
    return replace(table, expressions=found)


def _all(option: str | Sequence[str] | None) -> Sequence[str]:
    return [option] if isinstance(option, str) else option or []


def _enclosed(text: str, is_column: bool) -> str:
    return identifier(text.strip()) if is_column else f"({text}\n)" if "--" in text else f"({text})"


def _try(
    source: Source, table: SqlTable, option: str, text: str, known_columns: Collection[str]
) -> Expression | str:
    """Type-check a plot's SQL expression against a table, without reading any row."""
    is_column = text.strip().lower() in known_columns
    start, sql = f"{option} = {quoted(text)}", _enclosed(text, is_column)
    try:
        if not is_column:
            duckdb.SQLExpression(text)  # By itself, so that it cannot close our brackets.
        check = f"{sql} IS NULL OR true" if option != "where" else sql
        query = f"SELECT {sql} FROM {table.sql} WHERE {check}"
        types = source.connection.sql(query).types
    except duckdb.Error as error:
        cause = _explain(str(error), table, option)
        return f"{start}: {cause} {'' if is_column else quoting_hint(text, known_columns)}".strip()
    kind = _kind(types[0].id)
    if len(types) > 1:
        return f"{start} gives several columns. Name one."
    if option == "where" and kind != "truth":
        return f"{start} is not a condition. Compare it with something, by = or <."
    return Expression(text, kind, is_column)


def _explain(error: str, table: SqlTable, option: str) -> str:
    if missing := re.search(r'Referenced column "?(.+?)"? (was )?not found', error):
        quotes = ". Text goes in single quotes" if option == "where" else ""
        return f"in {table.name}, {unknown('column', missing[1], table.columns)}{quotes}."
    if "cannot contain aggregates" in error:
        return "an expression is for one row. To combine rows, give `aggregate='mean'` or the like."
    if "cannot contain window" in error:
        return "an expression is for one row, so it can hold no window function."
    if "single expression" in error or "Parser Error" in error:
        return f"this is not one SQL expression ({error.splitlines()[0].split(': ', 1)[-1]})."
    return " ".join(re.split(r"\n\s*(?:\n|Candidate)", error)[0].split(": ", 1)[-1].split())


def _kind(sql_type: str) -> Kind:
    if sql_type.endswith(("int", "integer")):
        return "whole"
    if sql_type in ("double", "float", "decimal"):
        return "real"
    return "truth" if sql_type == "boolean" else "text"

"""Build the SQL for the rows that a plot asks for, and gather their counts and ranges."""

from typing import Any

from gamesweep.pipeline.report.design import unsettled_notes
from gamesweep.pipeline.report.plot.axis import PlotAxis
from gamesweep.pipeline.report.plot.expressions import Expression, SqlTable
from gamesweep.pipeline.report.plot.options import Plot
from gamesweep.pipeline.report.source import NothingToDraw, Source
from gamesweep.pipeline.report.words import listing
from gamesweep.pipeline.store.sql import identifier
from gamesweep.pipeline.units import count
from gamesweep.solvers.errors import InputError

NULL = "null"
MEASURE = "measure"
"""The name of the column that says which y expression a row is for, if a plot has several."""


class Selection:
    """The SQL for a plot's rows, with the columns x, y (on a map only) and value.

    Each expression in `panels` and `by` adds a column, called a key, that tells panels or lines
    apart. An adaptively refined table adds its columns `weight` and `depth`.

    `facts` has counts of the rows, and under "x" and "y" the range and the number of values on that
    axis. `notes` counts the rows that cannot be drawn.
    """

    def __init__(self, source: Source, plot: Plot, table: SqlTable) -> None:
        self.source, self.plot, self.table = source, plot, table
        found = table.expressions
        places = [("x", plot.x, plot.xlim), ("y", plot.y[0], plot.ylim)][: 1 + plot.is_map]
        self.axes = [PlotAxis(n, found[t], n in plot.log, lim) for n, t, lim in places]
        self.values = [found[text] for text in ([plot.color] if plot.color else plot.y)]
        self.panels = {f"panel{at}": found[text] for at, text in enumerate(plot.panels, 1)}
        self.by = {f"by{at}": found[text] for at, text in enumerate(plot.by, 1)}
        self.keys = [*self.panels, *self.by, *[MEASURE] * (len(self.values) > 1)]
        on_a_scale = plot.aggregate or plot.clim or plot.contour or "color" in plot.log
        self.is_numeric = bool(on_a_scale) or not plot.is_map or self.values[0].is_number
        self._check()
        self.facts, self.notes = self._survey()

    def _check(self) -> None:
        for one in self.axes:
            if (one.log or one.limits or self.plot.contour) and not one.expression.is_number:
                raise InputError(
                    f"{one.expression.text} is not a number, as limits, logs and contours need."
                )
        for value in self.values:
            if value.kind == "text" and self.is_numeric:
                raise InputError(
                    f"{value.text} is text, which only the colours of a plain map can show. For a "
                    f"line, a contour or an aggregate, ask for one value: {value.text} = '…'"
                )

    def sql(self, *more: str) -> str:
        """Return the SQL that follows FROM to select the rows, with `more` columns if given."""
        faults = [f"NOT ({sql})" for sql, _ in self._faults()]
        return self._all_rows(*more) + f"\nWHERE {' AND '.join(faults) or 'true'}"

    def _survey(self) -> tuple[dict[str, Any], list[str]]:
        names, faults = [one.name for one in self.axes], self._faults()
        cases = " ".join(f"WHEN {sql} THEN {at}" for at, (sql, _) in enumerate(faults))
        of_axis = 'low := min({0}), high := max({0}), "values" := approx_count_distinct({0})'
        counts = "0 AS refined"
        if self.table.is_refined:
            counts = "count(depth) AS refined, max(depth) AS deepest"
            of_axis += (
                ", first_low := min({0}) FILTER (depth = 0), first_high := max({0}) FILTER "
                "(depth = 0), first_values := count(DISTINCT {0}) FILTER (depth = 0), "
                "refined_values := count(DISTINCT {0}) FILTER (depth >= 0)"
            )
        facts = [counts, *(f"struct_pack({of_axis.format(name)}) AS {name}" for name in names)]
        facts.append("count(*) - count(value) AS nulls, count(*) FILTER (unsettled) AS unsettled")
        rows = self._all_rows(f"{self.table.unsettled} AS unsettled")
        groups = self.source.records(
            f"SELECT CASE {cases} WHEN true THEN -1 END AS fault, count(*) AS rows,\n"
            f"  approx_count_distinct(hash({', '.join(names + self.keys)})) AS points,\n"
            f"  approx_count_distinct(hash({', '.join(self.keys) or 0})) AS parts,\n"
            f"  {', '.join(facts)}\nFROM {rows}\nGROUP BY fault ORDER BY fault"
        )
        if not groups:
            raise NothingToDraw(self._no_rows())
        notes = [
            f"Left out: {count(g['rows'] // len(self.values), 'row')} where "
            f"{faults[g['fault']][1]}."
            for g in groups
            if g["fault"] >= 0
        ]
        if (kept := groups[0])["fault"] >= 0:
            raise NothingToDraw(f"No row is left to draw. {' '.join(notes)}")
        return kept, notes + unsettled_notes(kept["unsettled"] // len(self.values), "row")

    def _faults(self) -> list[tuple[str, str]]:
        return [fault for one in self.axes for fault in one.faults()]

    def _all_rows(self, *more: str) -> str:
        columns = [f"{_place(one.expression)} AS {one.name}" for one in self.axes]
        columns += [f"{_key(key)} AS {name}" for name, key in (self.panels | self.by).items()]
        values = [_finite(value) if self.is_numeric else value.cast() for value in self.values]
        if len(values) == 1:
            columns.append(f"{values[0]} AS value")
        else:
            columns.append(f"unnest([{', '.join(values)}]) AS value")
            columns.append(f"unnest({list(range(len(values)))}) AS {MEASURE}")
        columns += ["weight", "depth"] * self.table.is_refined
        where = f" WHERE {self.table.expressions[self.plot.where].sql}" if self.plot.where else ""
        selected = ",\n    ".join([*columns, *more])
        return f"(\n  SELECT {selected}\n  FROM {self.table.sql}{where}\n)"

    def _no_rows(self) -> str:
        where, table = self.plot.where, self.table
        if not where:
            return f"There is no row in {table.name}."
        hints = [_values_of(self.source, table.sql, name) for name in table.named_in(where)[:4]]
        return " ".join([f"No row of {table.name} has {where}.", *hints])


def _values_of(source: Source, table: str, name: str) -> str:
    """Return a sentence on a column's values, as a hint when a filter matches no row."""
    column, rows = identifier(name), f"FROM {table}"
    (facts,) = source.records(
        f"SELECT min({column}) AS low, max({column}) AS high, "
        f"approx_count_distinct({column}) AS values {rows}"
    )
    if facts["values"] > 1500:
        return f"{name} has many values from {facts['low']!r} to {facts['high']!r}: try BETWEEN."
    answer = source.records(f"SELECT DISTINCT {column} AS value {rows} ORDER BY ALL")
    held = [NULL if row["value"] is None else repr(row["value"]) for row in answer]
    if len(held) <= 8:
        return f"{name} has {listing(held)}."
    return f"{name} has {len(held):,} values: {', '.join(held[:3])}, …, {held[-1]}."


def _place(expression: Expression) -> str:
    text = f"coalesce({expression.cast()}, '{NULL}')"
    return expression.cast() if expression.is_number else text


def _key(expression: Expression) -> str:
    if expression.kind != "real":
        return expression.sql
    value = expression.sql if expression.is_column else f"round({expression.sql}, 12)"
    return f"({value} + 0)"  # Adding zero turns -0.0 into 0.0, so that both have one name.


def _finite(expression: Expression) -> str:
    value = f"{expression.sql}::DOUBLE"
    return f"CASE WHEN isfinite({value}) THEN {value} END"

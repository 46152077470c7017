"""Reduce any number of rows to the few that a figure can show. DuckDB does it, as it reads.

A *point* is a place on the axes, in one panel and on one line. Rows at one point must agree, unless
the plot has an aggregate. Where there are too many points, an axis is cut into *bins*, and a bin
shows the aggregate of its rows or else one real point.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gamesweep.pipeline.plan import RUN_COLUMN
from gamesweep.pipeline.report.bins import Bins
from gamesweep.pipeline.report.design import WEIGHTED
from gamesweep.pipeline.report.plot import bands, hidden
from gamesweep.pipeline.report.plot.axis import PlotAxis
from gamesweep.pipeline.report.plot.expressions import SqlTable
from gamesweep.pipeline.report.plot.options import AGGREGATES, LARGEST_NUMBER, Plot
from gamesweep.pipeline.report.plot.selection import NULL, Selection
from gamesweep.pipeline.report.source import NothingToDraw, Source
from gamesweep.pipeline.report.words import listing
from gamesweep.pipeline.units import count
from gamesweep.solvers.errors import InputError

MOST_CELLS = 1_600_000
MOST_DOTS = 70_000
MOST_PARTS = 400
"""The limit on a plot's number of panels times its number of lines."""
MOST_LABELS = 200
"""The most values on an axis of text."""


class Cells:
    """The marks that a plot draws, with their query and the notes on how they were reduced.

    `rows` has a row for each mark: its coordinates, its value, and its panel and line as text. Its
    columns `rows` and `nulls` count the table's rows behind the mark, and those without a value.

    Without `explain`, the notes do not name the columns that an aggregate runs over. That saves
    several passes over the rows.
    """

    def __init__(self, source: Source, plot: Plot, table: SqlTable, explain: bool) -> None:
        self.plot, self.selection = plot, Selection(source, plot, table)
        facts = self.selection.facts
        if facts["refined"] and (plot.interval or plot.aggregate == "median"):
            if facts["deepest"]:
                raise InputError(
                    "Refined points crowd along the borders, and would bias a median or an "
                    "interval. Keep to the first grid, with the condition depth = 0."
                )
            self.selection = Selection(source, plot, replace(table, is_refined=False))
            facts = self.selection.facts
        self._refuse_too_many()
        is_refined, plain_rows = facts["refined"] > 0, facts["rows"] - facts["refined"]
        keeps_depth = is_refined and plain_rows <= MOST_CELLS and not (plot.aggregate or plot.bins)
        wanted = 0 if keeps_depth else self._bins_wanted()
        self.axes = [self._with_bins(axis, wanted) for axis in self.selection.axes]
        if keeps_depth and plot.is_map:
            # A cell within the limits may take its colour from a point beyond them.
            self.selection = Selection(source, replace(plot, xlim=None, ylim=None), table)
        self.sql = self._aggregated() if plot.aggregate else self._picked(keeps_depth)
        self.rows = source.rows(self.sql)
        if self.selection.is_numeric:
            _refuse_too_large(listing(v.text for v in self.selection.values), self.rows["value"])
        may_hide = explain and not is_refined and self._may_hide()
        free = hidden.between_neighbours(self.selection) if may_hide else []
        notes = self._aggregate_notes(free, explain) if plot.aggregate else self._picked_notes(free)
        notes += self._weight_notes() if is_refined else []
        if plot.interval:
            self.rows, said = bands.with_ends(self.selection, self.rows)
            notes += said
        self.notes = notes + self.selection.notes
        self.axes = [axis.with_slots(self.rows, plot.is_map) for axis in self.axes]

    def _refuse_too_many(self) -> None:
        selection, facts = self.selection, self.selection.facts
        if facts["parts"] > MOST_PARTS:
            keys = listing(key.text for key in (selection.panels | selection.by).values())
            raise InputError(
                f"{keys} would give hundreds of panels or lines. Round, or use `where`."
            )
        for axis in selection.axes:
            text, held = axis.expression.text, facts[axis.name]
            if axis.expression.is_number:
                _refuse_too_large(text, [held["low"], held["high"]])
            elif held["values"] > MOST_LABELS:
                raise InputError(f"{text} has too many values for an axis. Use `where`.")

    def _bins_wanted(self) -> int:
        """Return how many bins to cut the crowded axes into, or 0 to draw every point."""
        plot, axes, facts = self.plot, self.selection.axes, self.selection.facts
        points, root = min(facts["points"], facts["rows"]), 1 / len(axes)
        each, finest = points / facts["parts"], int((MOST_CELLS / facts["parts"]) ** root)
        if plot.bins:
            if plot.bins > 2 * finest:
                raise InputError(f"{plot.bins} bins are too many for so many panels. Try {finest}.")
            return plot.bins
        places = math.prod(facts[axis.name]["values"] for axis in axes)
        scattered = places > 8 * each if plot.is_map else points > facts["rows"] / 1.6
        if plot.aggregate and scattered and each > 200:
            return min(int((each / 16) ** root) + 1, 100, finest)
        if points <= (MOST_CELLS if plot.is_map and not scattered else MOST_DOTS):
            return 0
        return min(finest, 500 if plot.is_map else 2000, int((each / 4) ** root) + 1)

    def _with_bins(self, axis: PlotAxis, wanted: int) -> PlotAxis:
        if not axis.expression.is_number:
            return axis
        plot, held = self.plot, self.selection.facts[axis.name]
        low, high = axis.limits or (held["low"], held["high"])
        axis = replace(axis, magnitude=max(abs(low), abs(high)) or 1)
        if held["low"] == held["high"]:
            return axis
        # The number of values is an estimate, which can be a third too high.
        if wanted and held["values"] > (wanted if plot.bins else 1.5 * wanted):
            axis = replace(axis, bins=Bins(low, high, wanted, axis.log))
        if not (plot.aggregate and self.selection.facts["refined"]):
            return axis
        # Bins finer than the first grid would hold only the points that were added near borders.
        first = held["first_values"]
        is_coarse = axis.bins and axis.bins.count < first and (plot.bins or first > 200)
        if is_coarse or first == held["refined_values"]:
            return axis
        if first < 2:
            raise NothingToDraw(
                f"These rows have under two values of {axis.expression.text} from the first grid, "
                "so an aggregate would count only points near a border. Widen `where` or the "
                "limits."
            )
        bins = Bins.centred(held["first_low"], held["first_high"], first, axis.log)
        return replace(axis, bins=bins, is_first_grid=True)

    def _aggregated(self) -> str:
        plot, rows = self.plot, self.selection.sql()
        values = f"{AGGREGATES[str(plot.aggregate)]}(value) AS value"
        if plot.interval:
            values += f",\n  {bands.sql(plot)}"
        if self.selection.table.is_refined:
            if plot.aggregate == "mean":
                values = "weighted_avg(value, coalesce(weight, 1)) AS value"
                for axis in self.axes:
                    if axis.bins and axis.is_first_grid:
                        rows = axis.bins.shared_sql(rows, axis.name)
            values += ", count(depth) AS refined"
        return self._grouped(values, rows)

    def _picked(self, keeps_depth: bool) -> str:
        selection, points = self.selection, ", ".join(axis.point for axis in self.axes)
        values, rows = "min(value) AS value, max(value) AS greatest", selection.sql()
        if self._bins:
            point = f"hash({', '.join([*selection.keys, points])})"
            cells = ", ".join([*selection.keys, *(axis.cell for axis in self.axes)])
            # The same corner of every bin is picked, so that a straight border stays straight.
            corner = f"arg_min({point}, row({points}))"
            # IS TRUE keeps DuckDB from turning the join round, and so from holding all the rows.
            rows += f" AND ({point} IN (SELECT {corner} FROM {rows}\nGROUP BY {cells})) IS TRUE"
        elif len(selection.source.results.runs) > 1 and RUN_COLUMN in selection.table.columns:
            values += f", list(DISTINCT {RUN_COLUMN}) AS runs"
            rows = selection.sql(RUN_COLUMN)
        return self._grouped(values + ", min(coalesce(depth, 0)) AS depth" * keeps_depth, rows)

    def _grouped(self, values: str, rows: str) -> str:
        keys, places = self.selection.keys, self._places
        columns = [*keys, *(f"{sql} AS {name}" for name, sql in places.items())]
        sql = (
            f"SELECT {', '.join(columns)},\n"
            f"  {values}, count(*) AS rows, count(*) - count(value) AS nulls\n"
            f"FROM {rows}\nGROUP BY ALL"
        )
        if keys:  # They are cast to text after grouping, when the rows are few.
            texts = ", ".join(f"coalesce({key}::VARCHAR, '{NULL}') AS {key}" for key in keys)
            sql = f"SELECT * REPLACE ({texts}) FROM (\n{sql}\n)"
        return f"{sql} ORDER BY {', '.join([*keys, *places])}"

    @property
    def _places(self) -> dict[str, str]:
        """The SQL for a mark's coordinates, by the names of the axes."""
        return {axis.name: axis.cell if self.plot.aggregate else axis.point for axis in self.axes}

    @property
    def _bins(self) -> str:
        """Words for the bins, or "" if there are none."""
        sizes = " \N{MULTIPLICATION SIGN} ".join(str(a.bins.count) for a in self.axes if a.bins)
        names = [axis.expression.text for axis in self.axes if axis.bins]
        return f"{sizes} bins of {listing(names)}" if names else ""

    def _may_hide(self) -> bool:
        """Return whether columns that the plot does not show may vary between its points."""
        if not all(axis.expression.is_number for axis in self.axes):
            return False
        places = math.prod(len(np.unique(self.rows[axis.name])) for axis in self.axes)
        return bool(self._bins) or len(self.axes) == 1 or places > 8 * len(self.rows)

    def _varying(self, which: np.ndarray) -> list[str]:
        """Return the columns that differ among the rows behind these marks."""
        if not which.any():
            return []
        points = [axis.point for axis in self.axes]
        return hidden.at_points(self.selection, points, self._places, self.rows.keep(which))

    def _picked_notes(self, free: list[str]) -> list[str]:
        """Return notes on the rows left out, or raise `InputError` if rows at a point differ."""
        rows, facts = self.rows, self.selection.facts
        least, greatest = rows["value"], rows["greatest"]
        differ = least != greatest
        if self.selection.is_numeric:
            differ = greatest - least > 1e-12 * np.maximum(np.abs(least), np.abs(greatest))
        differ |= (rows["nulls"] > 0) & (rows["nulls"] < rows["rows"])
        varying = self._varying(differ if differ.any() else rows["rows"] > 1)
        in_bins = free if self._bins else []
        if differ.any() or in_bins:
            names = listing(dict.fromkeys(varying + in_bins) or ["later columns"])
            apart = "`panels`" if self.plot.is_map else "`by` or `panels`"
            raise InputError(
                f"Several rows of {self.selection.table.name} fall into one cell, and differ in "
                f"{names}. Narrow them with `where`, split them with {apart}, or give "
                "`aggregate='mean'`."
            )
        notes = []
        if varying:
            notes.append(f"Rows that differ in {listing(varying)} share a cell, and agree.")
        if self._bins:
            shown = f"{len(rows):,} of {count(facts['rows'], 'row')}"
            notes.append(f"Thinned to {shown}: one from each of {self._bins}, and no mean.")
            notes += [f"Of all the rows, {facts['nulls']:,} have no value."] * bool(facts["nulls"])
        elif free:
            notes.append(f"Each dot is one row, and neighbours also differ in {listing(free)}.")
        return notes

    def _aggregate_notes(self, free: list[str], explain: bool) -> list[str]:
        sizes, nulls = self.rows["rows"], self.rows["nulls"]
        varying = self._varying(explain & (sizes > 1)) + free
        each = f"Each of {self._bins}" if self._bins else "Each point"
        some = count(sizes.max(), "row")
        some = f"{sizes.min():,} to {some}" if np.ptp(sizes) else some
        over = f", which differ in {listing(dict.fromkeys(varying))}" if varying else ""
        notes = [f"{each} is the {self.plot.aggregate} of {some}{over}."]
        if passed := nulls[nulls < sizes].sum():
            notes.append(f"In all, it passes over {count(passed, 'missing value')}.")
        return notes

    def _weight_notes(self) -> list[str]:
        if self.plot.aggregate == "sum":
            return ["A sum does not use the weights of refined points, unless its expression does."]
        if self.plot.aggregate != "mean":
            return []
        if ((self.rows["refined"] > 0) & (self.rows["refined"] < self.rows["rows"])).any():
            raise NothingToDraw(
                "Refined rows, which have weights, and plain rows fall into one cell. Select one "
                "kind with `where`, such as weight IS NOT NULL, or split them with `panels`."
            )
        both = "A point between two values of the first grid counts towards both, by its nearness."
        return [WEIGHTED, *[both] * any(axis.is_first_grid for axis in self.axes)]


def _refuse_too_large(text: str, values: Sequence[float] | np.ndarray) -> None:
    if (np.abs(values) > LARGEST_NUMBER).any():
        raise InputError(
            f"{text} has values larger than {LARGEST_NUMBER:g}, which cannot be drawn. "
            "Divide it by a constant, or draw its logarithm."
        )

"""Reduce any number of rows to the few that a figure can show. DuckDB does it, as it reads.

A *point* is a place on the axes, in one panel and on one line. Rows at one point must agree, unless
the plot has an aggregate. Where there are too many points, an axis is cut into *bins*, and a bin
shows the aggregate of its rows or else one real point.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gamesweep.pipeline.plan import RUN_COLUMN
from gamesweep.pipeline.report.bins import Bins, is_crowded
from gamesweep.pipeline.report.counting import WEIGHTED
from gamesweep.pipeline.report.plot import bands, hidden
from gamesweep.pipeline.report.plot.options import AGGREGATES, LARGEST_NUMBER
from gamesweep.pipeline.report.plot.selection import NULL, Coordinate, Selection, Survey
from gamesweep.pipeline.report.source import NothingToDraw, Rows, Source
from gamesweep.pipeline.report.words import listing
from gamesweep.pipeline.units import count
from gamesweep.solvers.errors import InputError

MOST_CELLS = 1_600_000
MOST_DOTS = 70_000
MOST_PARTS = 400
"""The limit on a plot's number of panels times its number of lines."""
MOST_LABELS = 200
"""The most values on an axis of text."""


@dataclass(frozen=True)
class PlotAxis:
    coordinate: Coordinate
    low: float
    high: float
    bins: Bins | None = None
    """The bins into which the axis is cut, or None if each value is drawn at its own position."""
    is_first_grid: bool = False
    """Whether the bins are centred on the coarse grid from which adaptive refinement started."""

    @property
    def point(self) -> str:
        """SQL for a row's coordinate on the axis, rounded if it is computed.

        0.3 - 0.2 and 0.2 - 0.1 differ as floats, but must be drawn at the same position.
        """
        name, expression = self.coordinate.name, self.coordinate.expression
        if expression.kind != "real" or expression.is_column:
            return name
        if self.coordinate.log:
            return f"exp(round(try(ln({name})), 11))"
        size = max(abs(self.low), abs(self.high)) or 1
        return f"round({name}, {12 - math.ceil(math.log10(size))}) + 0"

    @property
    def cell(self) -> str:
        """SQL for the middle of a row's bin, or for its coordinate if the axis has no bins."""
        return self.bins.middle_sql(self.coordinate.name) if self.bins else self.point


@dataclass(frozen=True)
class Cells:
    sql: str
    rows: Rows
    """A row for each mark to draw: its coordinates, its value, and its panel and line as text.

    The columns `rows` and `nulls` count the table rows behind it, and those that have no value.
    """
    axes: Sequence[PlotAxis]
    notes: Sequence[str]


def read(source: Source, selection: Selection, explain: bool = True) -> Cells:
    """Query a plot's rows, binned or aggregated down to as many as a figure can show.

    Without `explain`, the caption does not name the columns that an aggregate runs over. That saves
    several passes over the rows.
    """
    plot, survey = selection.plot, selection.survey(source)
    if survey.facts["refined"] and (plot.interval or plot.aggregate == "median"):
        if survey.facts["deepest"]:
            raise InputError(
                "Refined points crowd along the borders, and would bias a median or an interval. "
                "Keep to the first grid, with the condition depth = 0."
            )
        selection = Selection(plot, replace(selection.table, is_refined=False))
        survey = selection.survey(source)
    _refuse_too_many(selection, survey)
    for one in selection.coordinates:
        if one.expression.is_number:
            ends = [survey.facts[f"{one.name}_{end}"] for end in ("low", "high")]
            _refuse_too_large(one.expression.text, ends)
    is_refined = survey.facts["refined"] > 0
    plain_rows = survey.rows - survey.facts["refined"]
    keeps_depth = is_refined and plain_rows <= MOST_CELLS and not (plot.aggregate or plot.bins)
    axes = _axes(selection, survey, 0 if keeps_depth else _bins_wanted(selection, survey))
    if keeps_depth and plot.is_map:
        # A cell within the limits may take its colour from a point beyond them.
        selection = Selection(replace(plot, xlim=None, ylim=None), selection.table)
        survey = selection.survey(source)
    has_runs = len(source.results.runs) > 1 and RUN_COLUMN in selection.table.columns
    sql = (
        _aggregated(selection, axes)
        if plot.aggregate
        else _picked(selection, axes, keeps_depth, has_runs)
    )
    rows = source.rows(sql)
    if selection.is_numeric:
        _refuse_too_large(listing(value.text for value in selection.values), rows["value"])
    may_hide = explain and not is_refined and _may_hide(rows, axes)
    free = hidden.between_neighbours(source, selection) if may_hide else []
    if plot.aggregate:
        notes = _aggregate_notes(source, selection, axes, rows, free, explain)
        notes += _weight_notes(selection, axes, rows) if is_refined else []
        if plot.interval:
            rows, said = bands.with_ends(selection, rows)
            notes += said
    else:
        notes = _picked_notes(source, selection, axes, rows, free, survey)
    return Cells(sql, rows, axes, [*notes, *survey.notes])


def _refuse_too_many(selection: Selection, survey: Survey) -> None:
    if survey.facts["parts"] > MOST_PARTS:
        keys = listing(key.text for key in (selection.panels | selection.by).values())
        raise InputError(f"{keys} would give hundreds of panels or lines. Round, or use `where`.")
    for one in selection.coordinates:
        if not one.expression.is_number and survey.facts[f"{one.name}_values"] > MOST_LABELS:
            raise InputError(f"{one.expression.text} has too many values for an axis. Use `where`.")


def _refuse_too_large(text: str, values: Sequence[float] | np.ndarray) -> None:
    if (np.abs(values) > LARGEST_NUMBER).any():
        raise InputError(
            f"{text} has values larger than {LARGEST_NUMBER:g}, which cannot be drawn. "
            "Divide it by a constant, or draw its logarithm."
        )


def _axes(selection: Selection, survey: Survey, wanted: int) -> list[PlotAxis]:
    axes = []
    for one in selection.coordinates:
        low, high, values = (survey.facts[f"{one.name}_{f}"] for f in ("low", "high", "values"))
        start, end = one.limits or (low, high)
        bins = first_grid = None
        if one.expression.is_number and low < high:
            if wanted and (wanted < values if selection.plot.bins else is_crowded(values, wanted)):
                bins = Bins(start, end, wanted, one.log)
            if selection.plot.aggregate and survey.facts["refined"]:
                first_grid = _first_grid_bins(one, survey, bins, selection.plot.bins)
        axes.append(PlotAxis(one, start, end, first_grid or bins, bool(first_grid)))
    return axes


def _first_grid_bins(
    one: Coordinate, survey: Survey, bins: Bins | None, asked: int | None
) -> Bins | None:
    """Return bins centred on the coarse grid from which adaptive refinement started.

    An aggregate needs them because finer bins would hold only the points added near borders. The
    result is None if refinement added no value on this axis, or if `bins` are coarse enough.
    """
    low, high, first, refined = (
        survey.facts[f"{one.name}_{fact}"]
        for fact in ("first_low", "first_high", "first_grid", "refined")
    )
    if first == refined or (bins and bins.count < first and (asked or first > 200)):
        return None
    if first < 2:
        raise NothingToDraw(
            f"These rows have under two values of {one.expression.text} from the first grid, so an "
            "aggregate would count only points near a border. Widen `where` or the limits."
        )
    return Bins.centred(low, high, first, one.log)


def _bins_wanted(selection: Selection, survey: Survey) -> int:
    """Return how many bins to cut a plot's crowded axes into, or 0 to draw every point."""
    plot, parts = selection.plot, survey.facts["parts"]
    each, dimensions = survey.points / parts, len(selection.coordinates)
    finest = int((MOST_CELLS / parts) ** (1 / dimensions))
    if plot.bins:
        if plot.bins > 2 * finest:
            raise InputError(f"{plot.bins} bins are too many for so many panels. Try {finest}.")
        return plot.bins
    places = math.prod(survey.facts[f"{one.name}_values"] for one in selection.coordinates)
    scattered = places > 8 * each if plot.is_map else survey.points > survey.rows / 1.6
    if plot.aggregate and scattered and each > 200:
        return min(int((each / 16) ** (1 / dimensions)) + 1, 100, finest)
    most = MOST_CELLS if plot.is_map and not scattered else MOST_DOTS
    if survey.points <= most:
        return 0
    return min(finest, 500 if plot.is_map else 2000, int((each / 4) ** (1 / dimensions)) + 1)


def _keys(selection: Selection) -> list[str]:
    return [f"coalesce({key}::VARCHAR, '{NULL}') AS {key}" for key in selection.keys]


def _aggregated(selection: Selection, axes: Sequence[PlotAxis]) -> str:
    function = AGGREGATES[str(selection.plot.aggregate)]
    places = [f"{axis.cell} AS {axis.coordinate.name}" for axis in axes]
    values, rows = f"{function}(value) AS value", selection.sql()
    if selection.plot.interval:
        values += f",\n  {bands.sql(selection.plot)}"
    if selection.table.is_refined:
        if selection.plot.aggregate == "mean":
            values = "weighted_avg(value, coalesce(weight, 1)) AS value"
            for axis in axes:
                if axis.bins and axis.is_first_grid:
                    rows = axis.bins.shared_sql(rows, axis.coordinate.name)
        values += ", count(depth) AS refined"
    return _grouped(selection, places, values, rows)


def _picked(
    selection: Selection, axes: Sequence[PlotAxis], keeps_depth: bool, has_runs: bool
) -> str:
    places = [f"{axis.point} AS {axis.coordinate.name}" for axis in axes]
    values, rows = "min(value) AS value, max(value) AS greatest", selection.sql()
    if any(axis.bins for axis in axes):
        point = f"hash({', '.join([*selection.keys, *(axis.point for axis in axes)])})"
        cells = ", ".join([*selection.keys, *(axis.cell for axis in axes)])
        # The same corner of every bin is picked, so that a straight border stays straight.
        corner = f"arg_min({point}, row({', '.join(axis.point for axis in axes)}))"
        # IS TRUE keeps DuckDB from turning the join round, and so from holding all the rows.
        rows += f" AND ({point} IN (SELECT {corner} FROM {rows}\nGROUP BY {cells})) IS TRUE"
    elif has_runs:
        values, rows = f"{values}, list(DISTINCT {RUN_COLUMN}) AS runs", selection.sql(RUN_COLUMN)
    if keeps_depth:
        values += ", min(coalesce(depth, 0)) AS depth"
    return _grouped(selection, places, values, rows)


def _grouped(selection: Selection, places: Sequence[str], values: str, rows: str) -> str:
    # The panel and line columns are cast to text after grouping, when the rows are few.
    names = [one.name for one in selection.coordinates]
    columns = [*_keys(selection), f"* EXCLUDE ({', '.join(selection.keys)})"]
    sql = (
        f"SELECT {', '.join([*selection.keys, *places])},\n"
        f"  {values}, count(*) AS rows, count(*) - count(value) AS nulls\n"
        f"FROM {rows}\nGROUP BY ALL"
    )
    if selection.keys:
        sql = f"SELECT {', '.join(columns)} FROM (\n{sql}\n)"
    return f"{sql} ORDER BY {', '.join([*selection.keys, *names])}"


def _may_hide(rows: Rows, axes: Sequence[PlotAxis]) -> bool:
    """Return whether columns that a plot does not show may vary between neighbouring points."""
    if not all(axis.coordinate.expression.is_number for axis in axes):
        return False
    places = math.prod(len(np.unique(rows[axis.coordinate.name])) for axis in axes)
    return any(axis.bins for axis in axes) or len(axes) == 1 or places > 8 * len(rows)


def _picked_notes(
    source: Source,
    selection: Selection,
    axes: Sequence[PlotAxis],
    rows: Rows,
    free: list[str],
    survey: Survey,
) -> list[str]:
    """Return a caption's notes on the rows that a plot without an aggregate leaves out.

    Raise `InputError` if rows with different values would be drawn at the same position.
    """
    binned = any(axis.bins for axis in axes)
    notes = _refuse_crowding(source, selection, axes, rows, free if binned else [])
    if binned:
        shown = f"{len(rows):,} of {count(survey.rows, 'row')}"
        notes.append(f"Thinned to {shown}: one from each of {_bins(axes)}, and no mean.")
        if nulls := survey.facts["nulls"]:
            notes.append(f"Of all the rows, {nulls:,} have no value.")
    elif free:
        notes.append(f"Each dot is one row, and neighbours also differ in {listing(free)}.")
    return notes


def _refuse_crowding(
    source: Source, selection: Selection, axes: Sequence[PlotAxis], rows: Rows, free: list[str]
) -> list[str]:
    least, greatest = rows["value"], rows["greatest"]
    differ = least != greatest
    if selection.is_numeric:
        differ = greatest - least > 1e-12 * np.maximum(np.abs(least), np.abs(greatest))
    differ |= (rows["nulls"] > 0) & (rows["nulls"] < rows["rows"])
    shared = rows.keep(differ if differ.any() else rows["rows"] > 1)
    places = [axis.point for axis in axes]
    varying = hidden.at_points(source, selection, places, places, shared) if len(shared) else []
    if differ.any() or free:
        names = listing(dict.fromkeys(varying + free)) if varying or free else "later columns"
        apart = "`panels`" if selection.plot.is_map else "`by` or `panels`"
        raise InputError(
            f"Several rows of {selection.table.name} fall into one cell, and differ in {names}. "
            f"Narrow them with `where`, split them with {apart}, or give `aggregate='mean'`."
        )
    return [f"Rows that differ in {listing(varying)} share a cell, and agree."] if varying else []


def _aggregate_notes(
    source: Source,
    selection: Selection,
    axes: Sequence[PlotAxis],
    rows: Rows,
    free: list[str],
    explain: bool,
) -> list[str]:
    fewest, most = rows["rows"].min(), rows["rows"].max()
    points, cells = [axis.point for axis in axes], [axis.cell for axis in axes]
    varying = (
        hidden.at_points(source, selection, points, cells, rows) if explain and most > 1 else []
    )
    each = f"Each of {_bins(axes)}" if any(axis.bins for axis in axes) else "Each point"
    some = count(most, "row") if fewest == most else f"{fewest:,} to {most:,} rows"
    over = f", which differ in {listing(dict.fromkeys(varying + free))}" if varying or free else ""
    notes = [f"{each} is the {selection.plot.aggregate} of {some}{over}."]
    if passed := rows["nulls"][rows["nulls"] < rows["rows"]].sum():
        notes.append(f"It passes over {count(passed, 'row')} with no value.")
    return notes


def _weight_notes(selection: Selection, axes: Sequence[PlotAxis], rows: Rows) -> list[str]:
    if selection.plot.aggregate == "sum":
        return ["A sum does not use the weights of refined points, unless its expression does."]
    if selection.plot.aggregate != "mean":
        return []
    if ((rows["refined"] > 0) & (rows["refined"] < rows["rows"])).any():
        raise NothingToDraw(
            "Refined rows, which have weights, and plain rows fall into one cell. Select one kind "
            "with `where`, such as weight IS NOT NULL, or split them with `panels`."
        )
    shared = "A point between two values of the first grid counts towards both, by its nearness."
    return [WEIGHTED, shared] if any(axis.is_first_grid for axis in axes) else [WEIGHTED]


def _bins(axes: Sequence[PlotAxis]) -> str:
    binned = [axis for axis in axes if axis.bins]
    sizes = " \N{MULTIPLICATION SIGN} ".join(str(axis.bins.count) for axis in axes if axis.bins)
    return f"{sizes} bins of {listing(axis.coordinate.expression.text for axis in binned)}"

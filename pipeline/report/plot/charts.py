"""Turn a plot's options into a chart: panels, legend, and a caption on how rows were reduced."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gamesweep.pipeline.report import marks
from gamesweep.pipeline.report.chart import Chart, Panel
from gamesweep.pipeline.report.palette import INK
from gamesweep.pipeline.report.plot import cells, colours
from gamesweep.pipeline.report.plot.axis import PanelAxis, extent
from gamesweep.pipeline.report.plot.cells import Cells
from gamesweep.pipeline.report.plot.expressions import Expression, choose_table
from gamesweep.pipeline.report.plot.maps import DASHES, MapPanel
from gamesweep.pipeline.report.plot.options import Plot
from gamesweep.pipeline.report.plot.selection import MEASURE, Selection
from gamesweep.pipeline.report.source import Rows, Source
from gamesweep.pipeline.report.words import listing, number, shortened
from gamesweep.pipeline.units import count
from gamesweep.solvers.errors import InputError

MOST_PANELS = 36
MOST_LINES = 30

Parts = dict[tuple[str, ...], Rows]
"""A plot's rows, split by the values that define its panels or its lines."""


@dataclass(frozen=True, kw_only=True)
class PlotChart(Chart):
    """The chart of a user's plot, together with the data from which it was drawn."""

    cells: Cells
    maps: Mapping[tuple[str, ...], MapPanel] = field(default_factory=dict)
    """The panels of a map, by their values of the expressions in `panels`."""
    titles: Sequence[str] = ()
    """Each of those panels' names in a file of regions."""
    categories: Sequence[str] = ()
    """The categories of a map's colours, if it has no scale."""


def chart(source: Source, plot: Plot, explain: bool = True) -> PlotChart:
    """Query a run for a plot's data, and return the chart to draw."""
    selection = Selection(plot, choose_table(source, plot))
    found = cells.read(source, selection, explain)
    sides = [PanelAxis(axis, found.rows[axis.coordinate.name], plot.is_map) for axis in found.axes]
    values = listing(value.text for value in selection.values)
    places = listing(one.expression.text for one in selection.coordinates)
    origin = selection.table.name + (f" {plot.sql}" if plot.sql else "")
    where = f", where {plot.where}" if plot.where else ""
    unfinished = [] if source.results.complete else ["The run is unfinished: rows may be missing."]
    frame = PlotChart(
        shortened(f"{values} by {places}", 120) if plot.title is None else plot.title,
        shortened(f"From {origin}{where}", 400),
        found.sql,
        [],
        columns=1,
        notes=[*unfinished, *found.notes],
        cells=found,
    )
    return (_maps if plot.is_map else _lines)(frame, selection, found.rows, sides)


def _maps(frame: PlotChart, selection: Selection, rows: Rows, sides: list[PanelAxis]) -> PlotChart:
    plot, key = selection.plot, colours.of_cells(selection, rows["value"])
    painted = {"rgba": key.rgba} | ({} if key.category is None else {"category": key.category})
    parts = _panel_rows(selection, Rows(rows.columns | painted))
    maps = {name: MapPanel(held, sides) for name, held in parts.items()}
    extents = [_extent(side, rows, list(maps.values())) for side in sides]

    def paint(name: tuple[str, ...], axes: Axes) -> None:
        maps[name].paint(axes, key)
        if plot.contour:
            maps[name].paint_contours(axes, plot.contour)
        for side, limits in zip(sides, extents, strict=True):
            side.frame(axes, limits)

    contours, notes = _contour_key(plot, rows["value"]) if plot.contour else ([], [])
    return replace(
        _with_panels(frame, selection, parts, paint, plot.y[0]),
        scale=key.scale,
        legend=[*key.legend, *contours],
        notes=[*frame.notes, *_map_notes(list(maps.values())), *notes],
        aspect=0.9,
        maps=maps,
        titles=[", ".join(map("{} = {}".format, plot.panels, name)) for name in maps],
        categories=list(key.categories),
    )


def _lines(frame: PlotChart, selection: Selection, rows: Rows, sides: list[PanelAxis]) -> PlotChart:
    plot, (side,), log = selection.plot, sides, "y" in selection.plot.log
    keys = [key for key in selection.keys if key not in selection.panels]
    lines = list(_split(rows, keys, MOST_LINES, "lines"))
    ordered = len(lines) > 3 and len(keys) == 1 and any(k.is_number for k in selection.by.values())
    names = [", ".join(_line_words(selection, line, named=False)) for line in lines]
    inks = dict(zip(lines, colours.of_kinds(plot, names, ordered), strict=True))
    heights = np.where(log & (rows["value"] <= 0), np.nan, rows["value"])
    parts = _panel_rows(selection, Rows(rows.columns | {"value": heights}))
    reach = np.concatenate([heights, *(rows[end] for end in ("low", "high") if plot.interval)])
    # Error bars in one slot stand side by side, so that none hides another.
    shifts = np.linspace(-0.2, 0.2, len(lines) + 2)[1:-1] * bool(plot.interval and side.slots)

    def paint(name: tuple[str, ...], axes: Axes) -> None:
        for line, held in _split(parts[name], keys, MOST_LINES, "lines").items():
            _paint_line(held, side, inks[line], shifts[lines.index(line)], axes)
        marks.rule(axes, "x" * side.whole)
        side.frame(axes, extent(side.places(rows), side.log))
        axes.set_yscale("log" if log and np.isfinite(heights).any() else "linear")
        axes.set_ylim(plot.ylim or extent(reach, log))

    legend = [
        Line2D([], [], marker="o", ms=3.5, c=ink, label=", ".join(_line_words(selection, line)))
        for line, ink in inks.items()
    ]
    height = " of ".join(filter(None, [plot.aggregate, ", ".join(plot.y)]))
    return replace(
        _with_panels(frame, selection, parts, paint, height),
        legend=legend if keys else [],
        notes=[*frame.notes, *_line_notes(plot, rows, side)],
        aspect=0.7,
    )


def _with_panels(
    frame: PlotChart,
    selection: Selection,
    parts: Parts,
    paint: Callable[[tuple[str, ...], Axes], None],
    ylabel: str,
) -> PlotChart:
    plot = selection.plot
    labels = [
        shortened(default, 40) if own is None else own
        for own, default in ((plot.xlabel, plot.x), (plot.ylabel, ylabel))
    ]
    drawn = [
        Panel("\n".join(_equations(selection.panels, name)), partial(paint, name), *labels)
        for name in parts
    ]
    last = len({name[-1:] for name in parts})
    rows = math.ceil(len(parts) / (3 if len(parts) <= 9 else 4))
    in_table = len(plot.panels) > 1 and 1 < last <= 4 and len(parts) % last == 0
    return replace(frame, panels=drawn, columns=last if in_table else math.ceil(len(parts) / rows))


def _panel_rows(selection: Selection, rows: Rows) -> Parts:
    return _split(rows, list(selection.panels), MOST_PANELS, "panels")


def _split(rows: Rows, keys: Sequence[str], most: int, what: str) -> Parts:
    held = set(zip(*(rows[key] for key in keys), strict=True)) or {()}
    if len(held) > most:
        raise InputError(
            f"That gives {len(held)} {what}, and {most} fit. Narrow them with `where`."
        )
    orders = [colours.in_order(rows[key]) for key in keys]
    names = sorted(held, key=lambda name: [o.index(v) for o, v in zip(orders, name, strict=True)])
    return {name: rows.where(**dict(zip(keys, name, strict=True))) for name in names}


def _equations(keys: Mapping[str, Expression], values: Sequence[str]) -> list[str]:
    """Return the labels of a panel or line: "name = value" for each expression that defines it.

    Text that an expression computed is taken to be a label already, and gets no name.
    """
    return [
        shortened(value, 40)
        if key.kind == "text" and not key.is_column
        else f"{shortened(key.text, 20)} = {shortened(value.removesuffix('.0'), 20)}"
        for key, value in zip(keys.values(), values, strict=False)
    ]


def _line_words(selection: Selection, line: tuple[str, ...], named: bool = True) -> list[str]:
    words = _equations(selection.by, line) if named else list(line[: len(selection.by)])
    if MEASURE in selection.keys:
        measure = selection.values[int(line[-1])].text
        words.append(shortened(measure, 30) if named else measure)
    return words


def _extent(side: PanelAxis, rows: Rows, maps: Sequence[MapPanel]) -> tuple[float, float] | None:
    """Return axis limits that hold all panels of a map, with a margin if one is drawn as dots."""
    edges = [getattr(layer.grid, f"{side.name}s") for panel in maps for layer in panel.layers]
    reach = np.concatenate([side.places(rows), *edges])
    has_dots = not all(panel.layers for panel in maps)
    return extent(reach, side.log) if has_dots else (reach.min(), reach.max())


def _map_notes(maps: Sequence[MapPanel]) -> list[str]:
    layers, notes = [layer for panel in maps for layer in panel.layers], []
    if filled := [layer for layer in layers if layer.depth is not None]:
        notes.append(
            "The run is refined, and each place has the colour of a point near it. Only the "
            "borders that the run followed are sharp."
        )
        if cut := [one.depth or 0 for one in filled if one.depth != one.rows["depth"].max()]:
            notes.append(f"It is drawn to depth {min(cut)}: narrower limits show more.")
    if any("category" in layer.rows.columns and not layer.is_traced for layer in layers):
        notes.append("The map is too speckled for vector shapes, and is drawn as a bitmap.")
    return notes


def _paint_line(rows: Rows, side: PanelAxis, colour: Any, shift: float, axes: Axes) -> None:
    rows = rows.keep(np.argsort(side.places(rows)))
    x = side.places(rows)
    if "depth" in rows.columns and rows["depth"].any():
        # Refinement leaves uneven steps, so the first grid decides where the line has gaps.
        is_first = rows["depth"] == 0
        stretches = np.pad(marks.neighbours(x[is_first], side.log), 1)
        joined = stretches[np.cumsum(is_first)[:-1]]
    else:
        joined = marks.neighbours(x.astype(int) if side.whole else x.astype(float), side.log)
    joined &= not side.slots
    marks.line(axes, x + shift, rows["value"], colour, joined)
    if "low" in rows.columns:
        marks.band(axes, x + shift, (rows["low"], rows["high"]), colour, joined)


def _contour_key(plot: Plot, values: np.ndarray) -> tuple[list[Artist], list[str]]:
    crossed = [level for level in plot.contour if (values <= level).any() & (values > level).any()]
    legend: list[Artist] = [
        Line2D([], [], color=INK, lw=1.1, ls=dashes, label=f"Contour at {number(level, 12)}")
        for level, dashes in zip(plot.contour, itertools.cycle(DASHES))
        if level in crossed
    ]
    notes = ["Contours are interpolated between the points."] if crossed else []
    if missed := [number(level, 12) for level in plot.contour if level not in crossed]:
        notes.append(f"The values do not cross {listing(missed)}.")
    return legend, notes


def _line_notes(plot: Plot, rows: Rows, side: PanelAxis) -> list[str]:
    values, (low, high) = rows["value"], plot.ylim or (-np.inf, np.inf)
    no_log = ("y" in plot.log) & (values <= 0)
    reasons = {
        "with no value": np.isnan(values),
        "not above 0, as a log scale needs": no_log,
        "beyond the limits": ((values < low) | (values > high)) & ~no_log,
    }
    notes = [
        f"Not shown: {count(int(which.sum()), 'point')} {reason}."
        for reason, which in reasons.items()
        if which.any()
    ]
    if side.whole and (np.diff(np.unique(rows["x"])) > 1).any():
        notes.append("No line crosses a whole number that has no row.")
    return notes

"""Turn a plot's options into a chart: panels, legend, and a caption on how rows were reduced."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gamesweep.pipeline.report.drawing import marks
from gamesweep.pipeline.report.drawing.chart import Chart, Panel
from gamesweep.pipeline.report.drawing.palette import INK
from gamesweep.pipeline.report.plot import colours, regions
from gamesweep.pipeline.report.plot.axis import PlotAxis, extent
from gamesweep.pipeline.report.plot.cells import Cells
from gamesweep.pipeline.report.plot.expressions import choose_table
from gamesweep.pipeline.report.plot.maps import DASHES, MapPanel
from gamesweep.pipeline.report.plot.options import Plot
from gamesweep.pipeline.report.plot.selection import MEASURE
from gamesweep.pipeline.report.source import Rows, Source
from gamesweep.pipeline.report.words import in_order, labels, listing, number, shortened
from gamesweep.pipeline.units import count
from gamesweep.solvers.errors import InputError

MOST_PANELS = 36
MOST_LINES = 30
_UNFINISHED = "The run is unfinished: rows may be missing."

Key = tuple[str, ...]
Parts = dict[Key, Rows]
"""A plot's rows, split by the values that define its panels or its lines."""


@dataclass(frozen=True, kw_only=True)
class PlotChart(Chart):
    """The chart of a plot, together with the data from which it was drawn."""

    cells: Cells
    parts: Parts
    """The rows of each panel, by its values of the expressions in `panels`."""
    maps: Mapping[Key, MapPanel] = field(default_factory=dict)
    categories: Sequence[str] = ()
    """The categories of a map's colours, if it has no scale."""

    @property
    def keyed(self) -> dict[Key, Panel]:
        """The panels by the keys of `parts`, for a game's figure to arrange and add to."""
        return dict(zip(self.parts, self.panels, strict=True))

    def corners(self) -> pa.Table:
        """Return a table with a row for each corner of each region in a map of categories."""
        if not self.categories:
            raise InputError(
                "`regions` needs a map of categories. Colour it by a condition, such as "
                '"win1 > 0.3".'
            )
        outlines = {
            ", ".join(map("{} = {}".format, self.cells.plot.panels, key)): panel.outlines()
            for key, panel in self.maps.items()
        }
        return regions.table(outlines, self.categories)


def chart(source: Source, plot: Plot, explain: bool = True) -> PlotChart:
    """Query a run for a plot's data, and return the chart to draw."""
    cells = Cells(source, plot, choose_table(source, plot), explain)
    return _maps(cells) if plot.is_map else _lines(cells)


def _maps(cells: Cells) -> PlotChart:
    plot, rows = cells.plot, cells.rows
    key = colours.of_cells(cells.selection, rows["value"])
    parts = _panel_rows(cells, key.columns)
    maps = {name: MapPanel(held, cells.axes) for name, held in parts.items()}
    extents = [_extent(axis, rows, list(maps.values())) for axis in cells.axes]

    def paint(name: Key, axes: Axes) -> None:
        maps[name].paint(axes, [kind.colour for kind in key.kinds])
        if plot.contour:
            maps[name].paint_contours(axes, plot.contour)
        for axis, limits in zip(cells.axes, extents, strict=True):
            axis.frame(axes, limits)

    contours, notes = _contour_key(plot, rows["value"]) if plot.contour else ([], [])
    return replace(
        _framed(cells, parts, paint, plot.y[0], _map_notes(list(maps.values())) + notes),
        scale=key.scale,
        legend=[*key.legend, *contours],
        aspect=0.9,
        maps=maps,
        categories=[] if key.scale else [kind.name for kind in key.kinds],
    )


def _lines(cells: Cells) -> PlotChart:
    plot, selection, rows, (axis,) = cells.plot, cells.selection, cells.rows, cells.axes
    keys, log = [key for key in selection.keys if key not in selection.panels], "y" in plot.log
    lines = list(_split(rows, keys, MOST_LINES, "lines"))
    ordered = len(lines) > 3 and len(keys) == 1 and any(k.is_number for k in selection.by.values())
    ys = [[plot.y[int(line[-1])]] if MEASURE in keys else [] for line in lines]
    names = [", ".join([*line[: len(plot.by)], *y]) for line, y in zip(lines, ys, strict=True)]
    inks = dict(zip(lines, colours.of_kinds(plot, names, ordered), strict=True))
    heights = np.where(log & (rows["value"] <= 0), np.nan, rows["value"])
    parts = _panel_rows(cells, {"value": heights})
    reach = np.concatenate([heights, *(rows[end] for end in ("low", "high") if plot.interval)])
    # The marks in one slot stand side by side, so that none hides another.
    shifts = np.linspace(-0.3, 0.3, len(lines) + 2)[1:-1] * bool(axis.slots)

    def paint(name: Key, axes: Axes) -> None:
        for line, held in _split(parts[name], keys, MOST_LINES, "lines").items():
            _paint_line(held, axis, inks[line], shifts[lines.index(line)], axes)
        marks.rule(axes, "x" * axis.is_whole)
        axis.frame(axes, extent(axis.places(rows), axis.log))
        axes.set_yscale("log" if log and np.isfinite(heights).any() else "linear")
        axes.set_ylim(plot.ylim or extent(reach, log))

    legend = list(map(marks.key, inks.values(), _captions(cells, keys, lines, ", ")))
    height = " of ".join(filter(None, [plot.aggregate, ", ".join(plot.y)]))
    framed = _framed(cells, parts, paint, height, _line_notes(plot, rows))
    return replace(framed, legend=legend if keys else [], aspect=0.7)


def _framed(
    cells: Cells,
    parts: Parts,
    paint: Callable[[Key, Axes], None],
    ylabel: str,
    notes: Sequence[str],
) -> PlotChart:
    """Return what maps and lines have in common: the panels, their labels and the caption."""
    plot, selection = cells.plot, cells.selection
    sides = [
        shortened(default, 40) if own is None else own
        for own, default in ((plot.xlabel, plot.x), (plot.ylabel, ylabel))
    ]
    titles = zip(parts, _captions(cells, list(selection.panels), parts, "\n"), strict=True)
    panels = [Panel(title, partial(paint, name), *sides) for name, title in titles]
    last = len({name[-1:] for name in parts})
    rows = math.ceil(len(parts) / (3 if len(parts) <= 9 else 4))
    in_table = len(plot.panels) > 1 and 1 < last <= 4 and len(parts) % last == 0
    values = listing(value.text for value in selection.values)
    places = listing(axis.expression.text for axis in cells.axes)
    origin = selection.table.name + (f" {plot.sql}" if plot.sql else "")
    unfinished = [_UNFINISHED] * (not selection.source.results.complete)
    return PlotChart(
        shortened(f"{values} by {places}", 120) if plot.title is None else plot.title,
        shortened(f"From {origin}" + (f", where {plot.where}" if plot.where else ""), 400),
        cells.sql,
        panels,
        columns=last if in_table else math.ceil(len(parts) / rows),
        notes=[*unfinished, *cells.notes, *notes],
        cells=cells,
        parts=parts,
    )


def _panel_rows(cells: Cells, columns: dict[str, np.ndarray]) -> Parts:
    rows = Rows(cells.rows.columns | columns)
    return _split(rows, list(cells.selection.panels), MOST_PANELS, "panels")


def _split(rows: Rows, keys: Sequence[str], most: int, what: str) -> Parts:
    held = set(zip(*(rows[key] for key in keys), strict=True)) or {()}
    if len(held) > most:
        raise InputError(
            f"That gives {len(held)} {what}, and {most} fit. Narrow them with `where`."
        )
    orders = [in_order(rows[key]) for key in keys]
    names = sorted(held, key=lambda name: [o.index(v) for o, v in zip(orders, name, strict=True)])
    return {name: rows.where(**dict(zip(keys, name, strict=True))) for name in names}


def _captions(cells: Cells, keys: Sequence[str], names: Iterable[Key], between: str) -> list[str]:
    """Return the label of each panel or line: "name = value" for each key that defines it.

    Text that an expression computed is taken to be a label already, and gets no name.
    """
    selection, columns = cells.selection, []
    for key, values in zip(keys, zip(*names, strict=True), strict=True):
        if key == MEASURE:
            start, most, texts = "", 30, [selection.values[int(at)].text for at in values]
        elif (one := (selection.panels | selection.by)[key]).kind == "text" and not one.is_column:
            start, most, texts = "", 40, list(values)
        else:
            texts = [value.removesuffix(".0") if one.is_number else value for value in values]
            start, most = f"{shortened(one.text, 20)} = ", 20
        short = labels(texts, most)
        columns.append([start + short[text] for text in texts])
    return list(map(between.join, zip(*columns, strict=True))) or [""]


def _extent(axis: PlotAxis, rows: Rows, maps: Sequence[MapPanel]) -> tuple[float, float] | None:
    """Return axis limits that hold all panels of a map, with a margin if one is drawn as dots."""
    edges = [getattr(layer.grid, f"{axis.name}s") for panel in maps for layer in panel.layers]
    reach = np.concatenate([axis.places(rows), *edges])
    has_dots = not all(panel.layers for panel in maps)
    return extent(reach, axis.log) if has_dots else (reach.min(), reach.max())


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


def _paint_line(rows: Rows, axis: PlotAxis, colour: Any, shift: float, axes: Axes) -> None:
    rows = rows.keep(np.argsort(axis.places(rows)))
    x = axis.places(rows)
    if axis.slots:  # Numbers in neighbouring slots are joined, as in the bullets 1, 2, unlimited.
        is_number = np.array([bool(re.fullmatch(r"-?[\d.]+", text)) for text in rows["x"]])
        joined = is_number[:-1] & is_number[1:] & (np.diff(x) == 1)
        joined &= "low" not in rows.columns  # A slot has an error bar, and no band.
    elif "depth" in rows.columns and rows["depth"].any():
        # Refinement leaves uneven steps, so the first grid decides where the line has gaps.
        is_first = rows["depth"] == 0
        stretches = np.pad(marks.neighbours(x[is_first], axis.log), 1)
        joined = stretches[np.cumsum(is_first)[:-1]]
    else:
        joined = marks.neighbours(x, axis.log)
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


def _line_notes(plot: Plot, rows: Rows) -> list[str]:
    values, (low, high) = rows["value"], plot.ylim or (-np.inf, np.inf)
    no_log = ("y" in plot.log) & (values <= 0)
    reasons = {
        "with no value": np.isnan(values),
        "not above 0, as a log scale needs": no_log,
        "beyond the limits": ((values < low) | (values > high)) & ~no_log,
    }
    sizes = {reason: int(which.sum()) for reason, which in reasons.items()}
    return [f"Not shown: {count(size, 'point')} {why}." for why, size in sizes.items() if size]

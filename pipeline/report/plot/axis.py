"""One axis of a plot: the SQL for a row's place on it, and its scale, ticks and limits."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamesweep.pipeline.report import words
from gamesweep.pipeline.report.bins import Bins
from gamesweep.pipeline.report.drawing import grid
from gamesweep.pipeline.report.drawing.chart import verbatim
from gamesweep.pipeline.report.plot.expressions import FEW_LABELS, Expression
from gamesweep.pipeline.report.plot.options import Limits
from gamesweep.pipeline.report.source import Rows, literal


@dataclass(frozen=True)
class PlotAxis:
    """The x or y axis that all panels share. The fields with defaults depend on the rows."""

    name: str
    """Either "x" or "y", which is also the axis's column in the plot's SQL."""
    expression: Expression
    log: bool
    limits: Limits | None
    magnitude: float = 1
    """The largest absolute value on the axis."""
    bins: Bins | None = None
    is_first_grid: bool = False
    """Whether the bins are centred on the grid from which refinement started."""
    slots: Mapping[Any, int] = field(default_factory=dict)
    """Evenly spaced places for text, and on a map for a few whole numbers."""

    def faults(self) -> Iterator[tuple[str, str]]:
        """Yield (SQL condition, explanation) for each reason why a row cannot go on this axis."""
        name, text = self.name, self.expression.text
        if self.expression.is_number:
            yield f"isfinite({name}) IS NOT TRUE", f"{text} is null or not finite"
        if self.log:
            yield f"{name} <= 0", f"{text} is not above 0, as a log scale needs"
        if self.limits:
            low, high = map(literal, self._widened_limits)
            yield f"{name} NOT BETWEEN {low} AND {high}", f"{text} is beyond its limits"

    @property
    def point(self) -> str:
        """SQL for a row's coordinate, rounded if it is computed.

        0.3 - 0.2 and 0.2 - 0.1 differ as floats, but must be drawn at the same place.
        """
        if self.expression.kind != "real" or self.expression.is_column:
            return self.name
        if self.log:
            return f"exp(round(try(ln({self.name})), 11))"
        return f"round({self.name}, {12 - math.ceil(math.log10(self.magnitude))}) + 0"

    @property
    def cell(self) -> str:
        """SQL for the middle of a row's bin, or for its coordinate if the axis has no bins."""
        return self.bins.middle_sql(self.name) if self.bins else self.point

    @property
    def is_whole(self) -> bool:
        return self.expression.kind == "whole" and not self.bins

    def with_slots(self, rows: Rows, on_map: bool) -> "PlotAxis":
        held = []
        if not self.expression.is_number:
            held = words.in_order(rows[self.name])
        elif on_map and self.is_whole and not self.log:
            held = np.unique(rows[self.name]).tolist()
            held = held if len(held) <= FEW_LABELS else []
        slots = {value: at for at, value in enumerate(held)}
        return replace(self, slots=slots, limits=(-0.5, len(held) - 0.5)) if held else self

    def places(self, rows: Rows) -> np.ndarray:
        """Return each row's place on the axis: its value, its slot, or the middle of its bin."""
        values = rows[self.name]
        if self.bins:
            starts, ends = self.spans(values)
            return np.sqrt(starts * ends) if self.log else (starts + ends) / 2
        return np.array([self.slots[v] for v in values.tolist()], float) if self.slots else values

    def shows(self, rows: Rows) -> np.ndarray:
        (low, high), places = self._widened_limits, self.places(rows)
        return (low <= places) & (places <= high)

    def spans(self, places: np.ndarray) -> grid.Spans:
        if self.slots:
            return places - 0.5, places + 0.5
        return self.bins.spans(places) if self.bins else grid.spans(places, self.log)

    def frame(self, axes: Axes, extent: Limits | None) -> None:
        axis = getattr(axes, f"{self.name}axis")
        if self.log:
            axes.set(**{f"{self.name}scale": "log"})
        if self.slots:
            texts = [v if isinstance(v, str) else f"{v:.0f}" for v in self.slots]
            labels = list(map(verbatim, words.labels(texts, 24).values()))
            every = -(-len(labels) // FEW_LABELS)
            axis.set_ticks(range(0, len(labels), every), labels[::every])
            if self.name == "x" and len(labels) * (1 + max(map(len, labels))) > 32:
                axis.set_tick_params(labelrotation=90)
        if limits := self.limits or extent:
            axes.set(**{f"{self.name}lim": limits})

    @property
    def _widened_limits(self) -> Limits:
        """The limits with room for rounding, so that a value at a limit is within it."""
        low, high = self.limits or (-math.inf, math.inf)
        return low - abs(low) * 1e-13, high + abs(high) * 1e-13


def extent(values: np.ndarray, log: bool) -> Limits | None:
    """Return limits that hold these values with a margin, or None to let Matplotlib choose."""
    values = values[values > 0] if log else values[np.isfinite(values)]
    if not len(values) or np.ptp(values) <= 1e-12 * np.abs(values).max():
        return None
    low, high = np.log([values.min(), values.max()]) if log else (values.min(), values.max())
    ends = np.array([low, high]) + np.array([-0.04, 0.04]) * (high - low)
    return tuple(np.exp(ends) if log else ends)

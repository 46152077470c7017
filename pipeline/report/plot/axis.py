"""Where a plot's rows lie along an axis, and that axis's scale, ticks and limits."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamesweep.pipeline.report import grid
from gamesweep.pipeline.report.chart import verbatim
from gamesweep.pipeline.report.plot.cells import PlotAxis
from gamesweep.pipeline.report.plot.colours import in_order
from gamesweep.pipeline.report.plot.expressions import FEW_LABELS
from gamesweep.pipeline.report.source import Rows
from gamesweep.pipeline.report.words import shortened


class PanelAxis:
    """The x or y axis that all panels of a plot share.

    Text values get evenly spaced positions, called slots. On a map, so do a few whole numbers.
    """

    def __init__(self, axis: PlotAxis, values: np.ndarray, on_map: bool) -> None:
        self.axis, self.name, self.log = axis, axis.coordinate.name, axis.coordinate.log
        self.limits, self.slots = axis.coordinate.limits, dict[Any, int]()
        self.whole = axis.coordinate.expression.kind == "whole" and not axis.bins
        if not axis.coordinate.expression.is_number:
            self.slots = {text: at for at, text in enumerate(in_order(values))}
        elif (
            on_map and self.whole and not self.log and len(held := np.unique(values)) <= FEW_LABELS
        ):
            self.slots = {value: at for at, value in enumerate(held.tolist())}
        if self.slots:
            self.limits = (-0.5, len(self.slots) - 0.5)

    @property
    def has_cells(self) -> bool:
        return bool(self.slots or self.axis.bins)

    def places(self, rows: Rows) -> np.ndarray:
        """Return each row's position on the axis: its value, category number or bin's middle."""
        values = rows[self.name]
        if self.axis.bins:
            starts, ends = self.spans(values)
            return np.sqrt(starts * ends) if self.log else (starts + ends) / 2
        return np.array([self.slots[v] for v in values.tolist()], float) if self.slots else values

    def shows(self, rows: Rows) -> np.ndarray:
        """Return a mask of the rows that lie within the axis's limits."""
        low, high = self.limits or (-np.inf, np.inf)
        places = self.places(rows)
        return (low - abs(low) * 1e-13 <= places) & (places <= high + abs(high) * 1e-13)

    def spans(self, places: np.ndarray) -> grid.Spans:
        if self.slots:
            return places - 0.5, places + 0.5
        return self.axis.bins.spans(places) if self.axis.bins else grid.spans(places, self.log)

    def frame(self, axes: Axes, extent: tuple[float, float] | None) -> None:
        axis = getattr(axes, f"{self.name}axis")
        if self.log:
            axes.set(**{f"{self.name}scale": "log"})
        if self.slots:
            labels = [v if isinstance(v, str) else f"{v:.0f}" for v in self.slots]
            labels = [verbatim(shortened(label, 24)) for label in labels]
            every = -(-len(labels) // FEW_LABELS)
            axis.set_ticks(range(0, len(labels), every), labels[::every])
            if self.name == "x" and len(labels) * (1 + max(map(len, labels))) > 32:
                axis.set_tick_params(labelrotation=90)
        if limits := self.limits or extent:
            axes.set(**{f"{self.name}lim": limits})


def extent(values: np.ndarray, log: bool) -> tuple[float, float] | None:
    """Return limits that hold these values with a margin, or None to let Matplotlib choose."""
    values = values[values > 0] if log else values[np.isfinite(values)]
    if not len(values) or np.ptp(values) <= 1e-12 * np.abs(values).max():
        return None
    low, high = np.log([values.min(), values.max()]) if log else (values.min(), values.max())
    ends = np.array([low, high]) + np.array([-0.04, 0.04]) * (high - low)
    return tuple(np.exp(ends) if log else ends)

"""A chart says what a figure shows. `draw` lays it out, for paper or for a phone.

The layout is in inches, top to bottom: title, subtitle, a grid of panels, colour bar, legend,
notes. Each gets the room that its text needs, so nothing overlaps and no layout engine has to run.
"""

import itertools
import math
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from pipeline.report.palette import FAINT_INK, INK, Scale

MARGIN = 0.15
GAP = 0.22
AXIS_LABELS = 0.5
STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "text.color": INK,
    "axes.titlesize": 8.5,
    "axes.labelsize": 9,
    "axes.labelcolor": INK,
    "axes.edgecolor": FAINT_INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.color": FAINT_INK,
    "ytick.color": FAINT_INK,
}


@dataclass(frozen=True)
class Panel:
    title: str
    paint: Callable[[Any], None]
    """Draws on the panel's Matplotlib axes."""
    xlabel: str = ""
    ylabel: str = ""
    group: str = ""
    """A heading that it shares with its neighbours. A new one starts a new row."""


@dataclass(frozen=True)
class Chart:
    title: str
    subtitle: str
    sql: str
    """The query whose answer is all the data in the panels."""
    panels: Sequence[Panel]
    columns: int
    scale: Scale | None = None
    legend: Sequence[Artist] = ()
    notes: Sequence[str] = ()
    """What was thinned or may mislead. It stands in the figure, so as to travel with it."""
    aspect: float = 1
    """A panel's height over its width."""
    left: float = AXIS_LABELS + 0.1
    """Inches for the labels left of a panel."""
    shared: bool = True
    """Whether all panels have the same axes, so that only the outer ones need labels."""
    projection: str | None = None


def draw(chart: Chart, narrow: bool = False) -> Figure:
    groups = Counter(panel.group for panel in chart.panels)
    columns = min(chart.columns, max(groups.values()))
    if narrow:
        columns = min(columns, 2 if chart.shared and len(chart.panels) > 2 else 1)
    width = 4.8 if narrow else 5.6 if columns == 1 else 9.2
    with matplotlib.rc_context(STYLE):
        sheet = _Sheet(width)
        sheet.text(chart.title, size=13, weight="bold")
        sheet.text(chart.subtitle, size=9.5, color=FAINT_INK)
        sheet.panels(chart, columns)
        if chart.scale:
            sheet.colour_bar(chart.scale)
        if chart.legend:
            sheet.legend(chart.legend)
        if chart.notes:
            sheet.text(" ".join(chart.notes), size=8, color=FAINT_INK)
        return sheet.finish()


def width_in_points(axes: Axes) -> float:
    return axes.bbox.width / axes.figure.dpi * 72


class _Sheet:
    """A figure that grows downward. Things are placed at the end, when its height is known."""

    def __init__(self, width: float) -> None:
        self.figure = Figure(figsize=(width, 1), facecolor="white")
        self.figure.set_layout_engine("none")
        self.width = width
        self.depth = MARGIN
        self.placements: list[tuple[Callable[[Any], None], tuple[float, ...]]] = []

    def text(self, words: str, size: float, **style: Any) -> None:
        letter = size / 72 * (0.64 if style.get("weight") else 0.54)
        lines = textwrap.wrap(words, int((self.width - 2 * MARGIN) / letter))
        text = self.figure.text(0, 0, "\n".join(lines), size=size, va="top", **style)
        self.place(lambda box: text.set_position(box[:2]), MARGIN, 0, 0)
        self.depth += len(lines) * size / 72 * 1.22 + 0.08

    def panels(self, chart: Chart, columns: int) -> None:
        gap = GAP if chart.shared else GAP + chart.left
        width = (self.width - MARGIN - GAP - chart.left - (columns - 1) * gap) / columns
        for heading, group in itertools.groupby(chart.panels, lambda panel: panel.group):
            if heading:
                self.depth += 0.14
                self.text(heading, size=9.5, weight="bold")
                self.depth -= 0.1
            panels = list(group)
            for start in range(0, len(panels), columns):
                self.row(chart, panels[start : start + columns], width, gap)
        self.depth += 0.15

    def row(self, chart: Chart, panels: Sequence[Panel], width: float, gap: float) -> None:
        height = width * chart.aspect
        self.depth += 0.16 + 0.15 * max(len(panel.title.splitlines()) for panel in panels)
        for at, panel in enumerate(panels):
            # The width is final already, for painters that fit their text to it.
            axes = self.figure.add_axes((0, 0, width / self.width, 1), projection=chart.projection)
            self.place(axes.set_position, MARGIN + chart.left + at * (width + gap), width, height)
            axes.set_title(panel.title, y=1)
            axes.set(xlabel=panel.xlabel, ylabel=panel.ylabel)
            panel.paint(axes)
            if chart.shared and at:
                axes.set_ylabel("")
                axes.tick_params(labelleft=False)
        self.depth += height + AXIS_LABELS - 0.05

    def colour_bar(self, scale: Scale) -> None:
        width = min(4.6, self.width - 0.8)
        axes = self.figure.add_axes((0, 0, 1, 1))
        colours = ScalarMappable(scale.norm, scale.colours)
        bar = self.figure.colorbar(
            colours, axes, orientation="horizontal", label=scale.label, format=scale.ticks
        )
        bar.outline.set_visible(False)
        self.place(axes.set_position, (self.width - width) / 2, width, 0.12)
        self.depth += 0.52 + 0.15 * len(scale.label.splitlines())

    def legend(self, handles: Sequence[Artist]) -> None:
        widest = 0.55 + 0.068 * max(len(str(handle.get_label())) for handle in handles)
        rows = math.ceil(len(handles) / max(1, int(self.width / widest)))
        legend = self.figure.legend(
            handles=handles,
            ncols=math.ceil(len(handles) / rows),
            loc="upper center",
            frameon=False,
            fontsize=8.5,
            borderpad=0,
            borderaxespad=0,
        )
        self.place(lambda box: legend.set_bbox_to_anchor(box[:2]), self.width / 2, 0, 0)
        self.depth += 0.19 * rows + 0.1

    def place(self, put: Callable[[Any], None], left: float, width: float, height: float) -> None:
        self.placements.append((put, (left, self.depth + height, width, height)))

    def finish(self) -> Figure:
        across, down = self.width, self.depth + 0.05
        self.figure.set_size_inches(across, down)
        for put, (left, bottom, width, height) in self.placements:
            put((left / across, 1 - bottom / down, width / across, height / down))
        return self.figure

"""A `Chart` describes a figure's contents, and `draw` lays it out for paper or for a phone.

From top to bottom, a figure has a title, a subtitle, a grid of panels, a colour bar, a legend and
notes. Matplotlib's constrained layout places them, and does so again if a user resizes the figure.
"""

import io
import itertools
import math
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure, FigureBase
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from gamesweep.pipeline.report.drawing import fonts
from gamesweep.pipeline.report.drawing.palette import FAINT_INK, INK, Scale
from gamesweep.pipeline.units import count
from gamesweep.solvers.errors import InputError

MARGIN = 0.15
_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"
_UNPRINTABLE = re.compile(r"[\x00-\t\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
STYLE: dict[Any, Any] = {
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
    paint: Callable[[Any], object]
    """Draws on the panel's Matplotlib axes."""
    xlabel: str = ""
    ylabel: str = ""
    group: str = ""
    """A heading shared with neighbouring panels. A different heading starts a new row."""

    def then(self, more: Callable[[Any], object]) -> "Panel":
        """Return this panel with something more drawn on it."""
        return replace(self, paint=lambda axes: (self.paint(axes), more(axes)))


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
    """Notes drawn at the foot of the figure, on data that was left out or could mislead."""
    aspect: float = 1
    """A panel's height over its width."""
    shared: bool = True
    """Whether all panels have the same axes, so that only the outer ones need labels."""
    projection: str | None = None


class InlineFigure(Figure):
    """A Matplotlib figure that a notebook can display as an image without pyplot."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=150)
        return file.getvalue(), {"width": round(90 * self.get_figwidth())}


class Fit(Artist):
    """An invisible artist that calls `adjust` with the width of its axes, in points, when drawn."""

    zorder = -1

    def __init__(self, adjust: Callable[[float], object]) -> None:
        super().__init__()
        self.adjust = adjust
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        assert self.axes
        self.adjust(self.axes.bbox.width / self.axes.figure.dpi * 72)


def draw(chart: Chart, narrow: bool = False) -> Figure:
    groups = Counter(panel.group for panel in chart.panels)
    columns = min(chart.columns, max(groups.values()))
    if narrow:
        columns = min(columns, 2 if chart.shared and len(chart.panels) > 2 else 1)
    width = 4.8 if narrow else 5.6 if columns == 1 else 9.2
    rows = sum(math.ceil(panels / columns) for panels in groups.values())
    with matplotlib.rc_context(STYLE):
        layout = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.12, hspace=0, wspace=0)
        figure = InlineFigure(facecolor="white", layout=layout)
        body = figure.add_subfigure(figure.add_gridspec()[0])
        panels = _add_panels(body, chart, rows, columns)
        # The layout engine cannot choose a height. This one roughly keeps the panels' aspect.
        across = (width - 0.5) / columns - (0.25 if chart.shared else 0.6)
        height = rows * (chart.aspect * across + 0.8) + 0.2 * len(groups)
        if chart.scale:
            place = {"shrink": min(0.9, 4.6 / (width - 0.8)), "aspect": 38, "pad": 0.1 / height}
            _add_colour_bar(panels, chart.scale, location="bottom", fraction=0.5, **place)
            height += 0.7
        height += _add_legend(body, chart.legend, width)
        height += _write(figure.suptitle, chart.title, width, 13, weight="bold")
        height += _write(body.suptitle, chart.subtitle, width, 9.5, color=FAINT_INK)
        height += _write(figure.supxlabel, " ".join(chart.notes), width, 8, color=FAINT_INK)
        figure.set_size_inches(width, height)
        fonts.cover(figure)
        return figure


def draw_into(chart: Chart, ax: Axes | Sequence[Axes], title: str | None) -> Figure:
    """Draw a chart into a user's own Matplotlib axes, with its notes below the first panel."""
    panels = list(np.ravel(np.array(ax, dtype=object)))
    if len(panels) != len(chart.panels) or not all(isinstance(axes, Axes) for axes in panels):
        raise InputError(f"ax: give Matplotlib axes for {count(len(chart.panels), 'panel')}.")
    for panel, axes in zip(chart.panels, panels, strict=True):
        if words := "\n".join(filter(None, [title, panel.title])):
            axes.set_title(verbatim(words))
        _paint(panel, axes)
    if chart.scale:
        _add_colour_bar(panels, chart.scale)
    if chart.legend:
        panels[-1].legend(chart.legend, _labels(chart.legend), fontsize="small")
    if chart.notes:
        first = panels[0]
        words = textwrap.fill(" ".join(chart.notes), int(17 * first.bbox.width / first.figure.dpi))
        below = {"xycoords": ("axes fraction", first.xaxis.label), "textcoords": "offset points"}
        first.annotate(verbatim(words), (0, 0), (0, -4), va="top", size=7, c=FAINT_INK, **below)
    fonts.cover(panels[0].figure.figure)
    return panels[0].figure.figure


def _paint(panel: Panel, axes: Axes) -> None:
    axes.set(xlabel=verbatim(panel.xlabel), ylabel=verbatim(panel.ylabel))
    panel.paint(axes)


def _add_colour_bar(panels: Sequence[Axes], scale: Scale, **place: Any) -> None:
    colours = ScalarMappable(scale.norm, scale.colours)
    bar = panels[0].figure.colorbar(
        colours, ax=panels, format=scale.ticks, extend=scale.beyond, **place
    )
    bar.set_label(verbatim(scale.label))
    bar.outline.set_visible(False)


def verbatim(words: str) -> str:
    """Escape text so that Matplotlib draws it as written.

    Two dollar signs would start a formula, and a control character would make an SVG ill-formed.
    """
    words = _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), words)
    return words.replace("$", r"\$")


def _write(put: Callable[..., Any], words: str, width: float, size: float, **style: Any) -> float:
    """Write text wrapped to the figure's width, and return its height in inches."""
    letter = size / 72 * (0.64 if style.get("weight") else 0.54)
    letter *= fonts.width(words) / len(words) if words else 1
    unbroken = words.replace(" = ", _EQUALS)
    if lines := textwrap.wrap(unbroken, int((width - 2 * MARGIN) / letter)):
        wrapped = "\n".join(lines).replace(_EQUALS, " = ")
        put(verbatim(wrapped), x=MARGIN / width, ha="left", size=size, **style)
    return len(lines) * size / 60 + 0.12 * bool(lines)


def _add_panels(body: FigureBase, chart: Chart, rows: int, columns: int) -> list[Axes]:
    grid, cell, added = body.add_gridspec(rows, columns), 0, []
    for heading, group in itertools.groupby(chart.panels, lambda panel: panel.group):
        cell += -cell % columns
        for at, panel in enumerate(group):
            axes = body.add_subplot(grid[cell], projection=chart.projection)
            axes.set_title(verbatim(panel.title), y=1)
            if heading and not at:
                _add_heading(axes, heading, 0.14 + 0.15 * len(panel.title.splitlines()))
            _paint(panel, axes)
            if chart.shared and cell % columns:
                axes.set_ylabel("")
                axes.tick_params(which="both", labelleft=False)
            added.append(axes)
            cell += 1
    return added


def _add_heading(axes: Axes, heading: str, inches_above: float) -> None:
    """Write a heading above a group of panels, as a second title of the group's first panel.

    The layout engine reserves height for a title but no width, so a long one moves no panel.
    """
    text = axes.set_title(verbatim(heading), loc="left", y=1, size=9.5, weight="bold")
    inches = axes.figure.dpi_scale_trans
    raised = axes.transAxes + ScaledTranslation(0, inches_above, inches)
    text.set(x=MARGIN, transform=blended_transform_factory(inches, raised))


def _labels(handles: Sequence[Artist]) -> list[str]:
    return [verbatim(str(handle.get_label())) for handle in handles]


def _add_legend(body: FigureBase, handles: Sequence[Artist], width: float) -> float:
    if not handles:
        return 0
    labels = _labels(handles)
    widest = 0.55 + 0.068 * max(fonts.width(line) for one in labels for line in one.split("\n"))
    rows = math.ceil(len(handles) / max(1, int(width / widest)))
    columns = math.ceil(len(handles) / rows)
    body.legend(
        handles, labels, ncols=columns, loc="outside lower center", frameon=False, fontsize=8.5
    )
    return 0.19 * rows * max(1 + one.count("\n") for one in labels) + 0.15

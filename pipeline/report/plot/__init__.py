"""Draw any table of any game as a map or as lines.

The modules, in the order in which they work:

    options      what the user asks for
    expressions  the table or query that has the columns
    selection    the rows, as SQL, with an `axis` for x and on a map for y
    cells        the rows reduced to as many as a figure can show, with `hidden` and `bands`
    charts       the panels, the legend and the caption, with `colours`
    maps         one panel of a map, with `refined` and `regions`
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gamesweep.pipeline.report.drawing import images
from gamesweep.pipeline.report.drawing.chart import draw, draw_into
from gamesweep.pipeline.report.plot import charts
from gamesweep.pipeline.report.plot.options import Plot
from gamesweep.pipeline.report.plot.regions import WRITERS
from gamesweep.pipeline.report.source import Source
from gamesweep.pipeline.store.reader import Reader

File = str | os.PathLike[str] | None


def plot(
    results: Reader,
    *,
    ax: Axes | Sequence[Axes] | None = None,
    to: File = None,
    caption: bool = True,
    regions: File = None,
    **options: Any,
) -> Figure:
    """Draw `color` by `x` and `y` as a map, or `y` by `x` as lines. See `Results.plot`."""
    asked = Plot.of(**options)
    make_chart = partial(charts.chart, plot=asked)
    return publish(results, make_chart, ax, to, caption, regions, asked.title)[0]


def publish(
    results: Reader,
    make_chart: Callable[[Source], charts.PlotChart],
    ax: Axes | Sequence[Axes] | None = None,
    to: File = None,
    caption: bool = True,
    regions: File = None,
    title: str | None = None,
) -> tuple[Figure, charts.PlotChart]:
    """Make a chart, draw it, and save it to the files given. Return the figure and the chart.

    `to` is for the image, and `regions` for the outlines of a map's areas. `title` is the user's
    own title, which stays when there is no caption.
    """
    source = Source(results)
    figure_file = None if to is None else images.destination(results, to)
    regions_file = None if regions is None else images.destination(results, regions, list(WRITERS))
    whole = make_chart(source)
    corners = whole.corners() if regions_file else None
    chart = whole if caption else replace(whole, title=title or "", subtitle="", notes=[])
    figure = draw(chart) if ax is None else draw_into(chart, ax, title)
    if figure_file:
        figure_file.write_bytes(images.save(figure, figure_file.suffix.lower()[1:]))
    if regions_file:
        WRITERS[regions_file.suffix.lower()](corners, regions_file)
    return figure, whole

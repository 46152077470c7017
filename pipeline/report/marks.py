"""Draw values on a pair of axes, as cells, dots or a line."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType

from gamesweep.pipeline.report.chart import Fit
from gamesweep.pipeline.report.grid import GAP, Grid, Spans, is_regular
from gamesweep.pipeline.report.palette import INK


def cells(axes: Axes, across: Spans, up: Spans, colours: np.ndarray) -> None:
    """Draw each data point as a coloured rectangle, given its edges along both axes."""
    bitmap(axes, Grid.of_spans(across, up), colours)


def bitmap(axes: Axes, grid: Grid, colours: np.ndarray) -> None:
    """Draw a heat map, given the colour of each point. SVG and PDF files hold it as a bitmap."""
    axes.pcolormesh(grid.xs, grid.ys, grid.spread(colours, 0), rasterized=True)


def dots(axes: Axes, x: np.ndarray, y: np.ndarray, colours: np.ndarray, share: float) -> None:
    """Draw a dot for each point. `share` is a dot's width, as a share of the axes' width."""
    drawn = axes.scatter(x, y, c=colours, edgecolors=INK)
    drawn.set(rasterized=len(x) > 500, clip_on=False, in_layout=False)

    def resize(width: float) -> None:
        size = min(share * width, 14)
        drawn.set(sizes=[size**2], linewidth=0.3 if size > 6 else 0)

    axes.add_artist(Fit(resize))


def dot_width(crowd: float) -> float:
    """Return a dot's width as a share of the plot's width, so that `crowd` dots fit in a row."""
    return float(np.clip(0.9 / crowd, 0.012, 0.07))


def line(axes: Axes, x: np.ndarray, y: np.ndarray, colour: ColorType, joined: np.ndarray) -> None:
    """Draw points that are sorted by x, and join each to the next where `joined` is true."""
    breaks = np.flatnonzero(~joined) + 1
    x, y = (np.insert(values.astype(float), breaks, np.nan) for values in (x, y))
    known = np.pad(np.isfinite(y), 1)
    marked = np.isfinite(y) & ((len(joined) < 60) | ~(known[:-2] | known[2:]))
    size = 3.5 if marked.sum() < 200 else 1.5
    axes.plot(x, y, "o-", ms=size, lw=1.3, color=colour, markevery=marked, rasterized=len(x) > 5000)


def neighbours(x: np.ndarray, log: bool = False) -> np.ndarray:
    """Return, for each sorted x but the last, whether a plotted line may join it to the next.

    A line crosses no unusually wide gap, and does not join the points of a large random sample.
    """
    if x.dtype.kind in "iu" or len(x) < 2:
        return np.diff(x) == 1
    if len(x) > 30 and not is_regular(x):
        return np.zeros(len(x) - 1, dtype=bool)
    steps = np.diff(np.log(x) if log else x)
    around = np.maximum(np.append(0, steps[:-1]), np.append(steps[1:], 0))
    return (steps <= GAP * around) | (len(steps) == 1)


def rule(axes: Axes, whole: str = "") -> None:
    """Draw faint grid lines, with ticks at whole numbers on the axes named in `whole` ("xy")."""
    for name in whole:
        getattr(axes, f"{name}axis").set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.grid(color="#eceef1", lw=0.6)
    axes.set_axisbelow(True)

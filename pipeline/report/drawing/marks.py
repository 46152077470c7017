"""Draw values on a pair of axes, as cells, dots or a line."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType

from gamesweep.pipeline.report.drawing.chart import Fit
from gamesweep.pipeline.report.drawing.grid import GAP, Grid, Spans, is_regular
from gamesweep.pipeline.report.drawing.palette import INK


def bitmap(axes: Axes, grid: Grid, colours: np.ndarray) -> None:
    """Draw a heat map, given the colour of each point. SVG and PDF files hold it as a bitmap."""
    axes.pcolormesh(grid.xs, grid.ys, grid.spread(colours, 0), rasterized=True)


def dots(axes: Axes, x: np.ndarray, y: np.ndarray, colours: np.ndarray) -> None:
    """Draw a dot for each point, as large as the room between the points allows."""
    drawn = axes.scatter(x, y, c=colours, edgecolors=INK)
    drawn.set(rasterized=len(x) > 500, clip_on=False, in_layout=False)
    crowd = min(1.3 * np.sqrt(len(x)), max(len(np.unique(x)), len(np.unique(y))))

    def resize(width: float) -> None:
        on_page = axes.transData.transform(drawn.get_offsets())
        covered = np.ptp(on_page, axis=0).max() / axes.bbox.width if len(x) > 1 else 1
        size = min(np.clip(0.9 * covered / max(crowd, 1), 0.012, 0.07) * width, 14)
        drawn.set(sizes=[size**2], linewidth=0.3 if size > 6 else 0)

    axes.add_artist(Fit(resize))


def line(axes: Axes, x: np.ndarray, y: np.ndarray, colour: ColorType, joined: np.ndarray) -> None:
    """Draw points that are sorted by x, and join each to the next where `joined` is true."""
    x, y = _broken(joined, x, y)
    marked = np.isfinite(y) & ((len(joined) < 60) | _is_alone(y))
    style: dict[str, Any] = {"ms": 3.5 if marked.sum() < 200 else 1.5, "lw": 1.3, "color": colour}
    axes.plot(x, y, "o-", markevery=marked, rasterized=len(x) > 5000, **style)


def key(colour: ColorType, words: str) -> Line2D:
    """Return the legend's entry for a `line`."""
    return Line2D([], [], marker="o", ms=3.5, color=colour, label=words)


def band(axes: Axes, x: np.ndarray, ends: Spans, colour: ColorType, joined: np.ndarray) -> None:
    """Shade the band around a line, and draw an error bar at a point that is joined to no other."""
    x, low, high = _broken(joined, x, *ends)
    axes.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
    alone = np.isfinite(low) & _is_alone(low)
    axes.vlines(x[alone], low[alone], high[alone], color=colour, lw=1.3)


def _broken(joined: np.ndarray, *columns: np.ndarray) -> list[np.ndarray]:
    """Insert NaN, at which Matplotlib breaks a line, between points that are not joined."""
    breaks = np.flatnonzero(~joined) + 1
    return [np.insert(values.astype(float), breaks, np.nan) for values in columns]


def _is_alone(y: np.ndarray) -> np.ndarray:
    known = np.pad(np.isfinite(y), 1)
    return ~(known[:-2] | known[2:])


def neighbours(x: np.ndarray, log: bool = False) -> np.ndarray:
    """Return, for each sorted x but the last, whether a plotted line may join it to the next."""
    is_next = np.diff(x) == 1
    if len(x) < 2 or (is_next.mean() >= 0.5 and not (x % 1).any()):  # A count, such as of cards.
        return is_next
    if len(x) > 30 and not is_regular(x):
        return np.zeros(len(x) - 1, dtype=bool)
    is_geometric = x[0] > 0 and np.allclose(x[1:] / x[:-1], x[1] / x[0])
    steps = np.diff(np.log(x) if log or is_geometric else x)
    around = np.maximum(np.append(0, steps[:-1]), np.append(steps[1:], 0))
    return (steps <= GAP * around) | (len(steps) == 1)


def rule(axes: Axes, whole: str = "") -> None:
    """Draw faint grid lines, with ticks at whole numbers on the axes named in `whole` ("xy")."""
    for name in whole:
        getattr(axes, f"{name}axis").set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.grid(color="#eceef1", lw=0.6)
    axes.set_axisbelow(True)

"""Paint a table of numbers as a heat map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gamesweep.pipeline.report.drawing import palette
from gamesweep.pipeline.report.drawing.chart import Fit, Panel
from gamesweep.pipeline.report.source import Rows
from gamesweep.pipeline.report.words import with_minus

_CORNER: dict[str, Any] = {"ls": "", "marker": [(0, 0), (-1, 0), (0, -1)], "mew": 0}
_CORNER["color"] = palette.ORANGE


def percentage(share: float, zero: str = "0") -> str:
    """Format a share in whole per cent. Only 0 reads as `zero`, and only 1 as 100."""
    if share < 1e-9:
        return zero
    whole = round(100 * share)
    return "<1" if whole == 0 else ">99" if whole == 100 and share < 1 - 1e-9 else str(whole)


@dataclass(frozen=True)
class Heat:
    """The layout of a heat map: the column `value`, by the columns `down` and `across`."""

    down: str
    across: str
    value: str
    scale: palette.Scale
    write: Callable[[float], str] = percentage
    marked: str | None = None
    """A column of the rows that says which cells get a mark in their corner."""
    ys: Sequence[Any] = ()
    xs: Sequence[Any] = ()
    """The values along each side. By default they are those of the rows, in order."""

    def panel(self, rows: Rows, title: str, xlabel: str, ylabel: str, group: str = "") -> Panel:
        return Panel(title, partial(self._paint, rows), xlabel, ylabel, group)

    def _paint(self, rows: Rows, axes: Axes) -> None:
        ys = list(self.ys or rows.distinct(self.down))
        xs = list(self.xs or rows.distinct(self.across))
        y = np.array([ys.index(item) for item in rows[self.down]])
        x = np.array([xs.index(item) for item in rows[self.across]])
        grid = np.full((len(ys), len(xs)), np.nan)
        grid[y, x] = rows[self.value]
        axes.pcolormesh(
            np.arange(len(xs) + 1) - 0.5, np.arange(len(ys) + 1) - 0.5, grid,
            cmap=self.scale.colours, norm=self.scale.norm, edgecolors="white", linewidth=0.6,
        )  # fmt: skip
        axes.set(xlim=(-0.5, len(xs) - 0.5), ylim=(len(ys) - 0.5, -0.5))
        axes.set_xticks(range(len(xs)), map(with_minus, xs))
        axes.set_yticks(range(len(ys)), map(with_minus, ys))
        axes.tick_params(length=0, labelsize=8 if len(xs) < 11 else 6.5)
        axes.spines[:].set_visible(False)
        _write_cells(axes, grid, self.scale, self.write)
        if self.marked:
            cells = rows[self.marked].astype(bool)
            (corners,) = axes.plot(x[cells] + 0.5, y[cells] - 0.5, **_CORNER)
            axes.add_artist(Fit(lambda width: corners.set(ms=min(16, 0.7 * width / len(xs)))))


def corner_legend(words: str) -> Artist:
    """Return a legend entry for the orange triangle that flags a heat-map cell in its corner."""
    return Line2D([], [], ms=14, label=words, **_CORNER)


def _write_cells(
    axes: Axes, grid: np.ndarray, scale: palette.Scale, write: Callable[[float], str]
) -> None:
    """Write a heat map's numbers as large as its cells allow, or hide them if too small."""
    style: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
    texts = [
        axes.text(x, y + 0.03, words, c=_ink_on(scale.colours(scale.norm(value))), **style)
        for (y, x), value in np.ndenumerate(grid)
        if not np.isnan(value) and (words := write(value))
    ]
    letters = grid.shape[1] * max([3, *(len(text.get_text()) for text in texts)])

    def resize(width: float) -> None:
        size = min(9, width / (0.72 * letters))
        for text in texts:
            text.set(size=size, visible=size >= 4.5)

    axes.add_artist(Fit(resize))


def _ink_on(colour: tuple[float, ...]) -> str:
    """Return a colour for text that is legible on the background `colour`."""
    red, green, blue = colour[:3]
    return palette.INK if 0.299 * red + 0.587 * green + 0.114 * blue > 0.53 else "white"

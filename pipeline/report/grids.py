"""Paint a table of numbers as a heat map."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.lines import Line2D

from gamesweep.pipeline.report import palette
from gamesweep.pipeline.report.chart import Fit
from gamesweep.pipeline.report.source import Rows

PROBABILITY = palette.Scale(
    "Probability of the bid", palette.SHARE, PowerNorm(0.7, 0, 1), "{x:.0%}"
)
ONE_OF_MANY = "The run has no probability ranges here, so this shows one optimum of possibly many."
PARTLY_ONE_OF_MANY = (
    "Some of these games have no probability ranges, and each of those shows one optimum of "
    "possibly many."
)
_CORNER: dict[str, Any] = {"ls": "", "marker": [(0, 0), (-1, 0), (0, -1)], "mew": 0}


def paint(
    axes: Axes,
    rows: Rows,
    *,
    down: str,
    across: str,
    value: str,
    scale: palette.Scale,
    write: Callable[[float], str],
    order: Sequence[Any] | None = None,
    columns: Sequence[Any] | None = None,
    marked: str = "not_unique",
) -> None:
    """Draw the column `value` as a labelled heat map, by the columns `down` and `across`.

    A cell gets a mark in its corner if its row's column `marked` is true.
    """
    ys, xs = list(order or rows.distinct(down)), list(columns or rows.distinct(across))
    y = np.array([ys.index(item) for item in rows[down]])
    x = np.array([xs.index(item) for item in rows[across]])
    grid = np.full((len(ys), len(xs)), np.nan)
    grid[y, x] = rows[value]
    axes.pcolormesh(
        np.arange(len(xs) + 1) - 0.5, np.arange(len(ys) + 1) - 0.5, grid,
        cmap=scale.colours, norm=scale.norm, edgecolors="white", linewidth=0.6,
    )  # fmt: skip
    axes.set(xlim=(-0.5, len(xs) - 0.5), ylim=(len(ys) - 0.5, -0.5))
    axes.set_xticks(range(len(xs)), map(_label, xs))
    axes.set_yticks(range(len(ys)), map(_label, ys))
    axes.tick_params(length=0, labelsize=8 if len(xs) < 11 else 6.5)
    axes.spines[:].set_visible(False)
    _write_cells(axes, grid, scale, write)
    if marked in rows.columns:
        cells = rows[marked].astype(bool)
        (corners,) = axes.plot(x[cells] + 0.5, y[cells] - 0.5, color=palette.ORANGE, **_CORNER)
        axes.add_artist(Fit(lambda width: corners.set_markersize(min(16, 0.7 * width / len(xs)))))


def percentage(probability: float) -> str:
    """Format a share in whole per cent. Only 0 is blank, and only 1 reads as 100."""
    if probability < 1e-9:
        return ""
    whole = round(100 * probability)
    return "<1" if whole == 0 else ">99" if whole == 100 and probability < 1 - 1e-9 else str(whole)


def uniqueness_legend(rows: Rows) -> list[Artist]:
    words = "Differs among the optimal strategies; one is shown"
    marked = rows["not_unique"].astype(bool).any()
    return [corner_legend(words)] if marked else []


def corner_legend(words: str) -> Artist:
    """Return a legend entry for the orange triangle that flags a heat-map cell in its corner."""
    return Line2D([], [], ms=14, color=palette.ORANGE, label=words, **_CORNER)


def uniqueness_notes(rows: Rows) -> list[str]:
    """Return a caption's notes on whether the optimal bidding strategies shown are unique."""
    flags = rows["not_unique"].astype(float)
    if np.isnan(flags).any():
        return [ONE_OF_MANY if np.isnan(flags).all() else PARTLY_ONE_OF_MANY]
    return [] if flags.any() else ["Every optimum shown is unique."]


def _label(item: object) -> str:
    return str(item).replace("-", "\N{MINUS SIGN}")


def _write_cells(
    axes: Axes, grid: np.ndarray, scale: palette.Scale, write: Callable[[float], str]
) -> None:
    """Write a heat map's numbers as large as its cells allow, or hide them if too small."""
    style: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
    texts = [
        axes.text(x, y + 0.03, words, c=palette.ink_on(scale.colours(scale.norm(value))), **style)
        for (y, x), value in np.ndenumerate(grid)
        if not np.isnan(value) and (words := write(value))
    ]
    letters = grid.shape[1] * max([3, *(len(text.get_text()) for text in texts)])

    def resize(width: float) -> None:
        size = min(9, width / (0.72 * letters))
        for text in texts:
            text.set(size=size, visible=size >= 4.5)

    axes.add_artist(Fit(resize))

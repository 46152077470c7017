"""Paint a truel map: the weakest against the middle player's accuracy, with the strongest fixed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from gamesweep.pipeline.report import marks, regions
from gamesweep.pipeline.report.chart import Panel
from gamesweep.pipeline.report.grid import Grid, spans
from gamesweep.pipeline.report.palette import INK, RULE, YELLOW, Scale
from gamesweep.pipeline.report.source import Rows
from gamesweep.pipeline.report.truel.cube import Cube, Slice
from gamesweep.pipeline.report.words import number
from gamesweep.solvers.truel.frontier import threshold

MIDDLE = "Middle shot's accuracy"
WEAKEST = "Weakest shot's accuracy"
CLASSIC = {"weak": 1 / 3, "middle": 2 / 3, "strong": 1.0}
STAR: dict[str, Any] = {"ls": "", "marker": "*", "ms": 11, "mfc": YELLOW, "mec": INK, "mew": 0.7}

Kinds = Mapping[str, tuple[str, str]]
"""The categories that have a colour of their own, each with its colour and legend label."""


@dataclass(frozen=True)
class Colouring:
    """Colour each point by its category if that is in `kinds`, and otherwise by its value."""

    kinds: Kinds
    kind: str
    scale: Scale | None = None
    value: str = ""

    def __call__(self, rows: Rows) -> np.ndarray:
        colours = np.zeros((len(rows), 4))
        if self.scale:
            colours = self.scale(rows[self.value])
        for kind, (colour, _) in self.kinds.items():
            colours[rows[self.kind] == kind] = to_rgba(colour)
        return colours

    def legend(self, rows: Rows) -> list[Artist]:
        return [
            Patch(facecolor=colour, label=words)
            for kind, (colour, words) in self.kinds.items()
            if (rows[self.kind] == kind).any()
        ]


def panel(
    title: str,
    cube: Cube,
    piece: Slice,
    rows: Rows,
    colouring: Colouring,
    group: str = "",
    cycle: str = "",
) -> Panel:
    """Return a panel that maps truels by the middle and the weakest player's accuracy.

    With a `cycle` of turns, it also draws the line beyond which the weakest should miss on purpose.
    """

    def paint(axes: Axes) -> None:
        _frame(axes, cube, piece)
        _points(axes, cube, rows, colouring)
        if len(rows) == 1 and colouring.value:
            _write_value(axes, rows, colouring.value)
        if cycle:
            for strong, style in {piece.low: "--", piece.high: "-"}.items():
                axes.plot(*frontier(cycle, strong), style, color=INK, lw=1.2, label="frontier")
            if holds_classic(cube, piece, cycle):
                axes.add_line(star([CLASSIC["middle"]], [CLASSIC["weak"]]))

    return Panel(title, paint, MIDDLE, WEAKEST, group)


def star(middle: Sequence[float], weak: Sequence[float]) -> Line2D:
    return Line2D(middle, weak, label="Classic puzzle (1/3, 2/3, 1)", **STAR)


def frontier(cycle: str, strong: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the curve on a truel map at which the weakest switches from firing to missing.

    The two arrays hold the middle and the weakest player's accuracies along it.
    """
    middle = np.linspace(0, strong, 501)[1:]
    weak = np.array([threshold(cycle, value, strong) for value in middle.tolist()])
    # One point more at each end, so that the line reaches the map's edges however steep it is.
    above, below = (np.convolve(side, [1, 1, 1], "same") > 0 for side in (weak > 0, weak < middle))
    drawn = above & below
    return middle[drawn], np.clip(weak, 0, middle)[drawn]


def holds_classic(cube: Cube, piece: Slice, cycle: str) -> bool:
    axes = (cube.weak, cube.middle)
    in_view = all(axis.limits[0] < CLASSIC[axis.name] < axis.limits[1] for axis in axes)
    return in_view and cycle == "WMS" and piece.high == CLASSIC["strong"]


def frontier_legend(cube: Cube, maps: Sequence[tuple[str, Slice]]) -> list[Artist]:
    lines = {"Exact frontier": "-"}
    if cube.scattered:
        lines = {"Frontier at the band's top": "-", "Frontier at its bottom": "--"}
    legend: list[Artist] = [
        Line2D([], [], color=INK, lw=1.2, ls=style, label=words) for words, style in lines.items()
    ]
    if any(holds_classic(cube, piece, cycle) for cycle, piece in maps):
        legend.append(star([], []))
    return legend


def cell_edges(cube: Cube, rows: Rows) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the x and y edges of a truel map's cells, or None if it must be drawn as dots."""
    middle, weak = np.unique(rows["middle_cell"]), np.unique(rows["weak_cell"])
    if cube.scattered or min(len(middle), len(weak)) < 3:
        return None
    even = all(np.diff(values).max() < 2.5 * np.diff(values).min() for values in (middle, weak))
    if not even or len(rows) < 0.7 * (weak[:, None] <= middle).sum():
        return None
    return _edges(middle), _edges(weak)


def dot_width(cube: Cube, rows: Rows) -> float:
    """Return the width of a dot, as a fraction of the map's, so that the dots do not overlap."""
    values = max(len(np.unique(rows[f"{axis}_cell"])) for axis in ("weak", "middle"))
    crowd = np.sqrt(len(rows)) * 1.5 / rows["strong"].max() if cube.scattered else values
    return marks.dot_width(crowd)


def _edges(centres: np.ndarray) -> np.ndarray:
    return np.unique(spans(centres))


def _frame(axes: Axes, cube: Cube, piece: Slice) -> None:
    top = piece.high
    axes.fill([0, top, top], [0, 0, top], facecolor="none", edgecolor=RULE, lw=0.6, zorder=0)
    axes.set(xlim=cube.middle.limits, ylim=cube.weak.limits)
    for axis, (low, high) in ((axes.xaxis, cube.middle.limits), (axes.yaxis, cube.weak.limits)):
        axis.set_major_locator(MaxNLocator(6 if high - low > 1 else 3, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(StrMethodFormatter("{x:.8g}"))


def _write_value(axes: Axes, rows: Rows, column: str) -> None:
    """Label a single point with its value, since its colour has nothing to be compared with."""
    middle, weak, value = (rows[name].item() for name in ("middle", "weak", column))
    if not np.isnan(value):
        side = -1 if middle > np.mean(axes.get_xlim()) else 1
        axes.annotate(
            number(value, 3), (middle, weak), (side * 14, 0),
            textcoords="offset points", ha="right" if side < 0 else "left", va="center",
        )  # fmt: skip


def _points(axes: Axes, cube: Cube, rows: Rows, colouring: Colouring) -> None:
    colours = colouring(rows)
    if not cell_edges(cube, rows):
        marks.dots(axes, rows["middle"], rows["weak"], colours, dot_width(cube, rows))
        return
    grid = Grid.of_spans(spans(rows["middle_cell"]), spans(rows["weak_cell"]))
    if colouring.scale:
        marks.bitmap(axes, grid, colours)
    else:
        distinct, categories = np.unique(colours, axis=0, return_inverse=True)
        regions.paint(axes, list(regions.trace(grid, categories)), list(map(tuple, distinct)))


def cycle_of(lineup: str) -> str:
    """Return a truel's order of turns as read from the weakest player: `WMS` for `SWM`."""
    return (2 * lineup)[lineup.index("W") :][:3]

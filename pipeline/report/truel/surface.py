"""The frontier as a surface in the cube."""

import itertools
from functools import partial
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pipeline.report import palette
from pipeline.report.chart import Chart, Panel
from pipeline.report.source import Rows, Source
from pipeline.report.truel import maps
from pipeline.report.truel.cube import turns

SQL = """\
SELECT cycle, strong, middle, threshold
FROM truel_frontier
WHERE round(strong / 0.005) % 5 = 0
ORDER BY ALL"""

SHEET = "#9e8fd0"
CORNERS = [(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 1, 1)]
"""Of the region `weak <= middle <= strong`, as (middle, strong, weak) like all points here."""
EDGES = list(itertools.combinations(CORNERS, 2))
SIDES = {"Fire": ((0.14, 0.92, 0.0), "#a84300"), "Air": ((0.8, 0.9, 0.05), palette.BLUE)}


def frontier_surface(source: Source) -> Chart:
    source.require("truel_frontier")
    rows = source.rows(SQL)
    return Chart(
        "The frontier in the cube",
        "In fixed order the weakest fires where the middle shot is poor, and takes the air on the "
        "far side of this surface.",
        SQL,
        [
            Panel(
                f"Turns: {turns(cycle)}",
                partial(_paint, rows.where(cycle=cycle), cycle),
                maps.MIDDLE,
                "Strongest shot's accuracy",
            )
            for cycle in rows.distinct("cycle")
        ],
        2,
        legend=[
            Patch(facecolor=SHEET, label="Frontier"),
            Line2D([], [], color=palette.INK, lw=0.7, label="Weakest ≤ middle ≤ strongest"),
            maps.star([], []),
        ],
        aspect=0.9,
        left=0.2,
        shared=False,
        projection="3d",
    )


def sheet(rows: Rows) -> np.ndarray:
    """Middle, strongest and weakest accuracy on a mesh of the surface.

    The surface is a steep wall, which the table's own mesh would draw with a ragged edge. So each
    row here runs straight up it, from `weak = 0` to `weak = middle`.
    """
    ribs = [np.zeros((3, 9))]
    for strong in rows.distinct("strong")[1:]:
        held = rows.where(strong=strong)
        middle, weak = _wall(held["middle"], held["threshold"])
        heights = np.linspace(0, np.interp(0, weak - middle, weak), 9)
        ribs.append(np.array([np.interp(heights, weak, middle), np.full(9, strong), heights]))
    return np.stack(ribs, axis=1)


def _wall(middle: np.ndarray, threshold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the threshold is above 0, rising, and one step more as it would be without clipping."""
    last = int(np.argmax(threshold == 0)) - 1
    foot = min(0, 2 * threshold[last] - threshold[last - 1])
    return middle[last + 1 :: -1], np.append(foot, threshold[last::-1])


def _paint(rows: Rows, cycle: str, axes: Any) -> None:
    axes.computed_zorder = False
    axes.plot_surface(
        *sheet(rows), rstride=2, cstride=2, color=SHEET, edgecolor="#5e3c99", lw=0.3, shade=False
    )
    for edge in EDGES:
        axes.plot(*zip(*edge, strict=True), color=palette.INK, lw=0.7)
    for words, (place, colour) in SIDES.items():
        axes.text(*place, words, color=colour, weight="bold", ha="center", va="bottom")
    if cycle == "WMS":
        axes.plot(*([maps.CLASSIC[name]] for name in ("middle", "strong", "weak")), **maps.STAR)
    ticks = [0, 0.5, 1]
    axes.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1), zlabel=maps.WEAKEST)
    axes.view_init(elev=22, azim=-98)
    axes.set_box_aspect((1, 1, 0.85), zoom=1.05)
    axes.tick_params(pad=0)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.set_ticks(ticks, map("{:g}".format, ticks))
        axis.set_pane_color("#f4f6f8")
        axis.labelpad = 0
    axes.grid(False)

"""Draw in 3D the *frontier*: where a truel's weakest player switches from firing to missing."""

import itertools
from functools import partial
from typing import Any

import numpy as np
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from gamesweep.pipeline.report import palette
from gamesweep.pipeline.report.chart import Chart, Panel
from gamesweep.pipeline.report.source import NothingToDraw, Rows, Source
from gamesweep.pipeline.report.truel import maps
from gamesweep.pipeline.report.truel.maps import rules_held, turns
from gamesweep.solvers.truel.frontier import STEPS

SQL = f"""\
SELECT cycle, strong, middle, threshold
FROM truel_frontier
WHERE round(strong * {STEPS}) % 5 = 0
ORDER BY ALL"""

SHEET = "#9e8fd0"
CORNERS = [(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 1, 1)]
"""The corners of `weak <= middle <= strong`. Points in this module are (middle, strong, weak)."""
EDGES = list(itertools.combinations(CORNERS, 2))
SIDES = {"The weakest fires": "#fdc98c", "He takes the air": "#b5d5ea"}


def frontier_surface(source: Source) -> Chart:
    if ("fixed", "allowed") not in rules_held(source):
        raise NothingToDraw(
            "The frontier applies to fixed order with the air allowed, which the run does not "
            "have. report.frontier_surface(results) draws it all the same."
        )
    return chart(source)


def chart(source: Source) -> Chart:
    source.require("truel_frontier")
    rows = source.rows(SQL)
    return Chart(
        "The frontier in the cube",
        "In fixed order the weakest fires where the middle shot is poor, and takes the air on the "
        "other side of this surface. The lines enclose weakest ≤ middle ≤ strongest.",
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
            *(Patch(facecolor=colour, label=words) for words, colour in SIDES.items()),
            maps.star([], []),
        ],
        aspect=0.9,
        shared=False,
        projection="3d",
    )


def sheet(rows: Rows) -> np.ndarray:
    """Return a mesh of the surface at which a truel's weakest player switches to missing.

    It has arrays of the middle, strongest and weakest accuracy. The surface is a steep wall, which
    the stored grid of thresholds would draw with a ragged edge. So each row of the mesh runs
    straight up it, from `weak = 0` to `weak = middle`.
    """
    ribs = [np.zeros((3, 9))]
    for strong in rows.distinct("strong")[1:]:
        held = rows.where(strong=strong)
        middle, weak = _wall(held["middle"], held["threshold"])
        heights = np.linspace(0, np.interp(0, weak - middle, weak), 9)
        ribs.append(np.array([np.interp(heights, weak, middle), np.full(9, strong), heights]))
    return np.stack(ribs, axis=1)


def faces(mesh: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """Return (colour, polygon) pairs for the floor and back wall of the truel's 3D plot.

    The surface `mesh` divides each into where the weakest fires and where he shoots into the air.
    """
    foot, back = mesh[:, :, 0].T, mesh[:, -1].T
    fire, air = SIDES.values()
    return [
        (fire, np.array([(0, 1, 0), *foot])),
        (fire, np.array([(0, 1, 0), *back])),
        (air, np.array([(1, 1, 0), *foot])),
        (air, np.array([(1, 1, 0), *back, (1, 1, 1)])),
    ]


def _wall(middle: np.ndarray, threshold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the curve of the accuracy above which a truel's weakest player should miss on purpose.

    The arrays hold the middle player's accuracy and that threshold, which rises. The first point is
    extrapolated to a threshold of 0 or below, so that the curve reaches the plot's floor.
    """
    last = int(np.argmax(threshold == 0)) - 1
    foot = min(0, 2 * threshold[last] - threshold[last - 1])
    return middle[last + 1 :: -1], np.append(foot, threshold[last::-1])


def _paint(rows: Rows, cycle: str, axes: Any) -> None:
    axes.computed_zorder = False
    mesh = sheet(rows)
    for colour, points in faces(mesh):
        axes.add_collection3d(Poly3DCollection([points], facecolor=colour, linewidth=0))
    axes.plot_surface(
        *mesh, rstride=2, cstride=2, color=SHEET, edgecolor="#5e3c99", lw=0.3, shade=False
    )
    for edge in EDGES:
        axes.plot(*zip(*edge, strict=True), color=palette.INK, lw=0.5)
    if cycle == "WMS":
        axes.plot(*([maps.CLASSIC[name]] for name in ("middle", "strong", "weak")), **maps.STAR)
    ticks = [0, 0.5, 1]
    axes.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1), zlabel=maps.WEAKEST)
    axes.view_init(elev=30, azim=-79)
    axes.set_box_aspect((1, 1, 0.85), zoom=0.98)
    axes.tick_params(pad=0)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.set_ticks(ticks, map("{:g}".format, ticks))
        axis.set_pane_color("#f4f6f8")
        axis.labelpad = -2
    axes.yaxis.labelpad = 6
    axes.grid(False)

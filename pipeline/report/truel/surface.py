"""Draw in 3D the *frontier*: where a truel's weakest player switches from firing to missing."""

import itertools
from functools import partial
from typing import Any

import numpy as np
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from gamesweep.pipeline.report.drawing import palette
from gamesweep.pipeline.report.drawing.chart import Chart, Panel
from gamesweep.pipeline.report.source import NothingToDraw, Source
from gamesweep.pipeline.report.truel import maps
from gamesweep.pipeline.report.truel.maps import rules_held, turns
from gamesweep.solvers.truel.frontier import STEPS
from gamesweep.solvers.truel.rules import Cycle

SQL = f"""\
SELECT cycle, strong, middle, threshold
FROM truel_frontier
WHERE round(strong * {STEPS}) % 5 = 0
ORDER BY ALL"""

_LABELS = maps.MIDDLE, "Strongest shot's accuracy"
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
    return Chart(
        "The frontier in the cube",
        "In fixed order the weakest fires where the middle shot is poor, and takes the air on the "
        "other side of this surface. The lines enclose weakest ≤ middle ≤ strongest.",
        SQL,
        [Panel(f"Turns: {turns(cycle)}", partial(_paint, cycle), *_LABELS) for cycle in Cycle],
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


def sheet(cycle: str) -> np.ndarray:
    """Return the frontier as a mesh, whose rows run up from `weak = 0` to `weak = middle`."""
    ribs = [np.zeros((3, 9))]
    for strong in np.linspace(0, 1, 41)[1:].tolist():
        middle, weak = (values[::-1] for values in maps.frontier(cycle, strong))
        heights = np.linspace(0, weak.max(), 9)
        ribs.append(np.array([np.interp(heights, weak, middle), np.full(9, strong), heights]))
    return np.stack(ribs, axis=1)


def _paint(cycle: str, axes: Any) -> None:
    axes.computed_zorder = False
    mesh = sheet(cycle)
    # The frontier divides the floor and the back wall into where he fires and takes the air.
    foot, back, (fire, air) = mesh[:, :, 0].T, mesh[:, -1].T, SIDES.values()
    faces = [
        [(0, 1, 0), *foot],
        [(0, 1, 0), *back],
        [(1, 1, 0), *foot],
        [(1, 1, 0), *back, (1, 1, 1)],
    ]
    for colour, points in zip([fire, fire, air, air], faces, strict=True):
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

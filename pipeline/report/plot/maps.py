"""Lay out and paint one panel of a colour map: as a grid of rectangles, or as dots."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.tri import Triangulation

from gamesweep.pipeline.report.drawing import marks
from gamesweep.pipeline.report.drawing.grid import Grid, is_grid
from gamesweep.pipeline.report.drawing.palette import INK
from gamesweep.pipeline.report.plot import refined, regions
from gamesweep.pipeline.report.plot.axis import PlotAxis
from gamesweep.pipeline.report.source import Rows
from gamesweep.solvers.errors import InputError

DASHES = ("solid", "dashed", "dotted", "dashdot")
"""The styles of the contours, from the lowest level up."""
MOST_TRACED_CELLS = 4200**2
MOST_BITMAP_CELLS = 1100**2
"""The most cells in the map of an adaptively refined run, as vector shapes and as a bitmap."""
_MOST_LAYERS = 12


@dataclass(frozen=True)
class Layer:
    """Rows of a map that form one grid. Runs drawn together each have one, the finest on top."""

    rows: Rows
    grid: Grid
    depth: int | None = None
    """For an adaptively refined run, the deepest level of refinement that is drawn."""

    @cached_property
    def is_traced(self) -> bool:
        """Whether the layer is drawn as vector shapes, and not as a bitmap."""
        has_categories = "category" in self.rows.columns
        return has_categories and not regions.is_speckled(self.grid, self.rows["category"])

    @cached_property
    def regions(self) -> list[regions.Region]:
        return list(regions.trace(self.grid, self.rows["category"]))


class MapPanel:
    """One panel of a map. Its rows are drawn as rectangles if they form grids, and else as dots."""

    def __init__(self, rows: Rows, axes: Sequence[PlotAxis]) -> None:
        self.rows, self.axes = rows, axes
        self.layers = self._refined_layers() if "depth" in rows.columns else self._plain_layers()

    def paint(self, axes: Axes, categories: Sequence[Any]) -> None:
        for layer in self.layers:
            if layer.is_traced:
                regions.paint(axes, layer.regions, categories)
            else:
                marks.bitmap(axes, layer.grid, layer.rows["rgba"])
        if not self.layers:
            rows = self.rows.keep(np.all([axis.shows(self.rows) for axis in self.axes], axis=0))
            x, y = (axis.places(rows) for axis in self.axes)
            marks.dots(axes, x, y, rows["rgba"])

    def outlines(self) -> list[regions.Region]:
        if len(self.layers) != 1:
            raise InputError(
                "`regions` needs points that form one grid in each panel. Select one with `where`."
            )
        if not self.layers[0].is_traced:
            raise InputError("The map is too speckled for `regions`. Narrow it with `where`.")
        return self.layers[0].regions

    def paint_contours(self, axes: Axes, levels: Sequence[float]) -> None:
        """Draw contours. They are interpolated between neighbours, and stop at a missing value."""
        values = self.rows["value"]
        x, y = (axis.places(self.rows) for axis in self.axes)
        (xs, column), (ys, row) = (np.unique(places, return_inverse=True) for places in (x, y))
        if min(len(xs), len(ys)) < 2 or np.isnan(values).all():
            return
        style: dict[str, Any] = {"levels": levels, "colors": INK, "linewidths": 1.1}
        style["linestyles"] = [DASHES[at % len(DASHES)] for at in range(len(levels))]
        halo: list[Any] = [withStroke(linewidth=2.2, foreground="white", alpha=0.8)]
        if len(self.layers) == 1 and not self.layers[0].depth:
            table = np.full((len(ys), len(xs)), np.nan)
            table[row, column] = values
            xs, table = _with_gaps(xs, table, self.axes[0], 1)
            ys, table = _with_gaps(ys, table, self.axes[1], 0)
            axes.contour(xs, ys, table, **style).set_path_effects(halo)
        elif mesh := _triangles(x, y, self.axes, np.isnan(values)):
            axes.tricontour(mesh, np.nan_to_num(values), **style).set_path_effects(halo)

    def _plain_layers(self) -> list[Layer]:
        rows, by_run = self.rows, [self.rows]
        if "runs" in rows.columns:
            runs = {run for held in rows["runs"] for run in held}
            if 1 < len(runs) <= _MOST_LAYERS:
                by_run = [rows.keep(np.array([r in held for held in rows["runs"]])) for r in runs]
        if not all(map(self._is_grid, by_run)):
            by_run = [rows] if self._is_grid(rows) else []
        layers = [
            Layer(held, Grid.of_spans(*(axis.spans(axis.places(held)) for axis in self.axes)))
            for held in by_run
        ]
        return sorted(layers, key=lambda layer: -_cell_area(layer.grid))

    def _refined_layers(self) -> list[Layer]:
        depth = self.rows["depth"]
        if not depth.any():
            return self._plain_layers()
        places = [axis.places(self.rows) for axis in self.axes]
        has_area = all(len(np.unique(along[depth == 0])) > 1 for along in places)
        if not has_area or not self._is_grid(self.rows.keep(depth == 0)):
            return []
        most = MOST_TRACED_CELLS if "category" in self.rows.columns else MOST_BITMAP_CELLS
        grid, reached = refined.fill(places, depth, [axis.limits for axis in self.axes], most)
        for axis, edges in zip(self.axes, (grid.xs, grid.ys), strict=True):
            if axis.slots:
                edges[[0, -1]] += -0.5, 0.5
        return [Layer(self.rows, grid, reached)]

    def _is_grid(self, rows: Rows) -> bool:
        values = [np.unique(axis.places(rows)) for axis in self.axes]
        return is_grid(values, len(rows), [bool(axis.slots or axis.bins) for axis in self.axes])


def _cell_area(grid: Grid) -> float:
    return float(np.median(np.diff(grid.xs)) * np.median(np.diff(grid.ys)))


def _with_gaps(
    places: np.ndarray, table: np.ndarray, axis: PlotAxis, dimension: int
) -> tuple[np.ndarray, np.ndarray]:
    """Insert a row or column of NaN at each gap in a map's grid, so that no contour crosses it."""
    starts, ends = axis.spans(places)
    gaps = np.flatnonzero(ends[:-1] < starts[1:]) + 1
    return np.insert(places, gaps, starts[gaps]), np.insert(table, gaps, np.nan, dimension)


def _triangles(
    x: np.ndarray, y: np.ndarray, axes: Sequence[PlotAxis], missing: np.ndarray
) -> Triangulation | None:
    """Triangulate the points as they lie on the page, and hide triangles that span a hole."""
    seen = np.array([np.log(v) if axis.log else v for v, axis in zip((x, y), axes, strict=True)])
    seen = (seen - seen.min(axis=1, keepdims=True)) / np.ptp(seen, axis=1, keepdims=True)
    if np.linalg.matrix_rank(seen - seen[:, :1], tol=1e-9) < 2:
        return None
    triangles = Triangulation(*seen).triangles
    corners = seen[:, triangles]
    longest = np.hypot(*(corners - np.roll(corners, 1, axis=2))).max(axis=1)
    hidden = (longest > max(0.15, 4 * np.median(longest))) | missing[triangles].any(axis=1)
    return None if hidden.all() else Triangulation(x, y, triangles, hidden)

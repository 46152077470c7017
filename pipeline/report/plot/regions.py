"""Trace the regions of a map of categories, to draw as vector shapes or to save as a table.

An outline follows the edges of the cells exactly. So the regions cover the same area as the cells,
with no gap or overlap, and claim no smoother border than the points give.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import contourpy
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.typing import ColorType

from gamesweep.pipeline.report.drawing.grid import BLANK, Grid

WRITERS = {".csv": pyarrow.csv.write_csv, ".parquet": pyarrow.parquet.write_table}
MOST_SIDES = 400_000
"""With more sides of cells on its borders, a map is too speckled to be drawn as shapes."""


@dataclass(frozen=True)
class Ring:
    """A closed outline, whose last corner repeats its first."""

    corners: np.ndarray
    """The x and y of each corner. The region lies to the left of the way from one to the next."""
    neighbours: np.ndarray
    """For each corner, the category of the map beyond the side that starts there, or `BLANK`."""


@dataclass(frozen=True)
class Region:
    """A connected area of a map: cells of one category that touch along sides or at corners."""

    category: int
    rings: Sequence[Ring]
    """The outer outline, and then the outline of each hole."""


def is_speckled(grid: Grid, categories: np.ndarray) -> bool:
    """Return whether a map of categories has too many borders to draw as vector shapes."""
    cells = grid.spread(categories, BLANK)
    return bool(sum(np.count_nonzero(np.diff(cells, axis=axis)) for axis in (0, 1)) > MOST_SIDES)


def trace(grid: Grid, categories: np.ndarray) -> Iterator[Region]:
    """Yield the connected areas of a map of categories, those of the commonest category first."""
    cells = np.pad(grid.spread(categories, BLANK), 1, constant_values=BLANK)
    sizes = {category: np.count_nonzero(cells == category) for category in np.unique(categories)}
    for category in sorted(filter(sizes.get, sizes), key=lambda category: -sizes[category]):
        # A level below 1/2 joins cells that touch only at a corner, as along a diagonal.
        contours = contourpy.contour_generator(z=cells == category, fill_type="OuterOffset")
        for crossings, offsets in zip(*contours.filled(0.4, 2), strict=True):
            loops = np.split(crossings, offsets[1:-1])
            yield Region(int(category), [_ring(loop, grid, cells, category) for loop in loops])


def paint(axes: Axes, regions: Sequence[Region], colours: Sequence[ColorType]) -> None:
    """Draw a map's regions as one filled vector shape for each category.

    A fine stroke in a darker shade marks the borders, and keeps the thinnest regions visible.
    """
    for category in dict.fromkeys(region.category for region in regions):
        rings = [ring for one in regions if one.category == category for ring in one.rings]
        outline = Path.make_compound_path(*(Path(ring.corners, closed=True) for ring in rings))
        fill = to_rgba(colours[category])
        stroke = np.multiply(fill, [0.8, 0.8, 0.8, 1])
        shape = PathPatch(outline, fc=fill, ec=stroke, lw=0.35, joinstyle="round", snap=False)
        shape.set_in_layout(False)
        axes.add_artist(shape)  # add_patch would walk the whole outline in Python.


def table(panels: Mapping[str, Sequence[Region]], categories: Sequence[str]) -> pa.Table:
    """Return a row for each corner of the regions, which are given by their panels' names."""
    every = [(title, region) for title, regions in panels.items() for region in regions]
    numbered = [
        (title, region.category, region_number, ring_number, ring)
        for region_number, (title, region) in enumerate(every, 1)
        for ring_number, ring in enumerate(region.rings)
    ]
    *labels, rings = zip(*numbered, strict=True)
    lengths, names = [len(ring.corners) for ring in rings], pa.array(categories, pa.string())
    panel, category, region, ring = (np.repeat(column, lengths) for column in labels)
    x, y = np.concatenate([ring.corners for ring in rings]).T
    corner = np.concatenate([np.arange(length) for length in lengths])
    beyond = np.concatenate([ring.neighbours for ring in rings])
    neighbour = names.take(pa.array(beyond, mask=beyond == BLANK))
    return pa.table(
        [panel, names.take(category), region, ring, corner, x, y, neighbour],
        ["panel", "category", "region", "ring", "corner", "x", "y", "neighbour"],
    )


def _ring(crossings: np.ndarray, grid: Grid, cells: np.ndarray, category: int) -> Ring:
    """Turn a contour, which crosses one side of a cell after another, into corners of cells.

    `crossings` are columns and rows of `cells`, which has a blank cell all round the grid.
    """
    corners = ((crossings[:-1] + crossings[1:]) // 2).astype(int)
    one, other = np.floor(crossings[1:] + 0.1).astype(int), np.ceil(crossings[1:] - 0.1).astype(int)
    neighbours = (
        cells[one[:, 1], one[:, 0]].astype(int) + cells[other[:, 1], other[:, 0]] - category
    )
    sides = np.column_stack([np.roll(corners, -1, axis=0) - corners, neighbours])
    (turns,) = np.nonzero((sides != np.roll(sides, 1, axis=0)).any(axis=1))
    turns = np.append(turns, turns[0])
    columns, rows = corners[turns].T
    return Ring(np.column_stack([grid.xs[columns], grid.ys[rows]]), neighbours[turns])

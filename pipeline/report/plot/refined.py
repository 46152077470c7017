"""Rebuild the fine grid that the points of a refined run stand for.

A refined run has a complete first grid, and finer points only near a border. Starting from the
first grid, each step adds the columns and rows of the next depth. A new cell shows its own point if
the run has one there, and otherwise the nearer of the points that its two neighbours show:

    depth 0    A       B        A and B are points of the first grid
    depth 1    A   a   B        the run has a point a in the middle
    depth 2    A A a b B        it has b at 3/4, and no point at 1/4

A cell beside a blank one stays blank, so rows that a condition removed are not painted over.
"""

from collections.abc import Sequence

import numpy as np

from gamesweep.pipeline.report.drawing.grid import BLANK, Grid, spans

Limits = tuple[float, float] | None


def fill(
    places: Sequence[np.ndarray], depth: np.ndarray, limits: Sequence[Limits], most_cells: int
) -> tuple[Grid, int]:
    """Return a heat-map grid for adaptively refined points, and the greatest depth that it shows.

    A point's depth is the level of refinement that added it. Levels are added while the grid within
    `limits` has at most `most_cells` cells. `places` holds the points' x and y, and those of depth
    0 must have two or more values of each.
    """
    values = [_first_values(along, depth) for along in places]
    points = np.full((len(values[1]), len(values[0])), BLANK, np.int32)
    _enter(points, values, places)
    reached = 0
    for level in np.unique(depth[depth > 0]).tolist():
        finer = [
            _cropped(np.union1d(held, _between(along[depth == level], held)), ends)
            for held, along, ends in zip(values, places, limits, strict=True)
        ]
        if len(finer[0]) * len(finer[1]) > most_cells:
            break
        points = _with_columns(points, values[0], finer[0], places[0])
        _enter(points, [finer[0], values[1]], places)
        points = _with_columns(points.T, values[1], finer[1], places[1]).T
        values, reached = finer, int(level)
        _enter(points, values, places)
    xs, ys = (_edges(held, ends) for held, ends in zip(values, limits, strict=True))
    return Grid(xs, ys, points), reached


def _first_values(places: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Return the coordinates along one axis of the coarse grid from which refinement started.

    Two extra coordinates go into each unusually wide gap, to keep it blank on the map. An interval
    with a refined point at its middle is not a gap.
    """
    values = np.unique(places[depth == 0])
    starts, ends = spans(values)
    everywhere, middles, steps = np.unique(places), (values[:-1] + values[1:]) / 2, np.diff(values)
    before, after = (np.searchsorted(everywhere, middles + side * steps) for side in (-1e-6, 1e-6))
    gaps = np.flatnonzero((ends[:-1] < starts[1:]) & (before == after))
    return np.union1d(
        values, [2 * ends[gaps] - values[gaps], 2 * starts[gaps + 1] - values[gaps + 1]]
    )


def _between(new: np.ndarray, held: np.ndarray) -> np.ndarray:
    return new[(held[0] < new) & (new < held[-1])]


def _cropped(values: np.ndarray, limits: Limits) -> np.ndarray:
    """Return the sorted values within the limits, and the nearest one beyond each limit."""
    if not limits:
        return values
    first, last = np.searchsorted(values, limits)
    return values[max(first - 1, 0) : last + 1]


def _enter(points: np.ndarray, values: Sequence[np.ndarray], places: Sequence[np.ndarray]) -> None:
    """Write each data point's index into the cell of `points` at its exact x and y, if any."""
    x, y = places
    (own,) = np.nonzero(np.isin(x, values[0]) & np.isin(y, values[1]))
    points[np.searchsorted(values[1], y[own]), np.searchsorted(values[0], x[own])] = own


def _with_columns(
    points: np.ndarray, old: np.ndarray, new: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """Resample a heat map's array of point indices from the x values `old` to the x values `new`.

    A new cell takes the nearer of the points to its left and right, and is blank if either is.
    """
    left = points[:, np.searchsorted(old, new, "right") - 1]
    right = points[:, np.searchsorted(old, new, "left")]
    rows, columns = differ = np.nonzero(left != right)
    one, other, here = left[differ], right[differ], new[columns]
    nearer = np.where(np.abs(x[one] - here) <= np.abs(x[other] - here), one, other)
    left[rows, columns] = np.where((one == BLANK) | (other == BLANK), BLANK, nearer)
    return left


def _edges(values: np.ndarray, limits: Limits) -> np.ndarray:
    edges = np.concatenate([values[:1], (values[:-1] + values[1:]) / 2, values[-1:]])
    return edges.clip(*limits) if limits else edges

"""Lay data points out as the rectangular cells of a heat map."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Spans = tuple[np.ndarray, np.ndarray]
"""The lower and the upper edge of each point's heat-map cell, along one axis."""

BLANK = -1
GAP = 2.5
"""Neighbouring values this many times further apart than the next pair have a gap between them.

No heat-map cell or line is drawn across a gap.
"""


@dataclass(frozen=True)
class Grid:
    xs: np.ndarray
    ys: np.ndarray
    """The edges of the cells, in rising order."""
    points: np.ndarray
    """For each cell, by row and column, the index of the point that it shows, or `BLANK`."""

    @classmethod
    def of_spans(cls, across: Spans, up: Spans) -> "Grid":
        """Return a heat map's grid, given the edges of each point's cell along both axes."""
        xs, ys = np.unique(across), np.unique(up)
        points = np.full((len(ys) - 1, len(xs) - 1), BLANK, np.int32)
        points[np.searchsorted(ys, up[0]), np.searchsorted(xs, across[0])] = range(len(up[0]))
        return cls(xs, ys, points)

    def spread(self, values: np.ndarray, blank: float) -> np.ndarray:
        """Return a 2D array with the value of the point in each cell, or `blank` if it has none."""
        return np.concatenate([values, np.full_like(values[:1], blank)])[self.points]


def is_grid(values: Sequence[np.ndarray], points: int, has_cells: Sequence[bool]) -> bool:
    """Return whether a map's points are drawn as cells, and not as dots.

    `values` holds the distinct coordinates on each axis. An axis of text or of bins `has_cells`
    whatever its values. Half a grid is enough, such as the triangle in which x is above y.
    """
    loose = [held for held, fixed in zip(values, has_cells, strict=True) if not fixed]
    if not loose:
        return True
    if min(map(len, loose)) < 2 or points < 1.5 * max(map(len, loose)) * (len(loose) - 1):
        return False
    return points >= 0.45 * len(values[0]) * len(values[1]) or all(map(is_regular, loose))


def is_regular(values: np.ndarray) -> bool:
    """Return whether sorted values look like a grid: mostly equal differences or equal ratios."""
    scales = [values, np.log(values)] if values[0] > 0 else [values]
    return len(values) < 3 or any(
        np.isclose(steps[1:], steps[:-1], rtol=0.1, atol=0).mean() > 0.7
        for steps in map(np.diff, scales)
    )


def spans(places: np.ndarray, log: bool = False) -> Spans:
    """Return the lower and upper edges of a heat-map cell around each coordinate on one axis.

    A cell reaches halfway to its neighbours, but not across an unusually wide gap. There must be at
    least two different coordinates.
    """
    centres, index = np.unique(np.log(places) if log else places, return_inverse=True)
    steps = np.diff(centres)
    before, after = np.append(steps[0], steps), np.append(steps, steps[-1])
    beside = np.minimum(np.append(np.inf, steps[:-1]), np.append(steps[1:], np.inf))
    gaps, halfway = steps > GAP * beside, centres[:-1] + steps / 2
    reach = np.minimum(np.minimum(before, after), np.median(steps)) / 2
    starts, ends = centres - reach, centres + reach
    starts[1:], ends[:-1] = np.where(gaps, starts[1:], halfway), np.where(gaps, ends[:-1], halfway)
    return (np.exp(starts[index]), np.exp(ends[index])) if log else (starts[index], ends[index])

"""A block: the combinations of players' accuracies that one truel or shootout task solves."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.config.axes import Interval
from gamesweep.pipeline.points import Design, Sample
from gamesweep.pipeline.points.design import ExactValues
from gamesweep.pipeline.points.sampler import Sampler
from gamesweep.solvers.rounded import RoundedPoints, Values

_SHORT = 2**26
"""Two probabilities with denominators up to this never round to the same double."""


def coordinates(dimensions: int) -> list[str]:
    """Return `x1`, `x2`, ...: the config keys and column names of the players' accuracies."""
    return [f"x{seat}" for seat in range(1, dimensions + 1)]


@dataclass(frozen=True)
class Block(RoundedPoints):
    start: int
    """The position in the whole sweep of the block's first point, before any filtering."""
    labels: dict[str, pa.Array] = field(default_factory=dict)
    """Extra columns to copy to the results, with a value for each point before any filtering."""
    taken: np.ndarray | None = None
    """The indices of the points that remain after filtering by `take`, or None if all remain."""

    @property
    def numbers(self) -> np.ndarray:
        """Each point's number in its sweep, from 0."""
        return self.start + self._offsets

    def take(self, points: np.ndarray) -> Self:
        taken = points if self.taken is None else self.taken[points]
        return replace(super().take(points), taken=taken)

    def labelled(self, rows: pa.Table, point_of_row: np.ndarray | None = None) -> pa.Table:
        """Append the points' labels (extra columns, such as a user's own ids) to a result table.

        The table has one row for each point, unless `point_of_row` gives each row's index in the
        block.
        """
        for name, labels in self.labels.items():
            offsets = self._offsets if point_of_row is None else self._offsets[point_of_row]
            rows = rows.append_column(name, labels.take(offsets))
        return rows

    @property
    def _offsets(self) -> np.ndarray:
        return np.arange(len(self)) if self.taken is None else self.taken


def block_of(design: Design, start: int, stop: int) -> Block:
    """Return a design's points `start` to `stop - 1`, rounded for a solver but still exact."""
    columns = design.columns(start, stop)
    axes = [columns[name].values for name in design.names]
    picks = np.empty((design.dimensions, stop - start), np.uint32)
    for row, name in enumerate(design.names):
        np.add(columns[name].picks, sum(map(len, axes[:row])), picks[row], casting="unsafe")
    labels = {each.name: columns[each.name].to_arrow(each.type) for each in design.label_fields}
    return Block(_values(axes), picks, design.shift + start, labels)


def unit_cube(points: int, seats: int, seed: int = 0) -> Sample:
    """Return a Sobol sample of every seat's accuracy from 0 to 1."""
    axes, sampler = (Interval.unit(),) * seats, Sampler(points, seats, seed)
    return Sample(axes, tuple(coordinates(seats)), (sampler,), has_seed_column=False, nested=False)


def _values(axes: Sequence[np.ndarray | ExactValues]) -> Values:
    """Concatenate the values of all the axes. An array of doubles stands for those exactly."""
    if all(isinstance(x, np.ndarray) for x in axes):
        return Values.of_doubles(np.concatenate(axes))  # type: ignore[arg-type]
    hit, miss = np.hstack([[x, 1 - x] if isinstance(x, np.ndarray) else x.doubles() for x in axes])
    exact = partial(_exact, axes)
    if all(not isinstance(x, np.ndarray) and x.largest_denominator <= _SHORT for x in axes):
        return Values(hit, miss, hit, exact)
    return Values.of_rounded(hit, miss, exact)


def _exact(axes: Sequence[np.ndarray | ExactValues], index: int) -> Fraction:
    for values in axes:
        if index < len(values):
            return Fraction(values[index])
        index -= len(values)
    raise IndexError(index)

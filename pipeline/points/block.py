"""A block: the combinations of players' accuracies that one truel or shootout task solves."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa

from gamesweep.solvers.rounded import RoundedPoints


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

    def renumbered(self, start: int) -> Self:
        """Return the same points, numbered consecutively from `start`."""
        labels = {name: labels.take(self._offsets) for name, labels in self.labels.items()}
        return replace(self, start=start, labels=labels, taken=None)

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

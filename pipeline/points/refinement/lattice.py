"""Turn the points that a grid refinement has chosen into parameter values that can be solved."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.config.axes import Listed
from gamesweep.pipeline.plan import POINT_NUMBER_COLUMN, column
from gamesweep.pipeline.points.axes import ExactRun, Parameter, exact_value
from gamesweep.pipeline.points.design import Column, Design, ExactValues
from gamesweep.pipeline.points.refinement.settings import Refinement

NUMBER = column(POINT_NUMBER_COLUMN, pa.int64(), "The point's place in the order of solving")
"""A temporary column that links each result row to its point. It is not written to the output."""


@dataclass(frozen=True, eq=False)
class LatticePoints(Design):
    refinement: Refinement
    points: np.ndarray
    """The points, as flat indices into the finest grid that the refinement could reach."""
    shift: int = 0
    """How many points of the refinement come before these."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.refinement.grid.names

    @property
    def size(self) -> int:
        return len(self.points)

    @property
    def settings(self) -> dict[str, Any]:
        return self.refinement.grid.settings

    @property
    def axis_fields(self) -> Sequence[pa.Field]:
        return self.refinement.grid.axis_fields

    @property
    def label_fields(self) -> Sequence[pa.Field]:
        return [NUMBER]

    def columns(self, start: int, stop: int) -> dict[str, Column]:
        numbers = self.shift + np.arange(start, stop)
        columns = {NUMBER.name: Column(numbers, np.arange(stop - start))}
        places = np.unravel_index(self.points[start:stop], self.refinement.shape)
        for at, indices in enumerate(places):
            distinct, picks = np.unique(indices, return_inverse=True)
            columns[self.names[at]] = Column(self._values(at, distinct), picks)
        return columns

    def _values(self, at: int, indices: np.ndarray) -> np.ndarray | ExactValues:
        axis, is_refined = self.refinement.grid.axes[at], at in self.refinement.refined
        if isinstance(axis, Parameter) and not is_refined:
            return axis.take(indices)
        steps = 1 << self.refinement.depth * is_refined
        values = tuple(_between(axis, index, steps) for index in indices.tolist())
        if isinstance(axis, Parameter):
            return np.array(values, float)
        return ExactRun(Listed(values), 0, len(values))


def _between(axis: Any, fine_index: int, steps: int) -> Fraction:
    """Return the value at `fine_index` on a grid axis with each gap split into `steps` parts."""
    index, step = divmod(fine_index, steps)
    low = exact_value(axis, index)
    return low + (exact_value(axis, index + 1) - low) * step / steps if step else low

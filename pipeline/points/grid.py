"""A grid: every combination of its axes' values, numbered with the last axis running fastest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.points.axes import Parameter, field_of, on_axis, run_of
from gamesweep.pipeline.points.design import Column, Design
from gamesweep.pipeline.points.table import PointTable


@dataclass(frozen=True)
class Grid(Design):
    axes: tuple[Any, ...]
    """The values of each axis: all exact fractions, or all parameters of a user's function."""
    axis_names: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.axis_names

    @property
    def size(self) -> int:
        return prod(axis.count for axis in self.axes)

    @property
    def settings(self) -> dict[str, Any]:
        return axes_settings(self.names, self.axes, isinstance(self.axes[0], Parameter))

    @property
    def axis_fields(self) -> Sequence[pa.Field]:
        return list(map(field_of, self.names, self.axes))

    def columns(self, start: int, stop: int) -> dict[str, Column]:
        columns = {}
        for place, (name, axis) in enumerate(zip(self.names, self.axes, strict=True)):
            period = prod(faster.count for faster in self.axes[place + 1 :])
            changes = (stop - 1) // period - start // period + 1
            length = min(changes, axis.count)
            picks = np.tile(np.arange(length, dtype=np.uint32), -(-changes // length))[:changes]
            values = run_of(axis, start // period, length)
            columns[name] = Column(values, repeated(picks, period, start, stop))
        return columns

    def cut(self, start: int, stop: int) -> Design:
        """Return a table of these points in place of the grid, if that is smaller to pickle."""
        lists = (axis.values for axis in self.axes if isinstance(axis, Parameter))
        if sum(len(values) for values in lists if isinstance(values, tuple)) > 1000 + stop - start:
            return PointTable(self.table(start, stop), first=start)
        return self

    def _holds(self, columns: Mapping[str, Column]) -> np.ndarray:
        pairs = zip(self.names, self.axes, strict=True)
        return np.all([on_axis(axis, columns[name]) for name, axis in pairs], axis=0)


def axes_settings(names: Sequence[str], axes: Sequence[Any], nested: bool) -> dict[str, Any]:
    """Return the config keys and values that describe the swept parameters `names`.

    A game's axes are keys of its section. A function's are `nested` under the key `axes`, as pairs:
    their order numbers the points, and a JSON object has none.
    """
    pairs = [[name, axis.setting] for name, axis in zip(names, axes, strict=True)]
    return {"axes": pairs} if nested else dict(pairs)


def repeated(picks: np.ndarray, period: int, start: int, stop: int) -> np.ndarray:
    """Return a grid column's value indices for the points `start` to `stop - 1`.

    Each of `picks` is repeated `period` times, except that the range may cut the first and the last
    short.
    """
    if period == 1:
        return picks
    lengths = np.full(len(picks), min(period, stop - start))
    lengths[-1] = min((stop - 1) % period + 1, stop - start)
    lengths[0] = min(period - start % period, stop - start)
    return np.repeat(picks, lengths)

"""The axes of a grid: exact fractions for the games, and typed values for a user's function.

Both kinds have a `count` and a config `setting`. The functions here give a run of an axis's values,
and test which values another axis has, without building the whole of a long range.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.config.axes import Axis, Range
from gamesweep.pipeline.plan import column
from gamesweep.pipeline.points.design import Column, ExactValues
from gamesweep.solvers.numbers import parse_number

_WHOLE_IN_A_DOUBLE = 2**53
_NUMPY_TYPES = {pa.bool_(): bool, pa.int64(): np.int64, pa.float64(): float, pa.string(): object}


@dataclass(frozen=True)
class Parameter:
    """The sorted values of a parameter of a user's function, of one type, after any None."""

    values: Range | tuple[Any, ...]
    type: pa.DataType

    @property
    def count(self) -> int:
        return self.values.count if isinstance(self.values, Range) else len(self.values)

    @property
    def setting(self) -> Any:
        """The parameter's values as a config writes them, in JSON. A float range has a `count`."""
        if not isinstance(self.values, Range):
            return list(self.values)
        ends = self.values.setting
        if self.type == pa.int64():
            return ends
        return {"from": ends["from"], "to": ends["to"], "count": self.count}

    @property
    def has_none(self) -> bool:
        return isinstance(self.values, tuple) and self.values[0] is None

    def take(self, indices: np.ndarray) -> np.ndarray:
        """Return the parameter's values at these positions in its sorted list."""
        if not isinstance(self.values, Range):
            return self._listed[indices]
        numerators, denominator = _as_ratios(self.values, indices)
        exact = numerators if self.type == pa.int64() else numerators / denominator
        return exact.astype(_NUMPY_TYPES[self.type])

    def holds(self, values: np.ndarray) -> np.ndarray:
        """Return, for each of `values`, whether it is one of this parameter's swept values."""
        if not isinstance(self.values, Range) or values.dtype.kind not in "if":
            return np.array([value in self._set for value in values.tolist()])
        first, last = self.take(np.array([0, self.count - 1]))
        offsets = np.clip(values, first, last) - first
        if self.type == pa.int64():
            nearest = offsets // int(self.values.step)
        else:
            nearest = np.rint(offsets / float(self.values.step)).astype(np.int64)
        return self.take(np.minimum(nearest, self.count - 1)) == values

    @cached_property
    def _set(self) -> frozenset[Any]:
        return frozenset(self.take(np.arange(self.count)).tolist())

    @cached_property
    def _listed(self) -> np.ndarray:
        return np.array(self.values, object if self.has_none else _NUMPY_TYPES[self.type])


GridAxis = Axis | Parameter


@dataclass(frozen=True)
class ExactRun:
    """A slice of a grid axis of exact fractions, which wraps round at the end of the axis."""

    axis: Axis
    start: int
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> Fraction:
        return self.axis[(self.start + index) % self.axis.count]

    def __iter__(self) -> Iterator[Fraction]:
        return map(self.__getitem__, range(self.length))

    @property
    def largest_denominator(self) -> int:
        if isinstance(self.axis, Range):
            return lcm(self.axis.first.denominator, self.axis.step.denominator)
        return max(value.denominator for value in self)

    def doubles(self) -> np.ndarray:
        """Return two rows of floats: each value, and 1 minus it, both rounded once."""
        if not isinstance(self.axis, Range):
            return np.array([(float(value), float(1 - value)) for value in self]).T
        numerators, unit = _as_ratios(self.axis, _wrapped(self.start, self.length, self.axis.count))
        return np.array([numerators / unit, (unit - numerators) / unit], dtype=float)


def run_of(axis: GridAxis, start: int, length: int) -> np.ndarray | ExactValues:
    """Return `length` consecutive values of an axis from `start`, wrapping round at its end."""
    if isinstance(axis, Parameter):
        return axis.take(_wrapped(start, length, axis.count))
    return ExactRun(axis, start, length)


def on_axis(axis: GridAxis, points: Column) -> np.ndarray:
    """Return, for each point, whether its value in a column is one of the axis's values."""
    values = points.values
    found: Any
    if isinstance(axis, Parameter):
        found = axis.holds(np.asarray(values))
    elif (
        isinstance(axis, Range) and isinstance(values, ExactRun) and isinstance(values.axis, Range)
    ):
        # Each value's index on the axis, which must be a whole number.
        run = values.axis
        places = Range((run.first - axis.first) / axis.step, run.step / axis.step, run.count)
        numerators, unit = _as_ratios(places, _wrapped(values.start, len(values), run.count))
        found = (numerators % unit == 0) & (numerators >= 0) & (numerators // unit < axis.count)
    else:
        found = [axis.count_below(x) < axis.count_below(x, or_equal=True) for x in points.listed()]
    return np.asarray(found, bool).take(points.picks)


def exact_value(axis: GridAxis, index: int) -> Fraction:
    """Return one value of an axis of numbers. A float means the decimal that it prints as."""
    return parse_number((axis.values if isinstance(axis, Parameter) else axis)[index])


def field_of(name: str, axis: object) -> pa.Field:
    """Return the Arrow field of the result column that holds a swept parameter's values."""
    return column(name, axis.type if isinstance(axis, Parameter) else pa.float64(), "A parameter")


def _wrapped(start: int, length: int, count: int) -> np.ndarray:
    steps = np.arange(length, dtype=np.int64 if count <= _WHOLE_IN_A_DOUBLE else object)
    return (steps + start % count) % count


def _as_ratios(axis: Range, indices: np.ndarray) -> tuple[np.ndarray, int]:
    """Return a range's values as numerators over one denominator, as Python ints if large."""
    unit = lcm(axis.first.denominator, axis.step.denominator)
    fits = unit * max(Fraction(1), abs(axis.first), abs(axis.last)) <= _WHOLE_IN_A_DOUBLE
    steps = indices.astype(np.int64 if fits else object)
    return int(axis.first * unit) + steps * int(axis.step * unit), unit

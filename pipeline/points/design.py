"""A design: the numbered points that a sweep visits.

A design has named axes and is described without listing its points, so it is quick to count,
compare and send to a worker at any size. Each kind (a grid, a sample, a table) says how to make the
columns for a span of point numbers. A user's function gets those as an Arrow `table`. The truel and
the shootout, whose axes are all probabilities, get them as a `block`, which keeps exact fractions.
"""

import copy
import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Table
from gamesweep.pipeline.points.block import Block
from gamesweep.pipeline.points.columns import gather
from gamesweep.solvers.rounded import Values

_PROBES = 500
_SHORT = 2**26
"""Two probabilities with denominators up to this never round to the same double."""


class ExactValues(Protocol):
    """Probabilities as fractions, which are only built when they are asked for."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Fraction: ...

    def __iter__(self) -> Iterator[Fraction]: ...

    @property
    def largest_denominator(self) -> float:
        """An upper bound on the values' denominators."""

    def doubles(self) -> np.ndarray:
        """Return two rows of floats: each probability, and 1 minus it, both rounded once."""


class Column(NamedTuple):
    """A dictionary-encoded column: point `i` has the value `values[picks[i]]`."""

    values: np.ndarray | ExactValues
    picks: np.ndarray

    def listed(self) -> list[Any]:
        """Return `values` as Python objects."""
        return self.values.tolist() if isinstance(self.values, np.ndarray) else list(self.values)


class Design(ABC):
    """The parameter combinations (points) that a sweep visits, numbered from 0.

    A design is immutable and hashable.
    """

    largest_block: ClassVar[int] = 2**30
    """The most points that one task may be sent."""
    seconds_per_coordinate: ClassVar[float] = 0
    """The seconds to prepare one coordinate of one point for a solver, or 0 if negligible."""

    @property
    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """The names of the swept parameters."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of points."""

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The config keys and values that describe exactly this set of points."""

    @abstractmethod
    def columns(self, start: int, stop: int) -> dict[str, Column]:
        """Return each column of `schema` for the points numbered `start` to `stop - 1`."""

    @property
    def dimensions(self) -> int:
        return len(self.names)

    @property
    def label_fields(self) -> Sequence[pa.Field]:
        """The columns that are copied to the results but are not swept parameters, like `seed`."""
        return ()

    @property
    def axis_fields(self) -> Sequence[pa.Field]:
        return [pa.field(name, pa.float64()) for name in self.names]

    @property
    def schema(self) -> pa.Schema:
        """The Arrow schema of the points: the swept parameters, then any extra label columns."""
        return pa.schema([*self.axis_fields, *self.label_fields])

    @property
    def sequence(self) -> str | None:
        """A checksum of the random sample that SciPy draws for these points, if one is needed."""
        return None

    def table(self, start: int, stop: int) -> pa.Table:
        """Return the points numbered `start` to `stop - 1`, with the columns of `schema`."""
        columns = self.columns(start, stop)
        arrays = [_array(columns[field.name], field) for field in self.schema]
        return pa.Table.from_arrays(arrays, schema=self.schema)

    def block(self, start: int, stop: int) -> Block:
        """Return the points numbered `start` to `stop - 1`, for a solver of probabilities."""
        columns = self.columns(start, stop)
        axes = [columns[name].values for name in self.names]
        picks = np.empty((self.dimensions, stop - start), np.uint32)
        for row, name in enumerate(self.names):
            np.add(columns[name].picks, sum(map(len, axes[:row])), picks[row], casting="unsafe")
        hit, miss = np.hstack([_doubles(values) for values in axes])
        labels = {field.name: _array(columns[field.name], field) for field in self.label_fields}
        exact = partial(_exact, axes)
        if all(not isinstance(x, np.ndarray) and x.largest_denominator <= _SHORT for x in axes):
            return Block(Values(hit, miss, hit, exact), picks, start, labels)
        return Block(Values.of_rounded(hit, miss, exact), picks, start, labels)

    def cut(self, start: int, stop: int) -> "Design":
        """Return a copy that is small to pickle and can make the points `start` to `stop - 1`."""
        light = copy.copy(self)
        vars(light).pop("probes", None)
        return light

    def labelled(self, table: Table) -> Table:
        """Return a game's table schema with the extra columns that these points carry added."""
        return replace(table, columns=pa.schema([*table.columns, *self.label_fields]))

    # Comparing designs

    def identifiers(self, start: int, stop: int) -> dict[str, Column]:
        """Return columns that identify the points `start` to `stop - 1` across sets of points.

        Two points are the same only if they agree in all of these columns.
        """
        return self.columns(start, stop)

    def holds(self, other: "Design", start: int, stop: int) -> np.ndarray:
        """Return, for each point `start` to `stop - 1` of `other`, whether this set has it too.

        A point with labels (extra columns) counts only if it has the same labels here.
        """
        columns = other.identifiers(start, stop)
        if not columns.keys() <= self.identifiers(0, 1).keys():
            return np.zeros(stop - start, bool)
        return self._holds(columns)

    def _holds(self, columns: Mapping[str, Column]) -> np.ndarray:
        """Return whether each point in `columns` is in this set, by listing all of the set."""
        own = self.identifiers(0, self.size)
        codes, found = [], []
        for name, column in columns.items():
            code: dict[Any, int] = {}
            own_codes = [code.setdefault(value, len(code)) for value in own[name].listed()]
            codes.append(np.array(own_codes)[own[name].picks])
            found.append(np.array([code.get(value, -1) for value in column.listed()])[column.picks])
        rows = np.array(found)
        held = rows.min(axis=0) >= 0
        own_rows = set(zip(*np.array(codes).tolist(), strict=True))
        held[held] = [row in own_rows for row in zip(*rows[:, held].tolist(), strict=True)]
        return held

    # For the estimates of games of probabilities

    def draw(self, chance: random.Random) -> tuple[Fraction, ...]:
        """Return the accuracies of a random point, typical of this sweep, for cost estimates."""
        number = chance.randrange(self.size)
        return self.block(number, number + 1).exact(0)

    @cached_property
    def probes(self) -> list[tuple[Fraction, ...]]:
        """A fixed random sample of the points, from which a sweep's time and size are estimated."""
        chance = random.Random(0)
        return [self.draw(chance) for _ in range(_PROBES)]

    @property
    def coordinate_bytes(self) -> list[float]:
        """The approximate bytes on disk for one value of each axis."""
        return [7] * self.dimensions

    @property
    def label_bytes(self) -> float:
        """The approximate bytes on disk for one point's labels."""
        return 0


def _doubles(values: np.ndarray | ExactValues) -> np.ndarray:
    return np.array([values, 1 - values]) if isinstance(values, np.ndarray) else values.doubles()


def _array(column: Column, field: pa.Field) -> pa.Array:
    values = column.values if isinstance(column.values, np.ndarray) else column.values.doubles()[0]
    return gather(values, column.picks, field.type)


def _exact(axes: Sequence[np.ndarray | ExactValues], index: int) -> Fraction:
    """Return the exact fraction at `index` in the concatenation of all the axes' values."""
    for values in axes:
        if index < len(values):
            return Fraction(values[index])
        index -= len(values)
    raise IndexError(index)

"""A design: the numbered points that a sweep visits.

A design has named axes and is described without listing its points, so it is quick to count,
compare and send to a worker at any size. Each kind (a grid, a sample, a table) says how to make the
columns for a span of point numbers. An axis holds either typed values or exact fractions.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.points.columns import gather


class ExactValues(Protocol):
    """Fractions, which are only built when they are asked for."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Fraction: ...

    def __iter__(self) -> Iterator[Fraction]: ...

    @property
    def largest_denominator(self) -> float:
        """An upper bound on the values' denominators."""

    def doubles(self) -> np.ndarray:
        """Return two rows of floats: each value, and 1 minus it, both rounded once."""


class Column(NamedTuple):
    """A dictionary-encoded column: point `i` has the value `values[picks[i]]`."""

    values: np.ndarray | ExactValues
    picks: np.ndarray

    def listed(self) -> list[Any]:
        """Return `values` as Python objects."""
        return self.values.tolist() if isinstance(self.values, np.ndarray) else list(self.values)

    def to_arrow(self, kind: pa.DataType) -> pa.Array:
        values = self.values if isinstance(self.values, np.ndarray) else self.values.doubles()[0]
        return gather(values, self.picks, kind)


class Design(ABC):
    """The parameter combinations (points) that a sweep visits, numbered from 0.

    A design is immutable and hashable.
    """

    shift = 0
    """What to add to a point's position here to get its number in the whole sweep."""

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
        arrays = [columns[field.name].to_arrow(field.type) for field in self.schema]
        return pa.Table.from_arrays(arrays, schema=self.schema)

    def cut(self, start: int, stop: int) -> "Design":
        """Return a copy that is small to pickle and can make the points `start` to `stop - 1`."""
        return self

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

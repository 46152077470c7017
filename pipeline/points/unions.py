"""Combine several designs (sets of points to sweep), so that a shared point appears only once.

Two sections of a config and a run that grows are the same thing here. The first design keeps its
numbers, and each later one adds its *remainder*: its points that no earlier design has.

    x = [1, 2, 3]    then    x = [2, 3, 4, 5]    gives    1, 2, 3, 4, 5
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any, Protocol, Self

import numpy as np
import pyarrow as pa

from gamesweep.pipeline import units
from gamesweep.pipeline.merging import DESIGNS
from gamesweep.pipeline.points.design import Column, Design
from gamesweep.pipeline.points.table import PointTable
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.identity import digest

_CHUNK = 2**20
"""How many points are compared at a time. No output file spans two such chunks."""
_MOST_COMPARED = 2**32


class HasPoints(Protocol):
    def holds(self, other: Design, start: int, stop: int) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Selection(Design):
    """A subset of a sweep's points, renumbered consecutively, to be sent to a worker."""

    design: Design
    numbers: np.ndarray
    """The positions of the selected points in `design`, in ascending order."""
    first: int
    """The number that the first selected point has after renumbering."""
    shift: int = 0

    def from_zero(self) -> Self:
        """Return a copy indexed from 0, whose `shift` keeps the points' numbers."""
        return replace(self, first=0, shift=self.first)

    @property
    def names(self) -> tuple[str, ...]:
        return self.design.names

    @property
    def size(self) -> int:
        return len(self.numbers)

    @property
    def settings(self) -> dict[str, Any]:
        return self.design.settings

    @property
    def axis_fields(self) -> Sequence[pa.Field]:
        return self.design.axis_fields

    @property
    def label_fields(self) -> Sequence[pa.Field]:
        return self.design.label_fields

    def columns(self, start: int, stop: int) -> dict[str, Column]:
        numbers = self.numbers[start - self.first : stop - self.first]
        offsets = numbers - numbers[0]
        columns = self.design.columns(int(numbers[0]), int(numbers[-1]) + 1).items()
        return {name: Column(values, picks[offsets]) for name, (values, picks) in columns}


@dataclass(frozen=True)
class Remainder:
    """The points of a grid, sample or table that none of the `earlier` ones has, in order."""

    design: Design
    earlier: tuple[HasPoints, ...]

    @property
    def size(self) -> int:
        return self.starts[-1]

    def selections(self, start: int, stop: int, offset: int) -> Iterator[Selection]:
        """Yield the new points `start` to `stop - 1` in chunks, numbered from `offset + start`."""
        while start < stop:
            chunk = bisect_right(self.starts, start) - 1
            before = self.starts[chunk]
            numbers = _new_numbers(self, chunk)[start - before : stop - before]
            light = self.design.cut(int(numbers[0]), int(numbers[-1]) + 1)
            yield Selection(light, numbers, offset + start)
            start += len(numbers)

    @cached_property
    def starts(self) -> list[int]:
        """The running count of new points before each compared chunk, ending with their total."""
        return _count_by_chunk(self)


def check_comparable(design: Design) -> None:
    """Raise `InputError` if a set of points is too large to be compared point by point."""
    if design.size > _MOST_COMPARED:
        raise InputError(
            f"{units.count(design.size, 'point')} are too many to compare with other points under "
            f"the same rules, of which the most is {_MOST_COMPARED:,}: give them a run of their own"
        )


@lru_cache(maxsize=64)
def _count_by_chunk(remainder: Remainder) -> list[int]:
    """Return the running count of points that no earlier set has, chunk by chunk, from 0.

    This is cached, because every choice of rules in a config section compares the same sets.
    """
    design = remainder.design
    if design in remainder.earlier:
        return [0]
    check_comparable(design)
    chunks = range(-(-design.size // _CHUNK))
    return list(accumulate((len(_new_numbers(remainder, chunk)) for chunk in chunks), initial=0))


@lru_cache(maxsize=2)
def _new_numbers(remainder: Remainder, chunk: int) -> np.ndarray:
    start, stop = chunk * _CHUNK, min((chunk + 1) * _CHUNK, remainder.design.size)
    held = np.zeros(stop - start, bool)
    for other in remainder.earlier:
        held |= other.holds(remainder.design, start, stop)
    return (start + np.flatnonzero(~held)).astype(np.uint32)


@dataclass(frozen=True)
class Union(Design):
    """The union of sets of points that have the same parameters, in order of first appearance."""

    designs: tuple[Design, ...]
    filters: tuple[tuple[HasPoints, ...], ...] | None = None
    """For each later design, the points that are taken, if not all of the earlier designs'."""
    pieces: tuple[tuple[int, int, Design], ...] | None = None
    """In a slice made by `cut`: (start, stop, source of the points) for each of its ranges."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.designs[0].names

    @property
    def size(self) -> int:
        return self.designs[0].size + sum(remainder.size for remainder in self._remainders)

    @property
    def settings(self) -> dict[str, Any]:
        return {DESIGNS: [design.settings for design in self.designs]}

    @property
    def axis_fields(self) -> Sequence[pa.Field]:
        return self.designs[0].axis_fields

    @property
    def label_fields(self) -> Sequence[pa.Field]:
        return list({f.name: f for design in self.designs for f in design.label_fields}.values())

    @property
    def sequence(self) -> str | None:
        sequences = [design.sequence for design in self.designs if design.sequence]
        return digest(sequences) if sequences else None

    def columns(self, start: int, stop: int) -> dict[str, Column]:
        picks, table = np.arange(stop - start), self.table(start, stop).to_pydict()
        return {name: Column(np.array(cells, object), picks) for name, cells in table.items()}

    def table(self, start: int, stop: int) -> pa.Table:
        tables = [
            design.table(max(start, low), min(stop, high))
            for low, high, design in self.pieces or self.pieces_of(start, stop)
            if low < stop and start < high
        ]
        return pa.concat_tables([self.schema.empty_table(), *tables], promote_options="default")

    def cut(self, start: int, stop: int) -> Self:
        light = tuple(design.cut(0, 1) for design in self.designs)
        return replace(
            self, designs=light, pieces=self.pieces or tuple(self.pieces_of(start, stop))
        )

    def pieces_of(self, start: int, stop: int) -> Iterator[tuple[int, int, Any]]:
        """Yield (start, stop, a small design that makes them) for pieces of a range."""
        offset = self.designs[0].size
        if start < offset:
            yield start, min(stop, offset), self.designs[0].cut(start, min(stop, offset))
        for remainder in self._remainders:
            low, high = max(start - offset, 0), min(stop - offset, remainder.size)
            for piece in remainder.selections(low, high, offset):
                yield piece.first, piece.first + piece.size, piece
            offset += remainder.size

    def spans(self) -> Iterator[tuple[int, int, int]]:
        """Yield (index of the design, first point, number of points) for each chunk of points."""
        yield 0, 0, (offset := self.designs[0].size)
        for at, remainder in enumerate(self._remainders, 1):
            for start, stop in pairwise(remainder.starts):
                if stop > start:
                    yield at, offset + start, stop - start
            offset += remainder.size

    @cached_property
    def _remainders(self) -> list[Remainder]:
        earlier = self.filters or [self.designs[:at] for at in range(1, len(self.designs))]
        return list(map(Remainder, self.designs[1:], earlier))


def union(designs: Sequence[Design]) -> Design:
    """Return the union of sets of points: the first set, then the new points of each later one.

    Raises `InputError` unless all have axes of the same names and types.
    """
    first, *others = (member for design in designs for member in _members(design))
    kept = [first]
    for design in others:
        if _types(design) != _types(first):
            raise InputError(
                f"one section has the axes {_spelt(first)} and another has {_spelt(design)}: "
                "give them the same names and types, or sweep them into separate folders"
            )
        if Remainder(design, tuple(kept)).size:
            kept.append(design)
    return Union(tuple(kept)) if len(kept) > 1 else first


def grow(old: Design, new: Design) -> Design | None:
    """Return the points of `new`, numbered so that those of `old` keep their numbers.

    Returns None if `new` lacks a point of `old`, or has other columns.
    """
    if _types(old) != _types(new) or set(old.schema.names) != set(new.schema.names):
        return None
    if any(Remainder(design, _members(new)).size for design in _members(old)):
        return None
    grown = union([old, new])
    # A table of points may repeat a row more or less often than before.
    if grown.size != new.size:
        return None
    return None if has_table(old) and _repeated_rows(old) - _repeated_rows(new) else grown


def has_table(design: Design) -> bool:
    return any(isinstance(member, PointTable) for member in _members(design))


def _repeated_rows(design: Design) -> Counter[tuple[Any, ...]]:
    """Count the duplicates of each row, beyond its first copy, in a sweep's tables of points."""
    copies: Counter[tuple[Any, ...]] = Counter()
    for member in _members(design):
        if isinstance(member, PointTable):
            columns = member.rows.select(sorted(member.names)).to_pydict().values()
            counts = Counter(zip(*columns, strict=True))
            copies |= Counter({row: count - 1 for row, count in counts.items() if count > 1})
    return copies


def _members(design: Design) -> tuple[Design, ...]:
    return design.designs if isinstance(design, Union) else (design,)


def _types(design: Design) -> dict[str, pa.DataType]:
    return {field.name: field.type for field in design.axis_fields}


def _spelt(design: Design) -> str:
    return ", ".join(f"{name} ({kind})" for name, kind in _types(design).items())

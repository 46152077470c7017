"""Sweep one choice of a game's rules over many points, in even blocks of one task each."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.accuracies.block import Block, block_of
from gamesweep.pipeline.accuracies.seatings import Seatings
from gamesweep.pipeline.merging import SECTIONS, with_all_columns
from gamesweep.pipeline.plan import Check, Estimate, Partition, Table, Task, Workspace
from gamesweep.pipeline.points import PointTable
from gamesweep.pipeline.points.design import Design
from gamesweep.pipeline.points.unions import HasPoints, Remainder, Union, check_comparable
from gamesweep.pipeline.store.widening import with_columns


@dataclass(frozen=True)
class PointsPartition(Partition, ABC):
    """One choice of a game's rules, swept over a design. A subclass adds the rules."""

    points: Design
    seatings: Seatings

    @property
    @abstractmethod
    def points_per_part(self) -> int:
        """The most points in one output file. Resuming relies on it, so timings must not set it."""

    @abstractmethod
    def rows(self, block: Block) -> Mapping[str, pa.Table]:
        """Solve the game at a block of points, possibly none, and return the rows by table name."""

    def select(self, block: Block) -> Block:
        """Return the points that pass the game's filter, in the order in which they are written."""
        return self.seatings.select(block)

    def labelled(self, table: Table) -> Table:
        """Return one of the game's tables with a column for each of the points' labels."""
        return replace(table, columns=pa.schema([*table.columns, *self.points.label_fields]))

    @property
    def largest_part(self) -> int:
        is_sent = isinstance(self.points, PointTable)  # A task carries its rows of a table.
        return min(self.points_per_part, 2**15 if is_sent else 2**30)

    @property
    def parts(self) -> int:
        return -(-self.points.size // self.largest_part)

    @property
    def sequence(self) -> str | None:
        return self.points.sequence

    def block(self, part: int) -> Block:
        return self.select(block_of(self.points, *_span(self.points.size, self.parts, part)))

    @property
    def is_small(self) -> bool:
        return self.points.size <= 1000

    def warm_up(self) -> None:
        self.rows(self.select(block_of(self.points, 0, 1)))

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        start, stop = _span(self.points.size, self.parts, part)
        light = replace(self, points=self.points.cut(start, stop))
        name = f"points {start + 1:,} to {stop:,}"
        yield [Task(name, partial(_publish, light, part, ()), self._seconds_per_part)]

    def holds(self, other: Design, start: int, stop: int) -> np.ndarray:
        """Return, for each point `start` to `stop - 1` of `other`, whether this sweep solves it."""
        held = self.points.holds(other, start, stop)
        if held.any():
            passed = self.select(block_of(other, start, stop).take(np.flatnonzero(held)))
            held[:] = False
            held[passed.numbers - start] = True
        return held

    def differs_only_in_points(self, other: "PointsPartition") -> bool:
        return replace(self, points=other.points).settings == other.settings

    def merged_with(self, other: Any) -> Partition | None:
        return CombinedPartition((self,)).merged_with(other)

    def grown_from(self, earlier: Any) -> Partition | None:
        return CombinedPartition((self,)).grown_from(earlier)

    @cached_property
    def _seconds_per_part(self) -> float:
        return self.estimate().core_seconds / self.parts


@dataclass(frozen=True)
class CombinedPartition(Partition):
    """One choice of a game's rules, swept over several sets of points with shared ones solved once.

    The sets come from several config sections, or from a run that was extended. The first set has
    the files that it would have alone. Each later one adds files for its new points, which are
    numbered after the earlier ones.
    """

    pieces: tuple[Any, ...]
    """The sweeps that are combined, in order: one `PointsPartition` for each set of points."""

    @property
    def name(self) -> str:
        return self.pieces[0].name

    @property
    def keys(self) -> Mapping[str, str | int]:
        return self.pieces[0].keys

    @property
    def version(self) -> int:  # type: ignore[override]
        return self.pieces[0].version

    @property
    def tables(self) -> Sequence[Table]:
        versions = zip(*(piece.tables for piece in self.pieces), strict=True)
        return [with_all_columns(same_table) for same_table in versions]

    @property
    def settings(self) -> Mapping[str, Any]:
        return {SECTIONS: [piece.settings for piece in self.pieces]}

    @property
    def sequence(self) -> str | None:
        return self._union.sequence

    @property
    def parts(self) -> int:
        return self._first_parts[-1]

    def estimate(self) -> Estimate:
        return self.estimate_of([range(self.parts)])

    def estimate_of(self, parts: Iterable[range]) -> Estimate:
        shares, tasks = [Fraction(0)] * len(self.pieces), 0
        for part in chain(*parts):
            at, start, stop = self._span(part)
            shares[at] += Fraction(stop - start, self.pieces[at].points.size)
            tasks += 1
        pairs = list(zip(self._estimates, shares, strict=True))
        return Estimate(
            rows=round(sum(whole.rows * share for whole, share in pairs)),
            tasks=tasks,
            core_seconds=sum(whole.core_seconds * share for whole, share in pairs),
            disk=round(sum(whole.disk * share for whole, share in pairs)),
            task_memory=max(whole.task_memory for whole in self._estimates),
        )

    def warm_up(self) -> None:
        self.pieces[0].warm_up()

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        publish = partial(_publish, *self._alone(part), self.tables)
        yield [Task("its points", publish, self.estimate_of([range(part, part + 1)]).core_seconds)]

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        piece, its_part = self._alone(part)
        return piece.check(its_part, rows)

    def merged_with(self, other: Any) -> Partition | None:
        if not isinstance(other, PointsPartition | CombinedPartition):
            return None
        whole = self
        for piece in _pieces_of(other):
            longer = CombinedPartition((*whole.pieces, piece))
            whole = longer if longer._union.size > whole._union.size else whole
        return whole if len(whole.pieces) > 1 else whole.pieces[0]

    def grown_from(self, earlier: Any) -> Partition | None:
        if not isinstance(earlier, PointsPartition | CombinedPartition):
            return None
        if not all(map(self._has_all_rows_of, _pieces_of(earlier))):
            return None
        columns = {*earlier.tables[0].columns.names}
        return earlier.merged_with(self) if columns == {*self.tables[0].columns.names} else None

    def _has_all_rows_of(self, old: PointsPartition) -> bool:
        """Return whether this sweep produces every result row of the earlier sweep `old`.

        A user's own table of points must be unchanged, since the column `point` is a row number in
        it.
        """
        designs = [new.points for new in self.pieces if new.differs_only_in_points(old)]
        if old.points in designs or isinstance(old.points, PointTable):
            return old.points in designs
        others = tuple(design for design in designs if not isinstance(design, PointTable))
        return not Remainder(old.points, others).size

    def _alone(self, part: int) -> tuple[Any, int]:
        """Return a small sweep that can compute one part, and that part's number in it."""
        at, start, stop = self._span(part)
        ((*_, points),) = self._union.pieces_of(start, stop)
        if at == 0:
            return replace(self.pieces[0], points=points), part
        return replace(self.pieces[at], points=points.from_zero()), 0

    def _span(self, part: int) -> tuple[int, int, int]:
        """Return the index of a part's piece, and the start and stop of its points in the union."""
        chunk = bisect_right(self._first_parts, part) - 1
        at, first, count = self._chunks[chunk]
        before, after = self._first_parts[chunk : chunk + 2]
        start, stop = _span(count, after - before, part - before)
        return at, first + start, first + stop

    @cached_property
    def _chunks(self) -> list[tuple[int, int, int]]:
        """The union's spans of points, each of which is split evenly into parts."""
        return list(self._union.spans())

    @cached_property
    def _first_parts(self) -> list[int]:
        counts = (-(-count // self.pieces[at].largest_part) for at, _, count in self._chunks)
        return list(accumulate(counts, initial=0))

    @cached_property
    def _union(self) -> Union:
        check_comparable(self.pieces[0].points)

        def holder(earlier: PointsPartition, later: PointsPartition) -> HasPoints:
            # If both filter their points alike, comparing unfiltered points is enough, and quicker.
            return earlier.points if later.differs_only_in_points(earlier) else earlier

        filters = [
            tuple(holder(each, piece) for each in self.pieces[:at])
            for at, piece in enumerate(self.pieces)
        ]
        return Union(tuple(piece.points for piece in self.pieces), tuple(filters[1:]))

    @cached_property
    def _estimates(self) -> list[Estimate]:
        return [piece.estimate() for piece in self.pieces]


def _pieces_of(partition: Any) -> tuple[Any, ...]:
    return partition.pieces if isinstance(partition, CombinedPartition) else (partition,)


def _span(points: int, parts: int, part: int) -> tuple[int, int]:
    return points * part // parts, points * (part + 1) // parts


def _publish(
    partition: PointsPartition, part: int, shapes: Sequence[Table], workspace: Workspace
) -> None:
    """Solve one block of points and write its files, with nulls in missing columns of `shapes`."""
    rows = partition.rows(partition.block(part))
    workspace.publish({**rows, **{t.name: with_columns(rows[t.name], t.columns) for t in shapes}})

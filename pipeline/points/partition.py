"""Sweep one choice of a game's rules over many points, in even blocks of one task each."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.merging import SECTIONS, with_all_columns
from gamesweep.pipeline.plan import Check, Estimate, Partition, Table, Task, Workspace
from gamesweep.pipeline.points.block import Block
from gamesweep.pipeline.points.design import Design
from gamesweep.pipeline.points.own import OwnPoints
from gamesweep.pipeline.points.unions import HasPoints, Remainder, check_comparable, joint_sequence
from gamesweep.pipeline.store.shapes import in_shape


@dataclass(frozen=True)
class PointsPartition(ABC):
    """The base class for sweeping one choice of a game's rules over a set of players' accuracies.

    A subclass adds the rules, and the rest of the `plan.Partition` interface.
    """

    points: Design

    @property
    @abstractmethod
    def points_per_part(self) -> int:
        """The most points in one output file. Resuming relies on it, so timings must not set it."""

    @property
    @abstractmethod
    def settings(self) -> Mapping[str, Any]: ...

    @abstractmethod
    def rows(self, block: Block) -> Mapping[str, pa.Table]:
        """Solve the game at a block of points, possibly none, and return the rows by table name."""

    @abstractmethod
    def estimate(self) -> Estimate: ...

    def select(self, block: Block) -> Block:
        """Return the points that pass the game's filter, in the order in which they are written."""
        return block

    @property
    def largest_part(self) -> int:
        return min(self.points_per_part, self.points.largest_block)

    @property
    def parts(self) -> int:
        return -(-self.points.size // self.largest_part)

    @property
    def sequence(self) -> str | None:
        return self.points.sequence

    def block(self, part: int) -> Block:
        return self.select(self.points.block(*_span(self.points.size, self.parts, part)))

    def warm_up(self) -> None:
        self.rows(self.select(self.points.block(0, 1)))

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        start, stop = _span(self.points.size, self.parts, part)
        light = replace(self, points=self.points.cut(start, stop))
        name = f"points {start + 1:,} to {stop:,}"
        yield [Task(name, partial(_publish, light, part, ()), self._seconds_per_part)]

    def holds(self, other: Design, start: int, stop: int) -> np.ndarray:
        """Return, for each point `start` to `stop - 1` of `other`, whether this sweep solves it."""
        held = self.points.holds(other, start, stop)
        if held.any():
            passed = self.select(other.block(start, stop).take(np.flatnonzero(held)))
            held[:] = False
            held[passed.numbers - start] = True
        return held

    def differs_only_in_points(self, other: "PointsPartition") -> bool:
        return replace(self, points=other.points).settings == other.settings

    def merged_with(self, other: Any) -> Partition:
        return CombinedPartition((self,)).merged_with(other)

    def grown_from(self, settings: Mapping[str, Any], replanned: Any) -> Partition | None:
        return CombinedPartition((self,)).grown_from(settings, replanned)

    @cached_property
    def _seconds_per_part(self) -> float:
        return self.estimate().core_seconds / self.parts


@dataclass(frozen=True)
class CombinedPartition:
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
    def version(self) -> int:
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
        return joint_sequence([piece.points for piece in self.pieces])

    @property
    def parts(self) -> int:
        return self._first_parts[-1]

    def estimate(self) -> Estimate:
        return self.estimate_of(range(self.parts))

    def estimate_of(self, parts: Sequence[int]) -> Estimate:
        shares = [Fraction(0)] * len(self.pieces)
        for part in parts:
            shares[self._piece_of(part)] += self._share(part)
        pairs = list(zip(self._estimates, shares, strict=True))
        return Estimate(
            rows=round(sum(whole.rows * share for whole, share in pairs)),
            tasks=len(parts),
            core_seconds=sum(whole.core_seconds * share for whole, share in pairs),
            disk=round(sum(whole.disk * share for whole, share in pairs)),
            task_memory=max(whole.task_memory for whole in self._estimates),
        )

    def warm_up(self) -> None:
        self.pieces[0].warm_up()

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        publish = partial(_publish, *self._alone(part), self.tables)
        seconds = self._estimates[self._piece_of(part)].core_seconds * self._share(part)
        yield [Task("its points", publish, seconds)]

    def check(self, part: int, rows: Mapping[str, pa.Table]) -> Iterator[Check]:
        piece, its_part = self._alone(part)
        return piece.check(its_part, rows)

    def merged_with(self, other: Any) -> Partition:
        whole = self
        for piece in _pieces_of(other):
            longer = CombinedPartition((*whole.pieces, piece))
            whole = longer if longer._remainders[-1].size else whole
        return whole if len(whole.pieces) > 1 else whole.pieces[0]

    def grown_from(self, settings: Mapping[str, Any], replanned: Any) -> Partition | None:
        if not all(map(self._has_all_rows_of, _pieces_of(replanned))):
            return None
        columns = {*replanned.tables[0].columns.names}
        return replanned.merged_with(self) if columns == {*self.tables[0].columns.names} else None

    def _has_all_rows_of(self, old: PointsPartition) -> bool:
        """Return whether this sweep produces every result row of the earlier sweep `old`.

        A user's own table of points must be unchanged, since the column `point` is a row number in
        it.
        """
        designs = [new.points for new in self.pieces if new.differs_only_in_points(old)]
        if old.points in designs or isinstance(old.points, OwnPoints):
            return old.points in designs
        others = tuple(design for design in designs if not isinstance(design, OwnPoints))
        return not Remainder(old.points, others).size

    def _alone(self, part: int) -> tuple[Any, int]:
        """Return a small sweep that can compute one output part, and that part's number in it."""
        first = self.pieces[0]
        if part < first.parts:
            span = _span(first.points.size, first.parts, part)
            return replace(first, points=first.points.cut(*span)), part
        at, start, stop = self._later_span(part)
        before = first.points.size + sum(each.size for each in self._remainders[: at - 1])
        (points,) = self._remainders[at - 1].selections(start, stop, before)
        return replace(self.pieces[at], points=points.from_zero()), 0

    def _piece_of(self, part: int) -> int:
        return self._runs[bisect_right(self._first_parts, part) - 1][0]

    def _share(self, part: int) -> Fraction:
        """Return the fraction of its source grid, sample or table that one output part covers."""
        at, _, count, parts = self._runs[bisect_right(self._first_parts, part) - 1]
        return Fraction(count, parts * self.pieces[at].points.size)

    def _later_span(self, part: int) -> tuple[int, int, int]:
        run = bisect_right(self._first_parts, part) - 1
        at, first, count, parts = self._runs[run]
        start, stop = _span(count, parts, part - self._first_parts[run])
        return at, first + start, first + stop

    @cached_property
    def _runs(self) -> list[tuple[int, int, int, int]]:
        """The ranges of points that are each split evenly into output parts.

        Each is (index in `pieces`, first point, number of points, number of parts).
        """
        runs = [(0, 0, self.pieces[0].points.size, self.pieces[0].parts)]
        for at, remainder in enumerate(self._remainders, 1):
            runs += [(at, *span) for span in remainder.spans(self.pieces[at].largest_part)]
        return runs

    @cached_property
    def _first_parts(self) -> list[int]:
        return list(accumulate((parts for *_, parts in self._runs), initial=0))

    @cached_property
    def _remainders(self) -> list[Remainder]:
        check_comparable(self.pieces[0].points)

        def holder(earlier: PointsPartition, later: PointsPartition) -> HasPoints:
            # If both filter their points alike, comparing unfiltered points is enough, and quicker.
            return earlier.points if later.differs_only_in_points(earlier) else earlier

        return [
            Remainder(piece.points, tuple(holder(each, piece) for each in self.pieces[:at]))
            for at, piece in enumerate(self.pieces)
            if at
        ]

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
    workspace.publish({**rows, **{t.name: in_shape(rows[t.name], t) for t in shapes}})

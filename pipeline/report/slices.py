"""Choose among a run's points, for every game's figures and for the explorer.

A *slice* fixes a swept column at one of its values or, if the points are scattered, at a band of
them. *Thinning* skips values or points. Neither averages, so every row shown is in the table.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Keys
from gamesweep.pipeline.report import design
from gamesweep.pipeline.report.bins import Bins
from gamesweep.pipeline.report.drawing import grid
from gamesweep.pipeline.report.source import NothingToDraw, Source, equal, literal, one_of
from gamesweep.pipeline.report.words import listing, number
from gamesweep.pipeline.store.sql import identifier

_MOST_VALUES = 200_000
"""An axis with more values is treated as scattered, even in a grid."""
_STRIDES = [digit * 10**power for power in range(7) for digit in (1, 2, 3, 4, 5, 8)]


class Slice(NamedTuple):
    """One value if `low` equals `high`, and else the values above `low` up to `high`."""

    low: Any
    high: Any
    rows: int

    @property
    def words(self) -> str:
        return " to ".join(map(number, dict.fromkeys([self.low, self.high])))

    def condition(self, column: str) -> str:
        if self.low == self.high:
            return one_of(column, [self.high])
        return f"{column} > {literal(self.low)} AND {column} <= {literal(self.high)}"


class Kept(NamedTuple):
    condition: str
    notes: list[str]
    """What the thinning leaves out, for a caption."""


@dataclass(frozen=True, eq=False)
class Axis:
    points: "Points"
    name: str
    variety: int
    """Roughly how many distinct values the column has."""
    ends: Sequence[float] | None
    """The least and the greatest value, if the column holds numbers."""
    is_scattered: bool

    @cached_property
    def slices(self) -> list[Slice]:
        """Each value or band in rising order. Of a refined run, only the first grid counts."""
        points, place, width = self.points, identifier(self.name), 0.0
        if self.is_scattered and self.ends:
            bands = 4 if points.rows < 2_000 else 10 if points.rows < 400_000 else points.rows / 2e4
            bins = Bins.with_round_edges(self.ends[0], self.ends[1], min(bands, 1000))
            place, width = bins.upper_edge_sql(place), bins.width
        found = points.source.records(
            f"SELECT {place}, count(*) FROM {points.first_grid} GROUP BY 1 ORDER BY 1"
        )
        pairs = map(dict.values, found)
        return [Slice(round(high - width, 15) if width else high, high, n) for high, n in pairs]

    def at(self, value: float) -> Slice:
        """Return the slice that holds a value, or raise `NothingToDraw`."""
        if not self.is_scattered:
            value = self.points.value_at(self.name, value)
            return next((one for one in self.slices if one.high == value), Slice(value, value, 1))
        for piece in self.slices:
            if piece.low < value <= piece.high:
                return piece
        raise NothingToDraw(f"The run has no point with {self.name} near {value}.")

    def spaced(self, most: float) -> list[Slice]:
        """Return at most `most` evenly spaced slices, preferring full ones."""
        strides = [n for n in _STRIDES if len(self.slices) <= n * most][:3]
        # Where two grids interleave, some strides pick so unevenly that a map would have gaps.
        even = (n for n in strides if _gaps(self._every(n)) <= _gaps(self.slices[::-n]))
        return self._every(next(even, strides[0]))

    def _every(self, stride: int) -> list[Slice]:
        """Return one slice from each stretch of `stride`: the last that is about the fullest."""
        kept = []
        for end in range(len(self.slices), 0, -stride):
            stretch = self.slices[max(0, end - stride) : end]
            enough = 0.8 * max(piece.rows for piece in stretch)
            kept.append(next(piece for piece in reversed(stretch) if piece.rows >= enough))
        return kept[::-1]


def _gaps(slices: Sequence[Slice]) -> int:
    if len(values := [piece.high for piece in slices if isinstance(piece.high, float)]) < 3:
        return 0
    starts, ends = grid.spans(np.sort(values))
    return int((ends[:-1] < starts[1:]).sum())


class Points:
    """The rows of a table that have some values, with a survey of the swept columns `names`."""

    def __init__(
        self,
        source: Source,
        table: str,
        keys: Keys,
        names: Sequence[str],
        pinned: Mapping[str, float] | None = None,
    ) -> None:
        self.source, self.table, self.keys = source, table, keys
        self.condition = equal(**keys, **pinned or {}) or "true"
        self.is_refined = design.is_refined(source, table)
        described = source.results.describe(table)
        types = {field.name: field.type for field in [*described.keys, *described.columns]}
        facts = ["count(*) AS rows"]
        for at, (name, column) in enumerate(zip(names, map(identifier, names), strict=True)):
            facts.append(f"approx_count_distinct({column}) AS variety{at}")
            if pa.types.is_floating(types[name]) or pa.types.is_integer(types[name]):
                facts.append(f"[min({column}), max({column})] AS ends{at}")
        (found,) = source.records(f"SELECT {', '.join(facts)} FROM {self._rows()}")
        self.rows: int = found["rows"]
        self.axes: dict[str, Axis] = {}
        is_irregular = design.is_irregular(source, table, keys)
        for at, name in enumerate(names):
            variety = found[f"variety{at}"]
            is_loose = is_irregular and design.is_scattered(variety, self.rows)
            ends = found.get(f"ends{at}")
            self.axes[name] = Axis(self, name, variety, ends, is_loose or variety > _MOST_VALUES)

    @property
    def first_grid(self) -> str:
        """The SQL after FROM for these rows, without those that refinement added near borders."""
        return self._rows() + " AND coalesce(depth, 0) = 0" * self.is_refined

    def value_at(self, name: str, value: float) -> float:
        """Return a column's value that equals this one but for rounding, or raise an error."""
        distance = f"abs({identifier(name)} - {literal(value)})"
        query = f"SELECT arg_min({identifier(name)}, ({distance}, {identifier(name)})) AS nearest"
        (nearest,) = self.source.rows(f"{query} FROM {self._rows()}")["nearest"].tolist()
        if abs(nearest - value) > 1e-12:
            raise NothingToDraw(
                f"The run has no such point with {name} = {value}. The nearest is {nearest}."
            )
        return nearest

    def finest(self, names: Sequence[str], most: int = 2) -> list[str]:
        """Return the columns with the most values, in their own order. The first wins a tie."""
        ranked = sorted(names, key=lambda name: -self.axes[name].variety)[:most]
        return [name for name in self.axes if name in ranked]

    def thin(self, share: float, most_values: Mapping[str, float]) -> Kept:
        """Keep about a share of the rows, and at most so many values of each named column.

        A refined run loses its deepest points first, and a sample loses points at random. A grid
        loses values of the named columns, which keep numbers in proportion to their limits.
        """
        if self.is_refined:
            levels = self.source.rows(
                f"SELECT coalesce(depth, 0), count(*) FROM {self._rows()} GROUP BY 1 ORDER BY 1"
            )
            depths, sizes = levels.columns.values()
            if depths[-1]:
                depth = depths[max(0, (np.cumsum(sizes) <= share * self.rows).sum() - 1)]
                note = f"Thinned to the refined points up to depth {depth} of {depths[-1]}."
                kept = Kept(f"coalesce(depth, 0) <= {depth}", [note] * bool(depth < depths[-1]))
                if sizes[0] <= share * self.rows:
                    return kept
                first = self._thin_grid(share * self.rows / sizes[0], most_values)
                return Kept(f"{kept.condition} AND {first.condition}", kept.notes + first.notes)
        if scattered := [identifier(a.name) for a in self.axes.values() if a.is_scattered]:
            if share >= 1:
                return Kept("true", [])
            condition = f"hash({', '.join(scattered)}) % {10**9} < {math.ceil(share * 10**9)}"
            return Kept(condition, [f"Thinned to a random {100 * share:.2g}% of the points."])
        return self._thin_grid(share, most_values)

    def _thin_grid(self, share: float, most_values: Mapping[str, float]) -> Kept:
        axes = [self.axes[name] for name in most_values]
        axes = [a for a in axes if share < 1 or 1.5 * a.variety > most_values[a.name]]
        kept = {axis: axis.spaced(most_values[axis.name]) for axis in axes}

        def part(axis: Axis) -> float:
            return sum(one.rows for one in kept[axis]) / sum(one.rows for one in axis.slices)

        while math.prod(map(part, axes)) > share and (loose := [a for a in axes if kept[a][1:]]):
            axis = max(loose, key=lambda axis: len(kept[axis]) / most_values[axis.name])
            kept[axis] = axis.spaced(len(kept[axis]) - 1)
        cut = [axis for axis in axes if len(kept[axis]) < len(axis.slices)]
        tests = [one_of(identifier(a.name), [one.high for one in kept[a]]) for a in cut]
        counts = [f"{len(kept[a]):,} of the {len(a.slices):,} values of {a.name}" for a in cut]
        return Kept(
            " AND ".join(tests) or "true", [f"Thinned to {listing(counts)}."] if cut else []
        )

    def _rows(self) -> str:
        return f"{identifier(self.table)} WHERE {self.condition}"

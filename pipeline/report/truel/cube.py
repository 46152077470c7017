"""Choose which points of a run a map of the truel shows.

The three accuracies form a *cube*. A map shows one *slice* of it: the points that share the
strongest's accuracy or, if the points are scattered, a band of that accuracy. An axis with too many
values is divided into *cells*. A map shows one actual row from each cell, never a mean, so every
value on it can be found in the table.
"""

import itertools
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from gamesweep.pipeline.report.bins import Bins, is_crowded
from gamesweep.pipeline.report.source import NothingToDraw, Source, equal, literal, one_of, spread
from gamesweep.pipeline.report.words import listing, number
from gamesweep.pipeline.units import count
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_chance
from gamesweep.solvers.truel.rules import RANKS

Accuracy = float | Fraction | str

FIRINGS = {"fixed": "fixed order", "random": "random order", "simultaneous": "simultaneous fire"}
_WHOSE = {"weak": "weakest's", "middle": "middle shot's"}
FINEST = 200
"""The most cells along an axis of a truel map that is drawn as an image."""


@dataclass(frozen=True)
class CubeAxis:
    name: str
    low: float
    high: float
    bins: Bins | None
    """The bins into which this accuracy is cut, or None if each value is drawn by itself."""
    values: float
    """Roughly how many distinct values of this accuracy the run has."""

    @property
    def step(self) -> float | None:
        """The width of a bin, if the axis has bins."""
        return self.bins.width if self.bins else None

    def cells_up_to(self, top: float) -> float:
        return 1 + max(0, min(top, self.high) - self.low) / self.step if self.step else self.values

    @property
    def cell(self) -> str:
        """SQL for a row's position on this axis of a map: its accuracy, or its bin's upper edge."""
        return self.bins.upper_edge_sql(self.name) if self.bins else self.name

    @property
    def limits(self) -> tuple[float, float]:
        """The axis limits: all of [0, 1], unless the run covers only a narrow range."""
        span = self.high - self.low
        if 0 < span < 0.25:
            return self.low - 0.07 * span, self.high + 0.07 * span
        return -0.025, 1.025


@dataclass(frozen=True)
class Slice:
    low: float
    high: float
    points: int

    @property
    def words(self) -> str:
        if self.low == self.high:
            return number(self.high)
        return f"{number(self.low)} to {number(self.high)}"


@dataclass(frozen=True)
class Cube:
    """The triples of accuracies that a run has solved under one pair of truel rules.

    The rules are the order of firing, and whether a shot into the air is allowed.
    """

    firing: str
    air: str
    weak: CubeAxis
    middle: CubeAxis
    strong: CubeAxis
    lineups: Sequence[str]
    """The seatings by Weakest, Middle and Strongest, such as "WMS", with W earliest first."""
    slices: Sequence[Slice]

    @property
    def scattered(self) -> bool:
        return self.strong.step is not None

    @property
    def words(self) -> str:
        return f"{FIRINGS[self.firing].capitalize()}, air {self.air}."

    @cached_property
    def subsampling(self) -> int:
        """An n such that keeping one truel row in n should still fill every cell of a map.

        Dropping the rest before sorting saves time.
        """
        if not (self.weak.step or self.middle.step):
            return 1
        return min(
            int(p.points / self.weak.cells_up_to(p.high) / self.middle.cells_up_to(p.high) / 40)
            for p in self.slices
        )

    def choose(self, strong: Accuracy | Sequence[Accuracy] | None, most: int) -> list[Slice]:
        """Return the slices to map, each a value or band of the strongest player's accuracy.

        They are those that `strong` names, or else up to `most` that have many points.
        """
        if strong is not None:
            asked = [strong] if np.ndim(strong) == 0 else list(strong)  # type: ignore[arg-type]
            if not asked:
                raise InputError("strong is empty. Give an accuracy, or several, or leave it out.")
            return list(dict.fromkeys(self._slice_at(float(parse_chance(one))) for one in asked))
        fullest = max(piece.points for piece in self.slices)
        return spread([p for p in self.thinned(20) if p.points >= 0.15 * fullest], most)

    def typical(self, strong: Accuracy | None) -> Slice:
        """Return the one value or band of the strongest player's accuracy to map.

        Unless `strong` names it, an accuracy of 1 is avoided, since it is a special case.
        """
        *others, last = self.choose(strong, 4)
        return others[-1] if others and last.low == 1 else last

    def compared(
        self, source: Source, key: str, strong: Accuracy | None, lineup: str | None
    ) -> tuple[Slice, list[str]]:
        """Find truels that the run has solved under several values of the rule named by `key`.

        Return a value or band of the strongest player's accuracy, and the seatings that have them.
        """
        if lineup is not None and (lineup := str(lineup).upper()) not in self.lineups:
            raise NothingToDraw(f"The run has no lineup {lineup}, only {listing(self.lineups)}.")
        same = equal(air=self.air) if key == "firing" else equal(firing=self.firing)
        seated = one_of("lineup", [lineup] if lineup else self.lineups)
        # Search the typical slice first, which is quicker. Only sparse scattered points miss it.
        usual = [self.typical(strong)]
        for slices in [usual] if strong is not None else [usual, self.slices]:
            rows = source.rows(
                f"SELECT {self.strong.cell} AS high, lineup FROM truel "
                f"WHERE {same} AND {seated} AND {self._within(slices)} "
                f"GROUP BY ALL HAVING min({key}) < max({key})"
            )
            for piece in reversed(slices):
                if len(held := rows.where(high=piece.high)["lineup"]):
                    return piece, [seating for seating in self.lineups if seating in held]
        raise NothingToDraw(f"The run has no such points under two values of {key}.")

    def thinned(self, most: int) -> list[Slice]:
        """Return about `most` evenly spread values or bands of the strongest player's accuracy."""
        if len(self.slices) <= most:
            return list(self.slices)
        bins = Bins.with_round_edges(self.strong.low, self.strong.high, most)
        stretches = itertools.groupby(self.slices, lambda piece: int(bins.number(piece.high)))
        return [_last_full(list(pieces)) for _, pieces in stretches]

    def select(
        self, columns: str, slices: Sequence[Slice], by: str = "", rules: str = "", only: str = ""
    ) -> str:
        """Return SQL that picks one truel to show in each cell of the maps of these slices.

        If `by` names a column, each of its values gets its own maps.
        """
        axes = (self.strong, self.middle, self.weak)
        cells = ", ".join(filter(None, [by, *(f"{axis.name}_cell" for axis in axes)]))
        named = [f"{axis.cell} AS {axis.name}_cell" for axis in axes]
        conditions = [
            rules or equal(firing=self.firing, air=self.air),
            *filter(None, [only]),
            self._within(slices),
            *([f"hash(weak, middle) % {self.subsampling} = 0"] if self.subsampling > 1 else []),
        ]
        # Where several seatings share a cell, prefer the one in which the weakest shoots first.
        order = ["lineup DESC", *(f"{axis.name} DESC" for axis in axes if axis.step)]
        selected = [", ".join(filter(None, [by, "weak, middle, strong"])), columns, *named]
        return (
            f"SELECT DISTINCT ON ({cells})\n"
            + textwrap.indent(",\n".join(selected), "  ")
            + "\nFROM truel\nWHERE "
            + "\n  AND ".join(conditions)
            + f"\nORDER BY {cells}, {', '.join(order)}"
        )

    def notes(self, shown: Sequence[Slice]) -> list[str]:
        notes = []
        if len(shown) < len(self.slices):
            slices = count(len(self.slices), "band" if self.scattered else "value")
            notes.append(f"Shows {len(shown)} of the run's {slices} of the strongest's accuracy.")
        if steps := [
            f"{a.step:g} in the {_WHOSE[a.name]}" for a in (self.middle, self.weak) if a.step
        ]:
            notes.append(f"Thinned to one point for each {listing(steps)} accuracy.")
        elif self.scattered:
            notes.append("Where points of a band fall on the same place, one of them is shown.")
        return notes

    def _within(self, slices: Sequence[Slice]) -> str:
        if not self.scattered:
            return one_of("strong", [piece.high for piece in slices])
        bands = (f"strong BETWEEN {literal(p.low)} AND {literal(p.high)}" for p in slices)
        return f"({' OR '.join(bands)})"

    def _slice_at(self, strong: float) -> Slice:
        nearest = min(self.slices, key=lambda p: max(p.low - strong, strong - p.high, 0))
        if not nearest.low - 1e-9 <= strong <= nearest.high + 1e-9:
            raise NothingToDraw(
                f"The run has no point whose strongest accuracy is {strong}. "
                f"The nearest is {nearest.high}."
            )
        return nearest


def _last_full(slices: Sequence[Slice]) -> Slice:
    enough = 0.8 * max(piece.points for piece in slices)
    return next(piece for piece in reversed(slices) if piece.points >= enough)


def turns(lineup: str) -> str:
    return " \N{RIGHTWARDS ARROW} ".join(RANKS[rank] for rank in lineup)


def rules_held(source: Source) -> list[tuple[str, str]]:
    """Return each pair of the truel rules `firing` and `air` in the run, with the default first."""
    source.require("truel")
    return sorted((row["firing"], row["air"]) for row in source.records(_SURVEY))


def find(source: Source, firing: str | None, air: str | None, cells: int = FINEST) -> Cube:
    """Return a summary of the run's truels under the first pair of rules that matches.

    A rule that is None may have any value. Raise `NothingToDraw` if no pair matches.
    """
    for held in rules_held(source):
        if firing in (None, held[0]) and air in (None, held[1]):
            return _survey(source, *held, cells)
    wanted = [f'{key} = "{value}"' for key, value in (("firing", firing), ("air", air)) if value]
    raise NothingToDraw(f"The run has no truel points with {listing(wanted)}. Sweep those too.")


_SURVEY = """\
SELECT firing, air, count(*) AS points, list(DISTINCT lineup) AS lineups,
  [min(weak), max(weak), approx_count_distinct(weak)] AS weak,
  [min(middle), max(middle), approx_count_distinct(middle)] AS middle,
  [min(strong), max(strong), approx_count_distinct(strong)] AS strong
FROM truel GROUP BY firing, air"""


def _survey(source: Source, firing: str, air: str, cells: int) -> Cube:
    (facts,) = (r for r in source.records(_SURVEY) if (r["firing"], r["air"]) == (firing, air))
    points, (low, high, values) = facts["points"], facts["strong"]
    # The counts of values are estimates, good to about a third.
    scattered = values > 100_000 or values > max(8, 0.6 * points)
    bands = 4 if points < 2_000 else 10 if points < 20_000 else np.clip(points / 20_000, 20, 1_000)
    bins = Bins.with_round_edges(low, high, bands) if scattered else None
    strong = CubeAxis("strong", low, high, bins, values)
    step = strong.step
    counts = source.records(
        f"SELECT {strong.cell} AS high, count(*) AS points FROM truel "
        f"WHERE {equal(firing=firing, air=air)} GROUP BY ALL ORDER BY high"
    )
    slices = [
        Slice(max(0, round(r["high"] - step, 15)) if step else r["high"], r["high"], r["points"])
        for r in counts
    ]
    weak, middle = (_axis(name, facts[name], cells) for name in ("weak", "middle"))
    lineups = sorted(facts["lineups"], key=lambda lineup: (lineup.index("W"), lineup.index("M")))
    return Cube(firing, air, weak, middle, strong, lineups, slices)


def _axis(name: str, facts: Sequence[float], cells: int) -> CubeAxis:
    low, high, values = facts
    bins = Bins.with_round_edges(low, high, cells) if is_crowded(values, cells) else None
    return CubeAxis(name, low, high, bins, values)

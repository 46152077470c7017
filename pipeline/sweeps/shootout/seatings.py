"""Filter shootouts by seating (the order of the players' strengths), and estimate how many pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import accumulate, pairwise
from math import factorial
from typing import Self

import numpy as np

from gamesweep.pipeline.config.axes import Axis
from gamesweep.pipeline.points import Block, Design, Grid, Sample
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import parse_whole, parse_word, quoted
from gamesweep.solvers.shootout.parsing import is_word
from gamesweep.solvers.shootout.rules import ranks

_PROBES = 200

Ranks = tuple[int, ...]
"""Each seat's rank, from 1 for the weakest."""


class Named(StrEnum):
    ALL = "all"
    RISING = "rising"
    FALLING = "falling"


@dataclass(frozen=True)
class Seatings:
    kept: tuple[Ranks, ...]
    """The orders of strength that pass the filter, as ranks by seat. Empty if all pass."""
    share: Fraction
    """The approximate fraction of the points that pass."""

    @classmethod
    def of(cls, choices: Sequence[list[object]], points: Design) -> Self:
        wanted = {_ranks(choice, points.dimensions) for choice in choices}
        if () in wanted or len(wanted) == factorial(points.dimensions):
            return cls((), Fraction(1))
        if isinstance(points, Grid):
            wanted = {seating for seating in wanted if _occurs(points, seating)}
        if not wanted:
            raise InputError(
                f"no point of {points.dimensions} players is seated so: widen the axes or remove "
                "the filter. Of two equals, the earlier seat is the weaker"
            )
        return cls(tuple(sorted(wanted)), sum((_share(points, s) for s in wanted), Fraction(0)))

    @property
    def settings(self) -> dict[str, list[list[int]]]:
        return {"seatings": list(map(list, self.kept))} if self.kept else {}

    def thinning(self) -> int:
        """The n for which one in n points of a uniform sample passes the filter."""
        return factorial(len(self.kept[0])) // len(self.kept) if self.kept else 1

    def select(self, block: Block) -> Block:
        if not self.kept:
            return block
        order, passed = block.order, np.zeros(len(block), bool)
        for seating in self.kept:
            fits = np.ones(len(block), bool)
            for weaker, seat in pairwise(_rising(seating)):
                fits &= (np.less_equal if weaker < seat else np.less)(order[weaker], order[seat])
            passed |= fits
        return block.take(np.flatnonzero(passed))


def _ranks(choice: list[object], players: int) -> Ranks:
    rising = tuple(range(1, players + 1))
    if len(choice) == 1 and is_word(choice[0]):
        by_name = {Named.ALL: (), Named.RISING: rising, Named.FALLING: rising[::-1]}
        return by_name[parse_word(choice[0], Named)]
    given = tuple(map(parse_whole, choice))
    if tuple(sorted(given)) != rising:
        raise InputError(
            f"{quoted(list(given))} must give each seat's rank, from 1 for the weakest to "
            f"{players}, each once. Or choose from {', '.join(Named)}"
        )
    return given


def _rising(seating: Ranks) -> list[int]:
    """Return the seats' indices, ordered from the weakest to the strongest."""
    return sorted(range(len(seating)), key=seating.__getitem__)


def _occurs(grid: Grid, seating: Ranks) -> bool:
    """Return whether any point of a grid of accuracies ranks the seats in the given order.

    It is enough to try the lowest possible accuracy for each rank in turn.
    """
    seats = _rising(seating)
    accuracy = grid.axes[seats[0]].first
    for weaker, seat in pairwise(seats):
        too_weak = grid.axes[seat].count_below(accuracy, or_equal=seat < weaker)
        if too_weak == grid.axes[seat].count:
            return False
        accuracy = grid.axes[seat][too_weak]
    return True


def _share(points: Design, seating: Ranks) -> Fraction:
    if isinstance(points, Sample):
        return Fraction(1, factorial(points.dimensions))
    if not isinstance(points, Grid):
        return Fraction(sum(ranks(x) == seating for x in points.probes), len(points.probes))
    # Rank by rank: the share of the weaker seats' choices that lead to each value.
    seats = _rising(seating)
    values = _spread(points.axes[seats[0]])
    shares = [Fraction(1, len(values))] * len(values)
    for weaker, seat in pairwise(seats):
        below, before = [Fraction(0), *accumulate(shares)], values
        values = _spread(points.axes[seat])
        places = np.searchsorted(before, values, "right" if weaker < seat else "left")
        shares = [below[place] / len(values) for place in places]
    return sum(shares, Fraction(0))


def _spread(axis: Axis) -> list[float]:
    """Return an axis's values, or an evenly spaced few of them if it is long."""
    probes = min(axis.count, _PROBES)
    return [float(axis[(2 * probe + 1) * axis.count // (2 * probes)]) for probe in range(probes)]

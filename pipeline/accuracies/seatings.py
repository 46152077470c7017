"""Filter points by seating (the order of the players' strengths), and estimate how many pass."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise
from math import factorial
from typing import Self

import numpy as np

from gamesweep.pipeline.accuracies.block import Block
from gamesweep.pipeline.accuracies.estimates import probes
from gamesweep.pipeline.config.axes import Axis
from gamesweep.pipeline.points import Design, Grid, Sample

_PROBES = 200

Ranks = tuple[int, ...]
"""Each seat's rank, from 1 for the weakest."""


@dataclass(frozen=True)
class Seatings:
    kept: tuple[Ranks, ...]
    """The orders of strength that pass the filter, as ranks by seat. Empty if all pass."""
    share: Fraction
    """The approximate fraction of the points that pass."""

    @classmethod
    def of(cls, wanted: Collection[Ranks], points: Design) -> Self | None:
        """Return the filter that passes these orders, or None if no point has any of them."""
        if () in wanted or len(wanted) == factorial(points.dimensions):
            return cls((), Fraction(1))
        kept = sorted(seating for seating in wanted if occurs(points, seating))
        return (
            cls(tuple(kept), sum((_share(points, s) for s in kept), Fraction(0))) if kept else None
        )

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


def _rising(seating: Ranks) -> list[int]:
    """Return the seats' indices, ordered from the weakest to the strongest."""
    return sorted(range(len(seating)), key=seating.__getitem__)


def occurs(grid: Design, seating: Ranks) -> bool:
    """Return whether any point of a design may rank the seats in the given order.

    On a grid, it is enough to try the lowest possible accuracy for each rank in turn.
    """
    if not isinstance(grid, Grid):
        return True
    seats = _rising(seating)
    accuracy = grid.axes[seats[0]].first
    for weaker, seat in pairwise(seats):
        too_weak = grid.axes[seat].count_below(accuracy, or_equal=seat < weaker)
        if too_weak == grid.axes[seat].count:
            return False
        accuracy = grid.axes[seat][too_weak]
    return True


def _share(points: Design, seating: Ranks) -> Fraction:
    if isinstance(points, Sample) and points.is_unit_cube:
        return Fraction(1, factorial(points.dimensions))
    if not isinstance(points, Grid):
        orders = [sorted(range(len(x)), key=x.__getitem__) for x in probes(points)]
        return Fraction(orders.count(_rising(seating)), len(orders))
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
    count = min(axis.count, _PROBES)
    return [float(axis[(2 * at + 1) * axis.count // (2 * count)]) for at in range(count)]

"""Filter truels by lineup (where weakest, middle and strongest sit), and count those that pass."""

from collections.abc import Collection

import numpy as np

from gamesweep.pipeline.points import Block, Design, Grid, Sample
from gamesweep.solvers.truel.rules import Accuracies, Lineup

_PROBES = 500


def only(block: Block, lineups: Collection[Lineup]) -> Block:
    if len(lineups) == len(Lineup):
        return block
    order, kept = block.order, np.zeros(len(block), bool)
    for lineup in lineups:
        weak, middle, strong = (seat - 1 for seat in lineup.seats)
        kept |= _is_weaker(order, weak, middle) & _is_weaker(order, middle, strong)
    return block.take(np.flatnonzero(kept))


def count(points: Design, lineups: Collection[Lineup]) -> int:
    """Estimate how many of a sweep's truels seat weakest, middle and strongest in these orders.

    The count is exact on a grid with short axes.
    """
    if len(lineups) == len(Lineup):
        return points.size
    if isinstance(points, Grid):
        return max(1, sum(_count_on_grid(points, lineup) for lineup in lineups))
    if isinstance(points, Sample):
        return max(1, points.size * len(lineups) // len(Lineup))
    return max(1, points.size * len(probes(points, lineups)) // len(points.probes))


def probes(points: Design, lineups: Collection[Lineup]) -> list[Accuracies]:
    if len(lineups) == len(Lineup):
        return points.probes
    return [point for point in points.probes if Lineup.of(point) in lineups]


def occurs(points: Design, lineup: Lineup) -> bool:
    """Return whether any truel of a sweep may seat weakest, middle and strongest in this order.

    On a grid, it is enough to try the lowest possible accuracy for each rank in turn.
    """
    if not isinstance(points, Grid):
        return True
    weak, middle, strong = lineup.seats
    accuracy = points.axes[weak - 1].first
    for weaker, seat in (weak, middle), (middle, strong):
        axis = points.axes[seat - 1]
        too_weak = axis.count_below(accuracy, or_equal=seat < weaker)
        if too_weak == axis.count:
            return False
        accuracy = axis[too_weak]
    return True


def _count_on_grid(grid: Grid, lineup: Lineup) -> int:
    weak, middle, strong = lineup.seats
    below, axis, above = (grid.axes[seat - 1] for seat in lineup.seats)
    probes = min(axis.count, _PROBES)
    values = (axis[(2 * probe + 1) * axis.count // (2 * probes)] for probe in range(probes))
    points = sum(
        below.count_below(value, or_equal=weak < middle)
        * (above.count - above.count_below(value, or_equal=strong < middle))
        for value in values
    )
    return points * axis.count // probes


def _is_weaker(order: np.ndarray, one: int, other: int) -> np.ndarray:
    return order[one] <= order[other] if one < other else order[one] < order[other]

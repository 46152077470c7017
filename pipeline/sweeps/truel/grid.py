"""The product of three axes. Its points are numbered with x3 running fastest, and never listed."""

from dataclasses import dataclass
from fractions import Fraction
from math import lcm, prod
from typing import Any

import numpy as np

from pipeline.config.axes import Axis, Range
from pipeline.sweeps.truel.block import Block
from solvers.truel.rules import SEATS, Lineup

_WHOLE_IN_A_DOUBLE = 2**53
_PROBES = 500


@dataclass(frozen=True)
class Grid:
    axes: tuple[Axis, ...]
    lineups: tuple[Lineup, ...]

    @property
    def size(self) -> int:
        """The number of points before the filter on lineups."""
        return prod(axis.count for axis in self.axes)

    @property
    def settings(self) -> dict[str, Any]:
        axes = {f"x{seat}": axis.setting for seat, axis in zip(SEATS, self.axes, strict=True)}
        return axes | {"lineups": [lineup.value for lineup in self.lineups if self.has(lineup)]}

    def kept(self) -> int:
        """The number of points that pass the filter: exact unless an axis is very long."""
        if len(self.lineups) == len(Lineup):
            return self.size
        return max(1, sum(map(self._count, self.lineups)))

    def has(self, lineup: Lineup) -> bool:
        """Whether any point has it. It is enough to try the least accuracy for each rank."""
        weak, middle, strong = lineup.seats
        accuracy = self.axes[weak - 1].first
        for weaker, seat in (weak, middle), (middle, strong):
            axis = self.axes[seat - 1]
            too_weak = axis.count_below(accuracy, or_equal=seat < weaker)
            if too_weak == axis.count:
                return False
            accuracy = axis[too_weak]
        return True

    def block(self, start: int, stop: int) -> Block:
        from solvers.truel.compiled import Stock

        windows: list[_Window] = []
        picks = np.empty((len(SEATS), stop - start), np.uint32)
        for seat, axis in enumerate(self.axes):
            run = prod(faster.count for faster in self.axes[seat + 1 :])
            runs = (stop - 1) // run - start // run + 1
            window = _Window(axis, start // run, min(runs, axis.count))
            places = np.arange(window.size, dtype=np.uint32) + sum(w.size for w in windows)
            picks[seat] = _in_runs(
                np.tile(places, -(-runs // window.size))[:runs], run, start, stop
            )
            windows.append(window)
        hit, miss = np.hstack([window.doubles() for window in windows])
        stock = Stock.of_rationals(hit, miss, lambda place: _exact(windows, int(place)))
        return Block(stock, picks).only(self.lineups)

    def _count(self, lineup: Lineup) -> int:
        weak, middle, strong = lineup.seats
        below, axis, above = (self.axes[seat - 1] for seat in lineup.seats)
        probes = min(axis.count, _PROBES)
        values = (axis[(2 * probe + 1) * axis.count // (2 * probes)] for probe in range(probes))
        points = sum(
            below.count_below(value, or_equal=weak < middle)
            * (above.count - above.count_below(value, or_equal=strong < middle))
            for value in values
        )
        return points * axis.count // probes


@dataclass(frozen=True)
class _Window:
    """The values of an axis that a block meets, in turn. After the last comes the first again."""

    axis: Axis
    start: int
    size: int

    def __getitem__(self, place: int) -> Fraction:
        return self.axis[(self.start + place) % self.axis.count]

    def doubles(self) -> np.ndarray:
        """The chances of a hit and of a miss. One division of whole numbers rounds each once."""
        axis = self.axis
        if not isinstance(axis, Range):
            values = map(self.__getitem__, range(self.size))
            return np.array([(float(value), float(1 - value)) for value in values]).T
        unit = lcm(axis.first.denominator, axis.step.denominator)
        steps = np.arange(self.size, dtype=np.int64 if unit <= _WHOLE_IN_A_DOUBLE else object)
        steps = (steps + self.start % axis.count) % axis.count
        hits = int(axis.first * unit) + steps * int(axis.step * unit)
        return np.array([hits / unit, (unit - hits) / unit], dtype=float)


def _in_runs(places: np.ndarray, run: int, start: int, stop: int) -> np.ndarray:
    """Hold each place for `run` points. The block may cut the first and the last run short."""
    if run == 1:
        return places
    lengths = np.full(len(places), min(run, stop - start))
    lengths[-1] = min((stop - 1) % run + 1, stop - start)
    lengths[0] = min(run - start % run, stop - start)
    return np.repeat(places, lengths)


def _exact(windows: list[_Window], place: int) -> Fraction:
    for window in windows:
        if place < window.size:
            return window[place]
        place -= window.size
    raise IndexError(place)

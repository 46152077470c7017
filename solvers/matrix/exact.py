"""Zero-sum matrix games in exact arithmetic: a saddle point if there is one, else the simplex.

Shifted so that every payoff is positive, the rival's problem is to maximise `sum(y)` subject to
`payoffs @ y <= 1`. Scaled to sum to 1, `y` is the rival's strategy and the dual solution is mine.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

Number = Fraction | float
Payoffs = Sequence[Sequence[Fraction | int]]


@dataclass(frozen=True)
class Solution:
    """A game's value to me, who chooses the row, and one optimal mix for each player.

    The numbers are fractions where the solution is exact, and floats where it is not.
    """

    value: Number
    strategy: tuple[Number, ...]
    rival_strategy: tuple[Number, ...]
    error_bound: float = 0.0
    """The true value lies within this of `value`."""


def solve_exactly(payoffs: Payoffs) -> Solution:
    return _saddle_point(payoffs) or _simplex(payoffs)


def _saddle_point(payoffs: Payoffs) -> Solution | None:
    floors = [min(row) for row in payoffs]
    ceilings = [max(column) for column in zip(*payoffs, strict=True)]
    value = max(floors)
    if value != min(ceilings):
        return None
    return Solution(
        Fraction(value),
        _pure(floors.index(value), len(floors)),
        _pure(ceilings.index(value), len(ceilings)),
    )


_NEVER, _ALWAYS = Fraction(0), Fraction(1)


def _pure(choice: int, choices: int) -> tuple[Fraction, ...]:
    return tuple(_ALWAYS if each == choice else _NEVER for each in range(choices))


def _simplex(payoffs: Payoffs) -> Solution:
    shift = 1 - math.floor(min(map(min, payoffs)))
    tableau = _Tableau([[entry + shift for entry in row] for row in payoffs])
    while (column := tableau.entering()) is not None:
        tableau.pivot(tableau.leaving(column), column)
    value, strategy, rival_strategy = tableau.optimum()
    return Solution(value - shift, strategy, rival_strategy)


class _Tableau:
    """Whole numbers over one common `divisor`, which spares a gcd for every entry.

    Each constraint is scaled by its own denominators alone, which keeps the numbers short. The
    last row is the objective and the last column the right-hand side. The rival's choices are the
    variables 0, 1, ..., and the slacks of my choices follow. Ties go to the least variable
    (Bland's rule), so a degenerate game cannot cycle.
    """

    def __init__(self, positive: Payoffs) -> None:
        rows, columns = len(positive), len(positive[0])
        self.scales = [math.lcm(*(entry.denominator for entry in row)) for row in positive]
        self.entries = [
            [entry.numerator * (scale // entry.denominator) for entry in (*row, 1)]
            for row, scale in zip(positive, self.scales, strict=True)
        ]
        self.entries.append([-1] * columns + [0])
        self.divisor = 1
        self.nonbasic = list(range(columns))
        self.basic = list(range(columns, columns + rows))

    def entering(self) -> int | None:
        improving = [column for column, cost in enumerate(self.entries[-1][:-1]) if cost < 0]
        return min(improving, key=self.nonbasic.__getitem__, default=None)

    def leaving(self, column: int) -> int:
        limits = (
            (Fraction(row[-1], row[column]), self.basic[at], at)
            for at, row in enumerate(self.entries[:-1])
            if row[column] > 0
        )
        return min(limits)[-1]

    def pivot(self, at: int, column: int) -> None:
        pivot_row = self.entries[at]
        pivot = pivot_row[column]
        for row in self.entries:
            if row is not pivot_row:
                factor = row[column]
                row[:] = [
                    (entry * pivot - factor * other) // self.divisor
                    for entry, other in zip(row, pivot_row, strict=True)
                ]
                row[column] = -factor
        pivot_row[column], self.divisor = self.divisor, pivot
        self.basic[at], self.nonbasic[column] = self.nonbasic[column], self.basic[at]

    def optimum(self) -> tuple[Fraction, tuple[Fraction, ...], tuple[Fraction, ...]]:
        *prices, total = self.entries[-1]
        weights = dict(zip(self.nonbasic, prices, strict=True))
        amounts = {variable: self.entries[at][-1] for at, variable in enumerate(self.basic)}
        columns = len(self.nonbasic)
        return (
            Fraction(self.divisor, total),
            tuple(
                Fraction(weights.get(slack, 0) * scale, total)
                for slack, scale in enumerate(self.scales, columns)
            ),
            tuple(Fraction(amounts.get(column, 0), total) for column in range(columns)),
        )

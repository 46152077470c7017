"""Solve zero-sum matrix games exactly: by a saddle point if there is one, else by the simplex.

With the payoffs shifted to be positive, the column player (the *rival*) maximises `sum(y)` subject
to `payoffs @ y <= 1`. Scaled to sum to 1, `y` is the rival's strategy, and the dual solution is the
row player's.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from gamesweep.solvers.display import html_table
from gamesweep.solvers.numbers import readable

Number = Fraction | float
Payoffs = Sequence[Sequence[Fraction | int]]


@dataclass(frozen=True)
class Solution:
    """A game's value to the row player, and one optimal mixed strategy for each player.

    `strategy` is the row player's and `rival_strategy` the column player's. The numbers are
    fractions if the solution is exact, and floats otherwise.
    """

    value: Number
    strategy: tuple[Number, ...]
    rival_strategy: tuple[Number, ...]
    error_bound: float = 0.0
    """The true value lies within this of `value`."""

    def _repr_html_(self) -> str:
        mixes = (map(readable, mix) for mix in (self.strategy, self.rival_strategy))
        return html_table(
            f"Value to the row player: {readable(self.value)}. One optimal mix for each player.",
            ["choice", "rows", "columns"],
            ([at, *pair] for at, pair in enumerate(itertools.zip_longest(*mixes, fillvalue=""), 1)),
        )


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


def exact_ranges(payoffs: Payoffs, slack: Fraction | int = 0) -> list[tuple[Fraction, Fraction]]:
    """Return the least and greatest probability of each row of a matrix game, in fractions.

    They range over all strategies that guarantee the game's value to within `slack`.
    """
    tableau, _ = _solved([[-entry for entry in column] for column in zip(*payoffs, strict=True)])
    value, _, mix = tableau.optimum()
    if not slack and all(tableau.entries[-1]):  # Reduced costs are all positive: a unique optimum.
        return [(weight, weight) for weight in mix]
    tableau.require_total(1 / (value + slack))
    return [(tableau.extreme(row, -1), tableau.extreme(row, 1)) for row in range(len(payoffs))]


def _simplex(payoffs: Payoffs) -> Solution:
    tableau, shift = _solved(payoffs)
    value, strategy, rival_strategy = tableau.optimum()
    return Solution(value - shift, strategy, rival_strategy)


def _solved(payoffs: Payoffs) -> tuple["_Tableau", int]:
    shift = 1 - math.floor(min(map(min, payoffs)))
    tableau = _Tableau([[entry + shift for entry in row] for row in payoffs])
    while (column := tableau.entering(tableau.entries[-1])) is not None:
        tableau.pivot(tableau.leaving(column), column)
    return tableau, shift


class _Tableau:
    """A simplex tableau of integers over one common `divisor`, which avoids a gcd for every entry.

    Each constraint is scaled only by its own denominators, which keeps the numbers short. The last
    row is the objective and the last column is the right-hand side. The column player's choices are
    the variables 0, 1, ..., followed by one slack variable for each row. Ties go to the lowest
    variable (Bland's rule), so a degenerate game cannot cycle.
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

    def entering(self, costs: list[int]) -> int | None:
        improving = [column for column, cost in enumerate(costs[:-1]) if cost < 0]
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

    def require_total(self, least: Fraction) -> None:
        """Add the constraint that the objective is at least `least`."""
        row = [entry * least.denominator for entry in self.entries[-1]]
        row[-1] -= least.numerator * self.divisor
        self.entries.insert(-1, row)
        self.basic.append(len(self.basic) + len(self.nonbasic))

    def extreme(self, choice: int, direction: int) -> Fraction:
        """Pivot to find a choice's greatest (`direction` 1) or least (-1) feasible probability."""
        while True:
            if choice in self.basic:
                row = self.entries[self.basic.index(choice)]
            else:
                row = [-(each == choice) for each in self.nonbasic] + [0]
            if (column := self.entering([direction * entry for entry in row])) is None:
                return Fraction(row[-1], self.entries[-1][-1])
            self.pivot(self.leaving(column), column)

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

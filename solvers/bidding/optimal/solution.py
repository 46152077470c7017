"""A solved position of the bidding game, in exact fractions or in floats."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from gamesweep.solvers.bidding.exact import ExactValues
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.rules import Position, Rules
from gamesweep.solvers.display import html_table
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.matrix.api import solve_in_floats
from gamesweep.solvers.matrix.exact import Number, exact_ranges, solve_exactly
from gamesweep.solvers.numbers import readable

if TYPE_CHECKING:
    from gamesweep.solvers.bidding.compiled import Tablebase, Values


@dataclass(frozen=True)
class Upcard:
    """The solved matrix game of a position with one prize turned up.

    Attributes
    ----------
    prize : int
        The prize that is turned up.
    value : Fraction or float
        My expected payoff if both players play optimally.
    strategy, rival_strategy : tuple
        One optimal mix for each player, with a probability for each card from the lowest.
    payoffs : tuple of tuple
        My value after each pair of bids. My bids are the rows.
    error_bound : float
        An upper bound on the error of the value and of each payoff.
    has_ranges : bool
        False if the game was solved to a tolerance. Its error could then hide other optimal
        mixes or suggest false ones, so `ranges` raises an error.
    """

    prize: int
    value: Number
    strategy: tuple[Number, ...]
    rival_strategy: tuple[Number, ...]
    payoffs: tuple[tuple[Number, ...], ...]
    error_bound: float
    has_ranges: bool = True

    @property
    def bid_values(self) -> tuple[Number, ...]:
        """The expected payoff of each of my bids against the rival's optimal mix."""
        return tuple(
            sum(payoff * weight for payoff, weight in zip(row, self.rival_strategy, strict=True))
            for row in self.payoffs
        )

    @functools.cached_property
    def ranges(self) -> tuple[tuple[float, float], ...]:
        """Each bid's least and greatest probability over all my optimal strategies."""
        return self._ranges(self.payoffs, self.value, self.strategy, self.rival_strategy)

    @functools.cached_property
    def rival_ranges(self) -> tuple[tuple[float, float], ...]:
        """The least and greatest probability of each rival bid, over its optimal strategies."""
        payoffs = [[-payoff for payoff in column] for column in zip(*self.payoffs, strict=True)]
        return self._ranges(payoffs, -self.value, self.rival_strategy, self.strategy)

    def _ranges(
        self, payoffs: Sequence[Sequence[Number]], value: Number, *mixes: Sequence[Number]
    ) -> tuple[tuple[float, float], ...]:
        if not self.has_ranges:
            raise InputError("ranges need full precision: leave out the tolerance")
        if isinstance(value, Fraction):
            exact = exact_ranges([[Fraction(payoff) for payoff in row] for row in payoffs])
            return tuple((float(least), float(most)) for least, most in exact)
        import numpy as np

        from gamesweep.solvers.matrix.ranges import probability_ranges

        surplus = np.array([[[payoff - value for payoff in row] for row in payoffs]], float)
        mix, reply = (np.array([each], float) for each in mixes)
        least, most = probability_ranges(surplus, mix, reply, self.error_bound)
        return tuple(zip(least[0].tolist(), most[0].tolist(), strict=True))

    def _repr_html_(self) -> str:
        columns = self.strategy, self.bid_values, self.rival_strategy
        return html_table(
            f"The prize {self.prize} turned up: value {readable(self.value)}.",
            ["card, from the lowest", "my mix", "its value", "the rival's mix"],
            ([at, *map(readable, row)] for at, row in enumerate(zip(*columns, strict=True), 1)),
        )


@dataclass(frozen=True)
class Solution:
    """A solved position. Its numbers are fractions if it is exact, and floats otherwise.

    Attributes
    ----------
    rules : Rules
        The rules of the game.
    position : Position
        The position that was solved.
    value : Fraction or float
        My expected payoff: the mean over the prizes that may be turned up.
    upcards : tuple of Upcard
        The matrix game for each distinct prize that may be turned up, from the lowest.
    error_bound : float
        An upper bound on the error of every value and payoff.
    """

    rules: Rules
    position: Position
    value: Number
    upcards: tuple[Upcard, ...]
    error_bound: float

    @property
    def exact(self) -> bool:
        """Whether the numbers are fractions."""
        return isinstance(self.value, Fraction)

    def _repr_html_(self) -> str:
        within = "" if self.exact else f", to within {1.05 * self.error_bound:.1e}"
        caption = f"{self.rules.describe()} Value to me: {readable(self.value)}{within}."
        return mixes_as_html(caption, self.position, self.upcards)


def mixes_as_html(caption: str, position: Position, upcards: Sequence[Upcard]) -> str:
    return html_table(
        f"{caption} Each row is one optimal mix.",
        ["prize", "value", *(f"bid {bid}" for bid in position.mine)],
        ([each.prize, *map(readable, (each.value, *each.strategy))] for each in upcards),
    )


def values_of(game: Game, exact: bool) -> ExactValues | Values:
    if exact:
        return ExactValues(game.rules)
    from gamesweep.solvers.bidding import compiled

    return compiled.solve(game.problem())


def solve_upcard(
    values: ExactValues | Values | Tablebase, position: Position, prize: int
) -> Upcard:
    if isinstance(values, ExactValues):
        payoffs = values.payoffs(position, prize)
        solved = solve_exactly(payoffs)
    else:
        payoffs = (values.payoffs(position, prize) + 0.0).tolist()  # Mirroring can give -0.0.
        solved = solve_in_floats(payoffs)
    return Upcard(
        prize,
        solved.value,
        solved.strategy,
        solved.rival_strategy,
        tuple(map(tuple, payoffs)),
        values.error_bound + solved.error_bound,
        has_ranges=isinstance(values, ExactValues) or values.problem.tolerance is None,
    )


def solve_start(
    game: Game, solve_one: Callable[[Position, int], Upcard], upcard: int | None = None
) -> Solution:
    prizes = game.rules.upcards(game.start.prizes) if upcard is None else (upcard,)
    upcards = {prize: solve_one(game.start, prize) for prize in sorted(set(prizes))}
    return Solution(
        game.rules,
        game.start,
        sum(upcards[prize].value for prize in prizes) / len(prizes),
        tuple(upcards.values()),
        max(each.error_bound for each in upcards.values()),
    )

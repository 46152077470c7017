"""The bidding game in fractions, straight from the rules."""

from dataclasses import replace
from fractions import Fraction

from gamesweep.solvers.bidding.game.rules import Objective, Position, Rules
from gamesweep.solvers.matrix.exact import solve_exactly


class ExactValues:
    """The value of any position under one set of rules, computed on demand and cached."""

    error_bound = 0.0

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._cache: dict[Position, Fraction] = {}

    def value(self, position: Position) -> Fraction:
        if not position.prizes:
            return Fraction(self.rules.payoff(position.lead))
        if self.rules.objective is Objective.POINTS and position.lead:
            return position.lead + self._mean_over_upcards(replace(position, lead=0))
        return self._mean_over_upcards(position)

    def payoffs(self, position: Position, prize: int) -> list[list[Fraction]]:
        """Return the matrix game once this prize is turned up. My bids are the rows."""
        return [
            [self.value(position.after(prize, bid, rival, self.rules)) for rival in position.theirs]
            for bid in position.mine
        ]

    def _mean_over_upcards(self, position: Position) -> Fraction:
        if (mean := self._cache.get(position)) is None:
            upcards = self.rules.upcards(position.prizes)
            values = (solve_exactly(self.payoffs(position, prize)).value for prize in upcards)
            mean = self._cache[position] = Fraction(sum(values)) / len(upcards)
        return mean

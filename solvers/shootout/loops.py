"""The value of a turn that recurs for as long as nobody is hit.

The loop's other turns are eliminated one by one. Only sums and products of chances occur, never a
difference, so the value keeps its precision when the shots are very poor. The numbers may be
fractions, floats, or arrays with a float for each point.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from gamesweep.solvers.shootout.game import Aims, Chance, Outcomes, Shootout, Turn, targets
from gamesweep.solvers.shootout.positions import loop_through

_Row = dict[Hashable, Chance]
"""One turn's equation: the discounted chance of moving to each turn not yet eliminated.

It also has the two keys `_GAINED` and `_LEFT`.
"""
_GAINED = "the value gained before the play reaches one of those turns"
_LEFT = "the chance of reaching none of them, in which a discount counts as leaving"


def options(
    fight: Shootout,
    turn: Turn,
    seat: int,
    aims: Callable[[Turn], Aims],
    values: Callable[[Turn], Any],
) -> dict[int, Chance]:
    """Return a seat's payoff with each target, if it keeps that target whenever the turn recurs.

    `aims` and `values` give the play at a turn, and every seat's payoff from it.
    """
    loop = Loop(
        loop_through(fight.rules, turn),
        lambda then: fight.outcomes_of_aims(then, aims(then)),
        lambda then: values(then)[seat - 1],
        fight.discount,
    )
    return {
        target: loop.value(
            fight.outcomes_of_aims(turn, {**aims(turn), seat: fight.aim((target,))}),
            endless=fight.payoffs(turn)[seat - 1],
        )
        for target in targets(fight.rules, turn.position.alive, seat)
    }


class Loop:
    """Computes expected values over the shootout turns that repeat for as long as nobody is hit.

    `outcomes` gives what follows each of the other turns, and `value_outside` gives the value of a
    turn that is not in the loop. Each turn in the loop adds `reward` to the value.
    """

    def __init__(
        self,
        turns: Sequence[Turn],
        outcomes: Callable[[Turn], Outcomes],
        value_outside: Callable[[Turn], Chance],
        discount: Chance = 1,
        reward: Chance = 0,
    ) -> None:
        self._turns, self._value_outside = set(turns), value_outside
        self._discount, self._reward = discount, reward
        self._eliminated: dict[Turn, _Row] = {}
        for turn in reversed(turns[1:]):
            row = self._row(outcomes(turn))
            row.pop(turn, None)
            moves_on = sum(chance for key, chance in row.items() if key != _GAINED)
            self._eliminated[turn] = {key: number / moves_on for key, number in row.items()}

    def value(self, outcomes: Outcomes, endless: Chance) -> Chance:
        """Return the expected value at a loop's first turn, if it always has these outcomes.

        The value is `endless` if the play never leaves the loop and nothing is discounted.
        """
        row = self._row(outcomes)
        is_endless = row[_LEFT] == 0
        return (row[_GAINED] + is_endless * endless) / (row[_LEFT] + is_endless)

    def values(self, first: Turn, outcomes: Outcomes, endless: Chance) -> dict[Turn, Chance]:
        """Return the expected value at every turn of a loop, given the first turn's outcomes."""
        found: dict[Turn, Chance] = {first: self.value(outcomes, endless)}
        for turn, row in reversed(self._eliminated.items()):
            found[turn] = row[_GAINED] + sum(
                row[then] * found[then] for then in found if then in row
            )
        return found

    def _row(self, outcomes: Outcomes) -> _Row:
        row: _Row = defaultdict(int, {_GAINED: self._reward, _LEFT: 1 - self._discount})
        for chance, then in outcomes:
            weight = self._discount * chance
            if then in self._turns:
                row[then] += weight
            else:
                row[_LEFT] += weight
                row[_GAINED] += weight * self._value_outside(then)
        for turn, known in self._eliminated.items():
            if turn in row:
                weight = row.pop(turn)
                for key, number in known.items():
                    row[key] += weight * number
        return row

"""The payoffs that a policy gives from any turn on, computed from the description in `game.py`."""

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from gamesweep.solvers.shootout.exact import rounded
from gamesweep.solvers.shootout.game import Aims, Chance, Shootout, Turn
from gamesweep.solvers.shootout.loops import Loop
from gamesweep.solvers.shootout.positions import all_turns, loop_through
from gamesweep.solvers.shootout.rules import Rules, ranks
from gamesweep.solvers.shootout.solution import Move, Number, Policy

_SMALLEST_ACCURACY_IN_FLOATS = 1e-100

State = Hashable
"""A `Turn`, or anything else at which a caller wants to stop following the fight."""


class Expectation:
    """The expected value, from any state on, of what the fight pays when it stops.

    `outcomes` gives the states that can follow a turn, with their chances. `final` gives what a
    state pays, as a number or an array, if the fight stops there or stays in its loop for ever.
    Only the states that can be reached are evaluated, and each of them once.
    """

    def __init__(
        self,
        rules: Rules,
        outcomes: Callable[[Turn], list[tuple[Chance, Any]]],
        final: Callable[[Any], Any],
        discount: Chance = 1,
    ) -> None:
        self._rules, self._outcomes, self._final = rules, outcomes, final
        self._discount = discount
        self._known: dict[State, Any] = {}

    def __call__(self, start: State) -> Any:
        pending = [start]  # Recursion would go as deep as there are bullets.
        while pending:
            state = pending[-1]
            if state in self._known:
                pending.pop()
            elif isinstance(state, Turn) and state.shooters:
                pending += self._solve_loop(state)
            else:
                self._known[state] = self._final(state)
        return self._known[start]

    def _solve_loop(self, first: Turn) -> list[State]:
        """Store the values of the turns that repeat from `first` until somebody is hit.

        If some states after them have no value yet, store nothing and return those states.
        """
        turns = loop_through(self._rules, first) or [first]
        outcomes = {turn: self._outcomes(turn) for turn in turns}
        following = (then for steps in outcomes.values() for _, then in steps)
        missing = [then for then in following if then not in self._known and then not in outcomes]
        if not missing:
            loop = Loop(turns, outcomes.__getitem__, self._known.get, self._discount)
            self._known |= loop.values(first, outcomes[first], endless=self._final(first))
        return missing


class PolicyValues:
    """Every seat's payoff from any turn on, when all follow a policy."""

    def __init__(
        self, accuracies: tuple[Fraction, ...], rules: Rules, policy: Policy, is_exact: bool
    ) -> None:
        import numpy as np  # Imported late, so that the command line starts quickly.

        self.rules, self._policy, self._is_exact = rules, policy, is_exact
        has_tiny = any(0 < accuracy < _SMALLEST_ACCURACY_IN_FLOATS for accuracy in accuracies)
        chances = accuracies if self._is_exact or has_tiny else list(map(float, accuracies))
        self.fight = Shootout(chances, ranks(accuracies), rules)
        self.aims = cache(self._aims)
        self.payoffs = Expectation(
            rules,
            self._outcomes,
            lambda turn: np.array(self.fight.payoffs(turn)),
            self.fight.discount,
        )
        """A function from a turn of the shootout to an array of each seat's expected payoff."""

    def moves(self) -> Iterator[tuple[Move, tuple[Number, ...]]]:
        """Yield each move of the policy, with every seat's payoff from that move on."""
        turns = (turn for turn in all_turns(self.rules) for _ in turn.shooters)
        for move, turn in zip(self._policy, turns, strict=True):
            yield move, tuple(map(self.shown, self.payoffs(turn)))

    def shown(self, number: Chance) -> Number:
        """Return a number as a Fraction if the shootout was solved exactly, and else as a float."""
        return Fraction(number) if self._is_exact else rounded(self.fight.number(number))

    def _aims(self, turn: Turn) -> Aims:
        aims = {seat: self._policy._aim_at(turn.position, seat) for seat in turn.shooters}
        return {
            seat: {target: self.fight.number(chance) for target, chance in aim.items()}
            for seat, aim in aims.items()
        }

    def _outcomes(self, turn: Turn) -> list[tuple[Chance, Turn]]:
        return [step for step in self.fight.outcomes_of_aims(turn, self.aims(turn)) if step[0]]

"""Evaluate a strategy in exact fractions, and check that it is an equilibrium.

This shares no code with the compiled solver. A strategy is a list with a chance for each action of
the game. A component, a largest set of states that can all reach each other, is a range of state
numbers.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from gamesweep.solvers.stochastic.graph import Explored
from gamesweep.solvers.stochastic.solution import Play

Strategy = list[Any]
Values = dict[int, list[Any]]
"""Each player's payoff, by state."""

_REPAIR_ROUNDS = 20


class TooManyDigitsError(Exception):
    """Raised when the denominator of an exact payoff has more bits than the solver allows."""


class EndlessCostError(Exception):
    """Raised when a strategy circles for ever at a cost, so that no fraction is its payoff."""


@dataclass
class _Step:
    """What happens from a state until play reaches one of the states in `chances`."""

    chances: dict[int, Any]
    amounts: list[Any]
    """Each player's expected reward on the way, then the expected number of steps."""
    closed: bool = False
    """Whether the game ends in the state, or comes back for ever, with `amounts` each round."""

    def add(self, weight: Any, other: "_Step") -> None:
        for target, chance in other.chances.items():
            self.chances[target] = self.chances.get(target, 0) + weight * chance
        pairs = zip(self.amounts, other.amounts, strict=True)
        self.amounts = [own + weight * added if added else own for own, added in pairs]

    def worth(self, values: Values, player: int) -> Any:
        later = sum(chance * values[target][player] for target, chance in self.chances.items())
        return self.amounts[player] + later


def fraction(number: Any) -> Fraction:
    return Fraction(number.item() if isinstance(number, np.generic) else number)


class ExactGame:
    """A stochastic game whose states have all been listed, evaluated in exact fractions."""

    def __init__(self, explored: Explored, most_bits: float = math.inf) -> None:
        self.graph, self.start, self.most_bits = explored.graph, explored.start, most_bits
        self.numbers = self.graph.split(explored.numbers)
        self.players, self.discounts = self.graph.players, [*map(fraction, self.numbers.discount)]
        self.components = [range(*ends) for ends in itertools.pairwise(self.graph.first_state)]
        self._first_action = self.graph.first_action.tolist()
        self._joints: dict[int, _Step] = {}

    def actions(self, state: int, player: int) -> range:
        return range(*self._first_action[state][player : player + 2])

    def make_exact(self, strategy: Strategy) -> bool:
        """Correct, in place, an equilibrium found in floats until it is one in exact arithmetic.

        Players switch to better replies that rounding had hidden. Return False if they keep
        switching.
        """
        values: Values = {}
        for component in self.components:
            for _ in range(_REPAIR_ROUNDS):
                self.evaluate(component, strategy, values)
                players = range(self.players)
                if not any(self.improve(component, strategy, values, one) for one in players):
                    break
            else:
                return False
        return True

    def play(self, strategy: Strategy, certified: bool = False) -> Play:
        """Return a strategy's expected payoffs, chances of each ending and expected length.

        The regret (the most that a player gains by deviating) is computed too, unless `certified`
        says that it is 0.
        """
        values: Values = {}
        action_values = np.zeros(len(strategy), object)
        for component in self.components:
            self.evaluate(component, strategy, values)
            for state, player in itertools.product(component, range(self.players)):
                for action, step in self._deviations(state, strategy, player):
                    action_values[action] = Fraction(step.worth(values, player))
        table = np.array([values[state] for state in range(len(values))], object)
        regret = Fraction(0) if certified else self._regret(strategy, values)
        return Play(
            np.array(strategy, object), table, action_values, *self._follow(strategy), regret
        )

    def evaluate(self, component: range, strategy: Strategy, values: Values) -> None:
        """Add to `values` the players' expected payoffs under a strategy from a range of states.

        `values` must already hold those of every state that play can move on to.
        """
        values.update({state: [0] * self.players for state in component})
        for discount in set(self.discounts):
            steps = self._eliminate(component, strategy, discount)
            players = [one for one, own in enumerate(self.discounts) if own == discount]
            order = sorted(steps, key=lambda state: (not steps[state].closed, -state))
            for state, player in itertools.product(order, players):
                step = steps[state]
                if step.closed and step.amounts[player]:
                    raise EndlessCostError
                value = self.numbers.payoff[state, player] if step.closed else None
                value = fraction(step.worth(values, player) if value is None else value)
                if value.denominator.bit_length() > self.most_bits:
                    raise TooManyDigitsError
                values[state][player] = value

    def improve(self, component: range, strategy: Strategy, values: Values, player: int) -> bool:
        """Change a player's strategy to a best reply in some states, and return whether it changed.

        `values` must hold the expected payoffs under `strategy`, and is updated with it.
        """
        options = {state: dict(self._deviations(state, strategy, player)) for state in component}
        changed = False
        while better := (
            self._better_steps(options, values, player)
            or self._better_loop(options, values, player)
        ):
            for state, best in better.items():
                for action in self.actions(state, player):
                    strategy[action] = Fraction(action == best)
            self.evaluate(component, strategy, values)
            changed = True
        return changed

    def _better_steps(
        self, options: dict[int, dict[int, _Step]], values: Values, player: int
    ) -> dict[int, int]:
        better = {}
        for state, steps in options.items():
            if len(steps) > 1:
                worth = {action: step.worth(values, player) for action, step in steps.items()}
                best = min(worth, key=lambda one: (-worth[one], self.numbers.preference[one]))
                if worth[best] > values[state][player]:
                    better[state] = best
        return better

    def _better_loop(
        self, options: dict[int, dict[int, _Step]], values: Values, player: int
    ) -> dict[int, int]:
        """Return, by state, actions with which a player keeps the game in a loop for ever.

        Only states in which endless play pays the player more than the current strategy are used.
        """
        payoff = self.numbers.payoff
        staying = {
            state: -1
            for state in options
            if self.discounts[player] == 1
            and values[state][player] < fraction(payoff[state, player])
        }
        while True:
            remaining = {
                state: action
                for state in staying
                for action, step in reversed(options[state].items())
                if step.chances.keys() <= staying.keys() and not step.amounts[player]
            }
            if len(remaining) == len(staying):
                return remaining
            staying = remaining

    def _regret(self, strategy: Strategy, values: Values) -> Fraction:
        regret = Fraction(0)
        for player in range(self.players):
            reply, best = list(strategy), Values()
            for component in self.components:
                self.evaluate(component, reply, best)
                self.improve(component, reply, best, player)
            regret = max(regret, *(best[state][player] - values[state][player] for state in best))
        return regret

    def _follow(self, strategy: Strategy) -> tuple[np.ndarray, Any]:
        """Return the chance that play ends in each state, and the expected number of moves."""
        reached = np.full(len(self._first_action), Fraction(0), object)
        reached[self.start] = Fraction(1)
        steps: Any = Fraction(0)
        for component in reversed(self.components):
            if not any(reached[component]):
                continue
            for state, step in self._eliminate(component, strategy, 1).items():
                if not step.closed:
                    steps += reached[state] * step.amounts[-1]
                    for target, chance in step.chances.items():
                        reached[target] += reached[state] * chance
                    reached[state] = Fraction(0)
        return reached, math.inf if any(reached[self.graph.in_loop]) else steps

    def _eliminate(self, component: range, strategy: Strategy, discount: Any) -> dict[int, _Step]:
        """Run Gaussian elimination on the Markov chain that a strategy makes of some states.

        Return for each state its rewards and transition chances. These lead only to higher-numbered
        states of the component, to states outside it, and to states where play ends or circles for
        ever.
        """
        steps: dict[int, _Step] = {}
        for state in component:
            step = self._step(state, strategy, discount)
            for earlier, onward in steps.items():
                if earlier in step.chances and not onward.closed:
                    step.add(step.chances.pop(earlier), onward)
            returning = step.chances.pop(state, 0)
            closed = returning == 1 or not self.actions(state, 0)
            steps[state] = _Step({}, step.amounts if closed else [0] * (self.players + 1), closed)
            if not closed:
                steps[state].add(Fraction(1) / (1 - returning), step)
        return steps

    def _deviations(
        self, state: int, strategy: Strategy, player: int
    ) -> Iterator[tuple[int, _Step]]:
        for action in self.actions(state, player):
            yield action, self._step(state, strategy, self.discounts[player], action)

    def _step(self, state: int, strategy: Strategy, discount: Any, forced: int = -1) -> _Step:
        """Return the expected rewards and the chances of the next states for one move from a state.

        The players follow `strategy`, except that the owner of the action `forced` takes that
        action.
        """
        joints: list[tuple[int, Any]] = [(0, 1)]
        for player in range(self.players):
            own = self.actions(state, player)
            played = (
                [(forced, 1)] if forced in own else [(k, strategy[k]) for k in own if strategy[k]]
            )
            joints = [
                (joint * len(own) + action - own.start, weight * chance)
                for joint, weight in joints
                for action, chance in played
            ]
        step = _Step({}, [0] * (self.players + 1))
        for joint, weight in joints:
            step.add(weight, self._joint(int(self.graph.first_joint[state]) + joint))
        if discount != 1:
            step.chances = {target: discount * chance for target, chance in step.chances.items()}
        return step

    def _joint(self, joint: int) -> _Step:
        if joint not in self._joints:
            outcomes = slice(*self.graph.first_outcome[joint : joint + 2])
            chances = list(map(fraction, self.numbers.chance[outcomes]))
            total = sum(chances)  # Chances that were floats need not sum to exactly 1.
            targets = self.graph.target[outcomes].tolist()
            rewards = self.numbers.reward[joint] if self.graph.has_rewards else [0] * self.players
            self._joints[joint] = _Step(
                {target: chance / total for target, chance in zip(targets, chances, strict=True)},
                [*map(fraction, rewards), 1],
            )
        return self._joints[joint]

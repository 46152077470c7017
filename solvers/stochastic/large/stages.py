"""Solve each state of a loop as a one-shot game, given the states' values, and repeat.

A state keeps its last equilibrium if one with the same actions is still near. This need not
converge, but where it does, it takes some ten rounds.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from gamesweep.solvers.stochastic.compiled import Room
from gamesweep.solvers.stochastic.graph import Graph
from gamesweep.solvers.stochastic.kernel.arrays import AS_ENDLESS, HASTY
from gamesweep.solvers.stochastic.large.loop import Loop


class Stages:
    """A loop's states as one-shot games, which the kernel solves."""

    def __init__(self, loop: Loop, signals: np.ndarray) -> None:
        graph = Graph(
            first_state=np.arange(loop.states + 1),
            first_action=loop.first_action,
            first_joint=loop.first_joint,
            first_outcome=np.zeros(len(loop.home) + 1, np.int64),
            chosen=loop.chosen,
            target=np.empty(0, np.int64),
            in_loop=np.zeros(loop.states, bool),
            has_rewards=True,
        )
        self._loop, self._room = loop, Room(graph, HASTY, signals, follows=False, compares=False)
        self._point = np.zeros((1, graph.number_count))
        self._numbers = graph.split(self._point[0])
        self._numbers.preference[:] = loop.preference

    def solve(self, values: np.ndarray, guess: np.ndarray | None) -> np.ndarray:
        """Return an equilibrium of each state. One that the kernel cannot solve keeps its guess."""
        loop, gains = self._loop, self._loop.gains(values, self._loop.exits)
        # The kernel judges ties by the payoffs' size, so that must exceed the values' rounding.
        self._numbers.reward[:] = gains + 1e-3 * abs(values)[loop.home]
        return self._room.solve_each(self._point, guess, loop.even() if guess is None else guess)

    def iterate(self, guess: np.ndarray | None, damping: float) -> Iterator[tuple[np.ndarray, int]]:
        """Yield each round's strategy, with the number of actions that it added or dropped."""
        loop, strategy = self._loop, guess
        values = loop.evaluate(loop.even() if guess is None else guess)
        for number in itertools.count(1):
            if not abs(values).max() < AS_ENDLESS:
                return
            before, strategy = strategy, self.solve(values, strategy)
            changes = len(strategy) if before is None else ((before > 0) != (strategy > 0)).sum()
            loop.report(f"round {number}, in which {changes:,} actions changed")
            yield strategy, int(changes)
            values += (1 - damping) * (loop.evaluate(strategy) - values)


def deviation(loop: Loop, strategy: np.ndarray, values: np.ndarray, state: int) -> np.ndarray:
    """Return a strategy that may lead to a second equilibrium.

    It differs in the state nearest the start whose one-shot game has another pure equilibrium. If
    none has, `state` takes the joint action with the highest sum, as a trigger strategy would.
    """
    gains, played = loop.gains(values, loop.exits), loop.joint_chances(strategy)
    is_stable, stride = played == 0, np.ones(len(played), np.int64)
    for player in reversed(range(loop.players)):
        place = loop.chosen[:, player] - loop.first_action[loop.home, player]
        line, best = np.arange(len(played)) - place * stride, np.full(len(played), -np.inf)
        np.maximum.at(best, line, gains[:, player])
        is_stable &= gains[:, player] >= best[line]
        stride *= loop.counts[loop.home, player]
    sums = np.where((loop.home == state) & (played < 1), gains.sum(axis=1), -np.inf)
    joint = np.flatnonzero(is_stable)[-1] if is_stable.any() else sums.argmax()
    strategy = np.where(loop.state == loop.home[joint], 0, strategy)
    strategy[loop.chosen[joint]] = 1
    return strategy

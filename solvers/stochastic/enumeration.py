"""List every pure equilibrium of a small stochastic game, working back from its end.

In each component, bounds on the players' values rule out most strategies, and the others are
checked in fractions.
"""

import itertools
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from gamesweep.solvers.errors import TooLargeError
from gamesweep.solvers.stochastic.exact import EndlessCostError, ExactGame, Strategy, Values
from gamesweep.solvers.stochastic.kernel.arrays import ENDLESS_COST
from gamesweep.solvers.stochastic.large.loop import Loop

_MOST_WORK = 2_000_000
"""In units of one bound on one joint action's payoff."""
_WORK_OF_A_STEP, _WORK_OF_AN_EXACT_STATE = 100, 20
_MOST_EQUILIBRIA = 1000
_FEW_STRATEGIES = 8
_MARGIN = 1e-9
"""An action is ruled out if it is worse by this share of the payoffs, which is beyond rounding."""


def pure_equilibria(game: ExactGame, floats: np.ndarray, tolerance: float) -> list[Strategy]:
    """Return the pure strategy profiles from which no player can gain by deviating alone.

    A gain is ignored if it is at most `tolerance` times the player's largest absolute payoff.
    """
    search = _Search(game, floats, tolerance)
    found: list[tuple[Strategy, Values]] = [([Fraction(0)] * game.graph.action_count, {})]
    for component in game.components:
        extended = (longer for later in found for longer in search.extend(component, *later))
        found = list(itertools.islice(extended, _MOST_EQUILIBRIA + 1))
        if len(found) > _MOST_EQUILIBRIA:
            raise _too_many(f"has over {_MOST_EQUILIBRIA:,} pure equilibria from a state, too many")
    return [strategy for strategy, _ in found]


class _Search:
    def __init__(self, game: ExactGame, floats: np.ndarray, tolerance: float) -> None:
        self._game, self._numbers, self._tolerance = game, game.graph.split(floats), tolerance
        self._work = 0
        self._spend(0)

    def extend(
        self, component: range, later_strategy: Strategy, later_values: Values
    ) -> Iterator[tuple[Strategy, Values]]:
        """Yield each pure equilibrium of a component, joined to the given play that follows it."""
        game = self._game
        for actions in self._candidates(component, later_values):
            self._spend(_WORK_OF_AN_EXACT_STATE * len(component) + len(later_values) // 10)
            strategy, values = list(later_strategy), dict(later_values)
            for action in actions:
                strategy[action] = Fraction(1)
            try:
                game.evaluate(component, strategy, values)
            except EndlessCostError:
                continue
            for player in range(game.players):
                best = dict(values)
                if game.improve(component, list(strategy), best, player):
                    gain = max(best[state][player] - values[state][player] for state in component)
                    size = self._tolerance and max(abs(value[player]) for value in best.values())
                    if gain > self._tolerance * size:
                        break
            else:
                yield strategy, values

    def _candidates(self, component: range, later: Values) -> Iterator[tuple[int, ...]]:
        """Yield the strategies that may be equilibria, as their actions, in the actions' order."""
        game, players = self._game, range(self._game.players)
        slots = [own for k in component for one in players if (own := game.actions(k, one))]
        if np.prod([float(len(own)) for own in slots[:100]]) <= _FEW_STRATEGIES >= len(component):
            yield from itertools.product(*slots)
            return
        table = np.zeros((component.start, 2 * game.players))
        for state, values in later.items():
            table[state] = *values, *map(abs, values)
        loop = Loop(game.graph, self._numbers, component.start, component.stop, table)
        found: list[tuple[int, ...]] = []
        waiting = [_Bounds.widest(loop)]
        while waiting and len(found) <= 10 * _MOST_EQUILIBRIA:
            bounds = waiting.pop()
            self._spend(len(later) + bounds.narrow() * (_WORK_OF_A_STEP + loop.spread.nnz // 10))
            if (counts := loop.in_slot(np.add, bounds.allowed * 1)).min() == 0:
                continue
            if counts.max() == 1:
                found.append(tuple((np.flatnonzero(bounds.allowed) + loop.actions.start).tolist()))
            else:
                waiting.extend(bounds.split(counts))
        self._spend(_MOST_WORK * bool(waiting))
        yield from sorted(found)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work + _WORK_OF_AN_EXACT_STATE * len(self._game.graph.in_loop) > _MOST_WORK:
            raise _too_many("has too many pure strategies")


class _Bounds:
    """The least and the most that each player gets, by state, if only some actions are played."""

    def __init__(
        self, loop: Loop, allowed: np.ndarray, least: np.ndarray, most: np.ndarray
    ) -> None:
        self._loop, self.allowed, self._least, self._most = loop, allowed, least, most

    @classmethod
    def widest(cls, loop: Loop) -> "_Bounds":
        """A value is a mean of what leaving pays and what circling pays."""
        with np.errstate(all="ignore"):
            paid = np.nan_to_num(loop.exits / loop.leaving).clip(-ENDLESS_COST, ENDLESS_COST)
        paid, rows = np.vstack([paid, loop.payoff]), np.ones((loop.states, 1))
        return cls(loop, np.ones(len(loop.slot), bool), rows * paid.min(0), rows * paid.max(0))

    def narrow(self) -> int:
        """Tighten the bounds and rule out actions until that stalls. Return the number of steps."""
        loop, steps = self._loop, 0
        while loop.in_slot(np.logical_or, self.allowed).all():
            steps += 1
            if steps % 4 == 1:
                self._solve_decided_states()
            played, width = self.allowed[loop.chosen], (self._most - self._least).sum()
            others_play = played.sum(axis=1, keepdims=True) - played == loop.players - 1
            least, most = np.full((2, len(loop.slot)), [[np.inf], [-np.inf]])
            np.minimum.at(least, loop.chosen[others_play], self._after(self._least)[others_play])
            np.maximum.at(most, loop.chosen[others_play], self._after(self._most)[others_play])
            secured = np.maximum(loop.in_slot(np.maximum, least), self._least.ravel()[loop.slot])
            margin = _MARGIN * (abs(secured) + abs(most) + loop.sizes.max(axis=0)[loop.owner])
            before, self.allowed = self.allowed, self.allowed & (most >= secured - margin)
            self._least.ravel()[loop.slot] = secured
            most = loop.in_slot(np.maximum, np.where(self.allowed, most, -ENDLESS_COST))
            self._most.ravel()[loop.slot] = np.minimum(most, self._most.ravel()[loop.slot])
            shrinks = (self._most - self._least).sum() < 0.98 * width
            if (np.array_equal(before, self.allowed) and not shrinks) or steps > 200:
                break
        return steps

    def split(self, counts: np.ndarray) -> Iterator["_Bounds"]:
        """Try each action of one open choice: one that the decided states lead to, if there is."""
        loop, is_open = self._loop, counts > 1
        weights = (self.allowed & ~is_open)[loop.chosen].all(axis=1) * 1.0
        is_next = np.bincount(loop.target, loop.gather @ weights, loop.states) > 0
        moves_at = np.bincount(loop.state, is_open, loop.states)
        order = np.lexsort((loop.state, moves_at[loop.state], is_next[loop.state], is_open))
        is_chosen = loop.slot == loop.slot[order[-1]]
        for action in np.flatnonzero(is_chosen & self.allowed):
            allowed = self.allowed & ~is_chosen
            allowed[action] = True
            yield _Bounds(loop, allowed, self._least.copy(), self._most.copy())

    def _after(self, values: np.ndarray) -> np.ndarray:
        """Return the payoffs of each joint action, if these values follow."""
        loop = self._loop
        return loop.exits + loop.discount * (loop.spread @ values[loop.target])

    def _solve_decided_states(self) -> None:
        """Evaluate the states with one joint action left, as steps would do too slowly."""
        loop = self._loop
        weights = self.allowed[loop.chosen].all(axis=1) * 1.0
        weights *= (loop.by_state(weights) == 1)[loop.home]
        is_decided = loop.by_state(weights) > 0
        for player in range(loop.players if is_decided.any() else 0):
            chain = loop.chain(weights, player)  # It stops in the states that are open.
            endless = loop.endless(chain, weights)[:, player]
            for bound, tighter in (self._least, np.maximum), (self._most, np.minimum):
                stops = np.where(is_decided, endless, bound[:, player])
                found = loop.totals(chain, weights, loop.exits[:, player], stops)
                bound[:, player] = tighter(bound[:, player], found)


def _too_many(fault: str) -> TooLargeError:
    return TooLargeError(
        f"this game {fault} to list them: make the game smaller, or find one equilibrium with solve"
    )

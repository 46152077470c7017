"""One component of a game, as arrays whose size follows the number of its outcomes.

States, actions and joint actions are counted from 0 within the component. A *slot* is one player's
choice in one state, so the slot of player i in state s is `s * players + i`.

Payoffs are measured as *gains*: what a player gets by one joint action, followed by some values of
the states, minus the value of the present state. They are summed from differences of values, so
that a tiny gain is not lost in the rounding of a large value.
"""

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from gamesweep.solvers.stochastic.graph import Graph, Numbers, repeatable
from gamesweep.solvers.stochastic.kernel.arrays import ENDLESS_COST
from gamesweep.solvers.stochastic.markov import Chain, Entries

Players = int | slice
"""Selects one player's column of an array, or every player's."""
ALL = slice(None)
_HUGE_COST = 100
"""A cost is huge if it is so many times what all the other payoffs could add up to."""


class Loop:
    """The states `first` to `last - 1`, given the table `later` of the values that follow them.

    Long work calls `report` often, which shows a line of progress or raises if it is to stop.
    """

    def __init__(
        self,
        graph: Graph,
        numbers: Numbers,
        first: int,
        last: int,
        later: np.ndarray,
        report: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.states, self.players, self.report = last - first, graph.players, report
        self.actions = slice(graph.first_action[first, 0], graph.first_action[last - 1, -1])
        self.first_action = graph.first_action[first:last] - self.actions.start
        self.counts = np.diff(self.first_action)
        self.slot = np.repeat(np.arange(self.counts.size), self.counts.ravel())
        self.state, self.owner = np.divmod(self.slot, self.players)
        self._slot_starts = self.first_action[:, :-1].ravel()

        joints = slice(graph.first_joint[first], graph.first_joint[last])
        self.first_joint = graph.first_joint[first : last + 1] - joints.start
        self.chosen = graph.chosen[joints] - self.actions.start
        self.home = np.repeat(np.arange(self.states), np.diff(self.first_joint))
        self.reward = numbers.reward[joints] if graph.has_rewards else np.zeros(self.chosen.shape)
        self.payoff, self.discount = numbers.payoff[first:last], numbers.discount
        self.preference = numbers.preference[self.actions]

        starts = graph.first_outcome[joints.start : joints.stop + 1]
        target, chance = (
            graph.target[starts[0] : starts[-1]],
            numbers.chance[starts[0] : starts[-1]],
        )
        inside, starts = target >= first, starts - starts[0]
        inner_starts = np.append(0, np.cumsum(np.add.reduceat(inside, starts[:-1], dtype=int)))
        rows = chance[~inside], target[~inside], starts - inner_starts
        self._outward = sparse.csr_array(rows, shape=(len(self.home), len(later)))
        sources = np.repeat(self.home, np.diff(inner_starts))
        self.source, self.target, places = _pairs(sources, target[inside] - first, self.states)
        rows = chance[inside], places, inner_starts
        self.spread = sparse.csr_array(rows, shape=(len(self.home), len(self.source)))
        """By joint action and pair of a `source` and a `target`: the chance of that move."""
        self.gather = self.spread.T
        self.leaving = 1 - self.discount + self.discount * self._outward.sum(axis=1)[:, None]
        """By joint action and player: the chance of leaving. The discount counts as leaving."""
        self.exits, self.sizes = self.exits_by(later)

    def exits_by(self, later: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return by joint action and player the reward plus the pay for leaving, and its size."""
        paid, sizes = np.hsplit(self._outward @ later, 2)
        return self.reward + self.discount * paid, abs(self.reward) + self.discount * sizes

    def leaking(self, leak: float) -> "Loop":
        """Return the loop with a further chance that play ends, unpaid, after each step in it."""
        leaky = copy.copy(self)
        leaky.discount, leaky.leaving = (1 - leak) * self.discount, leak + (1 - leak) * self.leaving
        return leaky

    def with_mild_penalties(self) -> "Loop | None":
        """Return the loop with its huge costs cut to a size that still deters, if it has any.

        Such costs stand for forbidden actions, and would be the unit of all other payoffs.
        """
        worst = np.full(len(self.slot), np.inf)
        np.minimum.at(worst, self.chosen.ravel(), self.exits.ravel())
        secured = np.maximum.reduceat(worst, self._slot_starts).reshape(-1, self.players)
        span = abs(secured).max(axis=0) + abs(self.exits.max(axis=0))
        floor = -2 * np.where(span > 0, span, 1) / self.leaving.min(axis=0)
        if not (self.exits < _HUGE_COST * floor).any():
            return None
        mild = copy.copy(self)
        mild.exits = np.maximum(self.exits, floor)
        mild.sizes = np.where(self.exits < floor, -floor, self.sizes)
        return mild

    @functools.cached_property
    def choosers(self) -> np.ndarray:
        return np.flatnonzero((self.counts > 1).any(axis=0))

    @functools.cached_property
    def has_turns(self) -> bool:
        """Whether at most one player has a choice in each state."""
        return bool((self.counts > 1).sum(axis=1).max() <= 1)

    def even(self) -> np.ndarray:
        return 1 / self.counts.ravel()[self.slot]

    def in_slot(self, reduce: np.ufunc, numbers: np.ndarray) -> np.ndarray:
        """Return for each action the sum, maximum or minimum of `numbers` over its slot."""
        return reduce.reduceat(numbers, self._slot_starts)[self.slot]

    def normalized(self, weights: np.ndarray) -> np.ndarray:
        return weights / self.in_slot(np.add, weights)

    def first_best(self, numbers: np.ndarray) -> np.ndarray:
        """Return the pure strategy that takes the first action with the highest number."""
        places = np.arange(len(numbers))
        is_top = numbers == self.in_slot(np.maximum, numbers)
        return (places == self.in_slot(np.minimum, np.where(is_top, places, len(places)))) * 1.0

    def joint_chances(self, strategy: np.ndarray) -> np.ndarray:
        return strategy.take(self.chosen.T).prod(axis=0)

    def by_action(self, amounts: np.ndarray, players: Players = ALL) -> np.ndarray:
        """Sum an array by joint action over the joint actions in which each action is taken."""
        return np.bincount(self.chosen[:, players].ravel(), amounts.ravel(), len(self.slot))

    def by_state(self, amounts: np.ndarray) -> np.ndarray:
        return np.add.reduceat(amounts, self.first_joint[:-1])

    def gains(self, values: np.ndarray, exits: Any, players: Players = ALL) -> np.ndarray:
        """Return the gain of each joint action, given the states' values and the `exits`."""
        moves = self.spread @ (values.take(self.target, 0) - values.take(self.source, 0))
        here = values.take(self.home, 0)
        return exits - self.leaving[:, players] * here + self.discount[players] * moves

    def chain(self, weights: np.ndarray, player: int) -> Chain:
        """Return the chain of joint actions taken with these chances, under a player's discount."""
        self.report("")
        moves = Entries(self.source, self.target, self.discount[player] * (self.gather @ weights))
        return Chain(moves, self.by_state(weights * self.leaving[:, player]))

    def totals(self, chain: Chain, weights: np.ndarray, amounts: Any, endless: Any) -> np.ndarray:
        """Return each state's expected sum of `amounts`, plus `endless` where play circles."""
        by_state = self.by_state((weights * amounts.T).T)
        return chain.values(np.where(chain.stops, np.transpose(endless), by_state.T).T)

    def endless(self, chain: Chain, weights: np.ndarray) -> np.ndarray:
        """Return by state and player what circling pays: the payoff, unless a step has a cost."""
        if not chain.stops.any():
            return self.payoff
        payoff = self.payoff.copy()
        joint, player = np.nonzero((self.reward != 0) & (weights > 0)[:, None])
        stop = chain.closed_class[self.home[joint]]
        payoff[stop[stop >= 0], player[stop >= 0]] = -ENDLESS_COST
        return payoff

    def evaluate(self, strategy: np.ndarray, precisely: bool = False) -> np.ndarray:
        """Return by state each player's value. If `precisely`, refine them and add their sizes."""
        weights, players = self.joint_chances(strategy), self.players
        table = np.empty((self.states, 2 * players if precisely else players))
        for discount in set(self.discount.tolist()):
            own: Any = np.flatnonzero(self.discount == discount)
            chain = self.chain(weights, own[0])
            endless = self.endless(chain, weights)[:, own]
            values = self.totals(chain, weights, self.exits[:, own], endless)
            if precisely:
                rest = self.gains(values, self.exits[:, own], own)
                values += self.totals(chain, weights, rest, endless - values)
                sizes = abs(self.totals(chain, weights, self.sizes[:, own], abs(endless)))
                table[:, players + own] = np.inf if chain.loses_play() else sizes
            table[:, own] = values
        return table

    def repeatable(self, allowed: np.ndarray, weights: np.ndarray, player: int) -> np.ndarray:
        """Return which `allowed` actions a player can take again and again, using only those.

        The others take their part of each joint action with the chance `weights`.
        """
        own = self.chosen[:, player]
        leaves = self.by_action((weights > 0) & (self.leaving[:, player] > 0), player) > 0
        moves = self.spread.tocoo()
        taken = weights[moves.row] > 0
        edges = own[moves.row[taken]], self.target[moves.col[taken]]
        return repeatable(self.state, *edges, allowed & ~leaves & (self.owner == player))


def others(played: np.ndarray) -> np.ndarray:
    """Return, for each column of a matrix of chances, the product of all the other columns."""
    products, later = np.ones(played.shape), played[:, -1]
    for column in range(1, played.shape[1]):
        products[:, column] = products[:, column - 1] * played[:, column - 1]
    for column in range(played.shape[1] - 2, -1, -1):
        products[:, column] *= later
        later = later * played[:, column]
    return products


def _pairs(source: np.ndarray, target: np.ndarray, states: int) -> tuple[np.ndarray, ...]:
    """List the different moves, and each state's move to itself. Also return each move's place."""
    keys, own = source * states + target, np.arange(states) * (states + 1)
    if states**2 <= 8 * len(keys):  # Marking is faster than sorting.
        is_listed = np.zeros(states**2, bool)
        is_listed[keys] = is_listed[own] = True
        listed, places = np.flatnonzero(is_listed), (np.cumsum(is_listed) - 1)[keys]
    else:
        listed, places = np.unique(np.concatenate([keys, own]), return_inverse=True)
    return *np.divmod(listed, states), places[: len(keys)]

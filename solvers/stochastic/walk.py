"""Where play goes from the start under a fixed strategy. The discount plays no part in it."""

import functools

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from gamesweep.solvers.stochastic.graph import Graph
from gamesweep.solvers.stochastic.markov import Chain, Entries


class Walk:
    """The Markov chain of the states that play reaches. Results are arrays over all states."""

    def __init__(self, graph: Graph, chance: np.ndarray, strategy: np.ndarray, start: int) -> None:
        self._ended, counts = graph.ended, np.diff(graph.first_outcome)
        taken = np.repeat(strategy[graph.chosen].prod(axis=1), counts) * chance
        rows = taken, graph.target.copy(), graph.first_outcome[graph.first_joint]
        moves = sparse.csr_array(rows, shape=(len(self._ended),) * 2)
        moves.eliminate_zeros()
        moves.sum_duplicates()
        self._reached = np.sort(csgraph.breadth_first_order(moves, start)[0])
        moves = moves[self._reached][:, self._reached].tocoo()
        self._moves = Entries(moves.row, moves.col, moves.data)
        self._start = (self._reached == start).astype(float)

    @functools.cached_property
    def _chain(self) -> Chain:
        return Chain(self._moves, np.zeros(len(self._start)))

    @functools.cached_property
    def _visits(self) -> np.ndarray:
        return self._chain.visits(self._start)

    def endings(self) -> np.ndarray:
        """Return the chance of ending in each state, or of circling in the loop it stands for."""
        return self._by_state(self._visits * self._chain.stops)

    def visits(self) -> np.ndarray:
        circles = (self._chain.closed_class >= 0) & ~self._ended[self._reached]
        return self._by_state(np.where(circles, np.inf, self._visits))

    def long_run(self) -> np.ndarray:
        """Share out each closed class's chance by the visits between returns to one state of it."""
        chain, count = self._chain, len(self._start)
        first = self._moves.where(chain.stops[self._moves.row])
        visits = chain.visits(np.bincount(first.column, first.value, count).astype(float))
        visits[chain.stops] = 1
        inside, shares = chain.closed_class >= 0, np.zeros(count)
        own = chain.closed_class[inside]
        shares[inside] = self._visits[own] * visits[inside] / np.bincount(own, visits[inside])[own]
        return self._by_state(shares)

    def chance_of_reaching(self, is_goal: np.ndarray) -> float:
        is_goal = is_goal[self._reached]
        chain = Chain(self._moves.where(~is_goal[self._moves.row]), is_goal.astype(float))
        return min(float(chain.visits(self._start)[is_goal].sum()), 1.0)

    def _by_state(self, numbers: np.ndarray) -> np.ndarray:
        found = np.zeros(len(self._ended))
        found[self._reached] = numbers
        return found

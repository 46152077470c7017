"""Where play goes from the start under a fixed strategy. The discount plays no part in it."""

import functools

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from gamesweep.solvers.stochastic.graph import Graph
from gamesweep.solvers.stochastic.markov import Chain, Entries, closed_classes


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
        self._class = closed_classes(self._moves, 0 * self._start)
        self._is_closed = self._class >= 0

    def endings(self) -> np.ndarray:
        """Return the chance of ending in each state, or of circling in the loop it stands for."""
        return self._by_state(self._class_chances())

    def visits(self) -> np.ndarray:
        circles = self._is_closed & ~self._ended[self._reached]
        return self._by_state(np.where(circles, np.inf, self._visits))

    def long_run(self) -> np.ndarray:
        """Share out each closed class's chance by the visits between returns to one state of it."""
        chain, count = Chain(self._moves, 0 * self._start), len(self._start)
        first = self._moves.where(chain.stops[self._moves.row])
        visits = chain.visits(np.bincount(first.column, first.value, count).astype(float))
        visits[chain.stops] = 1
        own, visits = self._class[self._is_closed], visits[self._is_closed]
        shares = np.zeros(count)
        shares[self._is_closed] = (
            self._class_chances()[own] * visits / np.bincount(own, visits)[own]
        )
        return self._by_state(shares)

    def chance_of_reaching(self, is_goal: np.ndarray) -> float:
        is_goal = is_goal[self._reached]
        return min(float(self._visits_until(is_goal)[is_goal].sum()), 1.0)

    @functools.cached_property
    def _visits(self) -> np.ndarray:
        return self._visits_until(self._is_closed)

    def _visits_until(self, stops: np.ndarray) -> np.ndarray:
        return Chain(self._moves.where(~stops[self._moves.row]), stops * 1.0).visits(self._start)

    def _class_chances(self) -> np.ndarray:
        closed = self._is_closed
        return np.bincount(self._class[closed], self._visits[closed], len(closed))

    def _by_state(self, numbers: np.ndarray) -> np.ndarray:
        found = np.zeros(len(self._ended))
        found[self._reached] = numbers
        return found

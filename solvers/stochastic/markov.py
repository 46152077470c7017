"""Solve Markov chains of any size: their expected rewards, and their expected visits.

An LU factorisation subtracts, so it loses a digit for each power of ten in the number of steps that
play lasts. Where that is too many, states are eliminated without subtracting, as `kernel/chain.py`
does it, but many at a time.
"""

import contextlib
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse import csgraph, linalg

from gamesweep.solvers.stochastic.kernel.arrays import AS_ENDLESS

Solver = Callable[[np.ndarray, bool], np.ndarray]
"""Solves a linear system, or its transpose, for right-hand sides that are given as columns."""

_MOST_STEPS_FOR_LU = 1e6
_LEAST_STATES_TO_ITERATE = 1500
_LEAST_PIVOT = 1e-250


class Entries(NamedTuple):
    """The entries of a square matrix that may differ from 0. No place is listed twice."""

    row: np.ndarray
    column: np.ndarray
    value: np.ndarray

    def where(self, kept: np.ndarray) -> "Entries":
        return Entries(self.row[kept], self.column[kept], self.value[kept])

    def matrix(self, size: int) -> Any:
        return sparse.csr_array((self.value, (self.row, self.column)), shape=(size, size))


class Chain:
    """A Markov chain that moves between states by `moves`, or leaves them all by `leaving`.

    A *closed class* is a set of states that play never leaves. Its last state stands for it: there
    the chain stops, so that a reward there is paid once, and its visits are the class's chance.
    """

    def __init__(self, moves: Entries, leaving: np.ndarray) -> None:
        count = len(leaving)
        moves = moves.where((moves.value > 0) & (moves.row != moves.column))
        self.closed_class = np.full(count, -1)
        if not leaving.all():
            self.closed_class = closed_classes(moves, leaving)
        self.stops = self.closed_class == np.arange(count)
        if self.stops.any():
            moves, leaving = moves.where(~self.stops[moves.row]), leaving + self.stops
        self._moves, self._leaving = moves, leaving
        self._solve = self._by_factors()

    def values(self, rewards: np.ndarray) -> np.ndarray:
        """Return the expected sum of `rewards` from each state, for each of its columns."""
        # Only elimination keeps the rounding of an endless cost out of the other states.
        solve = self._by_elimination if abs(rewards).max() > AS_ENDLESS else self._solve
        return solve(rewards.reshape(len(rewards), -1), False).reshape(rewards.shape)

    def visits(self, arrivals: np.ndarray) -> np.ndarray:
        """Return the expected visits to each state, given the chances of entering at each."""
        return np.maximum(self._solve(arrivals[:, None], True)[:, 0], 0)

    def loses_play(self) -> bool:
        """Return whether play lasts so long, some 1e250 steps, that floats lose track of it."""
        return not self._leaving.min() > 1e-200 and self.values(self._leaving).min() < 1 - 1e-6

    @functools.cached_property
    def _by_elimination(self) -> Solver:
        return _eliminate(self._moves.matrix(len(self._leaving)), self._leaving)

    def _by_factors(self) -> Solver:
        moves, count = self._moves, len(self._leaving)
        diagonal = self._leaving + np.bincount(moves.row, moves.value, count)
        negated = Entries(moves.row, moves.column, -moves.value)
        # Factors fill up only where most states have several moves.
        fills = count >= _LEAST_STATES_TO_ITERATE and len(moves.value) > 1.5 * count
        solve = (_iterate if fills else factor)(negated, diagonal)
        if self._leaving.min() * _MOST_STEPS_FOR_LU >= 1:
            return solve
        steps = solve(np.ones((count, 1)), False)
        return (
            solve if 0 < steps.min() <= steps.max() <= _MOST_STEPS_FOR_LU else self._by_elimination
        )


def factor(entries: Entries, diagonal: np.ndarray) -> Solver:
    """Factor the sum of `entries` and a diagonal. A singular matrix gives no finite solutions."""
    size = len(diagonal)
    if _is_dense(size, len(entries.value)):
        matrix = np.zeros((size, size), order="F")
        matrix[entries.row, entries.column] = entries.value
        matrix.flat[:: size + 1] += diagonal
        factors, pivots, _ = lapack.dgetrf(matrix, overwrite_a=True)
        # For several columns at once OpenBLAS starts threads, which takes longer than the work.
        return lambda sides, transposed: np.column_stack(
            [lapack.dgetrs(factors, pivots, side, transposed)[0] for side in sides.T]
        )
    matrix = (entries.matrix(size) + sparse.diags_array(diagonal)).tocsc()
    with contextlib.suppress(RuntimeError):
        found = linalg.splu(matrix, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0.01)
        return lambda sides, transposed: found.solve(sides, "T" if transposed else "N")
    return lambda sides, _: np.full(sides.shape, np.nan)


def _is_dense(size: int, entries: int) -> bool:
    return size <= 200 or entries * 20 > size**2


def _iterate(entries: Entries, diagonal: np.ndarray) -> Solver:
    """Solve by BiCGSTAB, which needs no memory for factors. Factor only if that fails."""
    matrix = entries.matrix(len(diagonal)) + sparse.diags_array(diagonal)
    factored: list[Solver] = []

    def converges(own: Any, side: np.ndarray, column: np.ndarray) -> bool:
        for _ in range(8):  # Each pass solves for the last one's residual.
            rest = side - own @ column
            if (scale := abs(rest).max()) <= 2e-15 * abs(column).max() * diagonal.max():
                return True
            column += scale * linalg.bicgstab(own, rest / scale, rtol=1e-6, maxiter=100)[0]
        return False

    def solve(sides: np.ndarray, transposed: bool) -> np.ndarray:
        own, found = matrix.T if transposed else matrix, np.zeros(sides.shape)
        if not factored and all(map(functools.partial(converges, own), sides.T, found.T)):
            return found
        factored[:] = factored or [factor(entries, diagonal)]
        return factored[0](sides, transposed)

    return solve


def closed_classes(moves: Entries, leaving: np.ndarray) -> np.ndarray:
    """Label each state with the last state of its closed class, or with -1 if it is in none."""
    count, label = csgraph.connected_components(moves.matrix(len(leaving)), connection="strong")
    last = np.empty(count, np.int64)
    last[label] = np.arange(len(label))  # Of repeated indices, the last assignment stays.
    last[label[leaving > 0]] = -1
    last[label[moves.row[label[moves.row] != label[moves.column]]]] = -1
    return last[label]


def _eliminate(moves: Any, leaving: np.ndarray) -> Solver:
    """Eliminate states that have no moves between them, until the rest is best solved densely."""
    rounds = []
    while not _is_dense(len(leaving), moves.nnz):
        count, linked = len(leaving), (moves + moves.T).tocoo()
        # States with few neighbours go first, as they add few moves. Ties are scattered.
        rank = np.bincount(linked.row, minlength=count) + np.arange(count) * 0.6180339887 % 1
        stays = np.zeros(count, bool)
        stays[linked.row[rank[linked.row] > rank[linked.col]]] = True
        onward, back = moves[~stays][:, stays], moves[stays][:, ~stays]
        pivots = np.maximum(leaving[~stays] + onward.sum(axis=1), _LEAST_PIVOT)[:, None]
        onward = sparse.diags_array(1 / pivots[:, 0]) @ onward
        leaving = leaving[stays] + back @ (leaving[~stays] / pivots[:, 0])
        joined = (moves[stays][:, stays] + back @ onward).tocoo()
        moves = Entries(joined.row, joined.col, joined.data).where(joined.row != joined.col)
        moves = moves.matrix(len(leaving))
        rounds.append((stays, pivots, onward, back @ sparse.diags_array(1 / pivots[:, 0])))
    visits = _visits_from_each(moves.toarray(), leaving)

    def solve(sides: np.ndarray, transposed: bool) -> np.ndarray:
        own_parts = []
        for stays, pivots, onward, back in rounds:
            own_parts.append(sides[~stays] / pivots)
            sides = sides[stays] + (onward.T if transposed else back) @ sides[~stays]
        found = (visits.T if transposed else visits) @ sides
        for (stays, _, onward, back), own in zip(rounds[::-1], own_parts[::-1], strict=True):
            rest, found = found, np.empty((len(stays), found.shape[1]))
            found[stays], found[~stays] = rest, own + (back.T if transposed else onward) @ rest
        return found

    return solve


def _visits_from_each(moves: np.ndarray, leaving: np.ndarray) -> np.ndarray:
    """Return the expected visits between all pairs of states, solving half the states at a time."""
    if len(leaving) <= 1:
        return np.diag(1 / np.maximum(leaving, _LEAST_PIVOT))
    one, two = slice(len(leaving) // 2), slice(len(leaving) // 2, None)
    first = _visits_from_each(moves[one, one], leaving[one] + moves[one, two].sum(axis=1))
    onward, back = first @ moves[one, two], moves[two, one] @ first
    second = _visits_from_each(
        moves[two, two] + moves[two, one] @ onward, leaving[two] + back @ leaving[one]
    )
    visits = np.empty(moves.shape)
    visits[two, two], visits[one, two], visits[two, one] = second, onward @ second, second @ back
    visits[one, one] = first + onward @ visits[two, one]
    return visits

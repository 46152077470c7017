"""Solve matrix games in floating point, and return only values that have been certified.

A value is *certified* when the two strategies found bound it closely from below and above. The
compiled kernel is tried first. A game that it cannot certify goes to SciPy's HiGHS, whose answer
must pass the same test, and finally to the exact solver.
"""

from fractions import Fraction

import numpy as np

from gamesweep.solvers.matrix.exact import solve_exactly
from gamesweep.solvers.matrix.kernel import Certified, reserve, solve_stack
from gamesweep.solvers.matrix.precision import allowed_gap

Mixes = tuple[np.ndarray, np.ndarray]


def solve_many(payoffs: np.ndarray) -> Certified:
    """Solve zero-sum matrix games, whose finite payoffs are indexed by game, row and column."""
    payoffs = np.require(payoffs, np.float64, ["C", "W"])
    count, rows, columns = payoffs.shape
    solved = Certified(
        np.empty(count), np.empty(count), np.empty((count, rows)), np.empty((count, columns))
    )
    solve_stack(payoffs, solved, reserve(max(rows, columns)))
    for game in np.flatnonzero(~np.isfinite(solved.value)):
        for column, entry in zip(solved, fall_back(payoffs[game]), strict=True):
            column[game] = entry
    return solved


def fall_back(payoffs: np.ndarray) -> tuple[float, float, np.ndarray, np.ndarray]:
    """Solve one matrix game with SciPy's HiGHS, or in fractions if that is not accurate enough.

    Returns the value, the gap between its lower and upper bounds, and both players' strategies.
    """
    largest = float(np.abs(payoffs).max())
    if mixes := _solve_by_highs(payoffs / (largest or 1)):
        lower, upper = float((mixes[0] @ payoffs).min()), float((payoffs @ mixes[1]).max())
        if upper - lower < allowed_gap(largest):
            return lower / 2 + upper / 2, max(upper - lower, 0), *mixes
    exact = solve_exactly([[Fraction(payoff) for payoff in row] for row in payoffs.tolist()])
    strategy, rival_strategy = (
        np.array(exact.strategy, float),
        np.array(exact.rival_strategy, float),
    )
    return float(exact.value), 0.0, strategy, rival_strategy


def _solve_by_highs(payoffs: np.ndarray) -> Mixes | None:
    """Return both players' strategies for payoffs in [-1, 1] from HiGHS, or None if it fails."""
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    strict = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    found = linprog(-np.ones(columns), A_ub=payoffs + 2, b_ub=np.ones(rows), options=strict)
    if not found.success:
        return None
    mine, rivals = np.maximum(-found.ineqlin.marginals, 0), np.maximum(found.x, 0)
    return mine / mine.sum(), rivals / rivals.sum()

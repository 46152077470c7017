"""Find the range of each row's probability over all optimal strategies of a matrix game.

A *surplus* is a payoff minus the game's value. A strategy is optimal if its expected surplus is
non-negative against every column. For most games, linear algebra shows that only one strategy is
optimal. The other games go to SciPy's LP solver in batches, or to exact fractions if their payoffs
differ too much in scale.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.matrix.exact import exact_ranges

_NEGLIGIBLE = 1e-7
"""A weight, relative loss or range below this may be round-off, and is treated as zero."""
_LEAST_EIGENVALUE = 1e-11
_LP_TOLERANCE = 1e-10
_LEAST_ENTRY = 1e-5
"""A matrix game with a smaller nonzero entry, relative to its column, is solved in fractions.

It would be too sensitive for the tolerance of the linear programming solver.
"""
_PROGRAMMES_PER_CALL = 400
"""Linear programmes per SciPy call. Each call has a large overhead, but large calls are slow."""


class Ranges(NamedTuple):
    """Each row's least and greatest probability over a matrix game's optimal strategies.

    Both arrays are indexed by game and row.
    """

    least: np.ndarray
    most: np.ndarray


def probability_ranges(
    payoffs: np.ndarray, strategy: np.ndarray, rival_strategy: np.ndarray, error: float = 0.0
) -> Ranges:
    """Return each row's least and greatest probability over all optimal strategies of each game.

    It takes solved matrix games, indexed by game, row and column, with payoffs accurate to `error`.
    """
    floor = np.einsum("gr,grc->gc", strategy, payoffs).min(axis=1)
    earnings = np.einsum("grc,gc->gr", payoffs, rival_strategy)
    rounding = np.finfo(float).eps * sum(payoffs.shape[1:]) * np.abs(payoffs).max(axis=(1, 2))
    noise = 2 * error + np.abs(earnings.max(axis=1) - floor) + rounding
    surplus = payoffs - floor[:, None, None]
    surplus[np.abs(surplus) <= noise[:, None, None]] = 0
    # An optimal strategy plays only best replies to the rival's strategy, and has zero surplus
    # against every column that the rival plays.
    doubt = np.maximum(_NEGLIGIBLE * np.abs(surplus).max(axis=(1, 2)), 100 * noise)
    usable = (earnings >= (floor - doubt)[:, None]) | (strategy > 0)
    surplus *= usable[:, :, None]
    scale = np.abs(surplus).max(axis=1)
    scale[scale == 0] = np.inf
    surplus /= scale[:, None, :]

    least, most = strategy.copy(), strategy.copy()
    relative_noise = noise[:, None] / scale
    unsure = ~_is_only_optimum(surplus, usable, rival_strategy > _NEGLIGIBLE, relative_noise)
    mixed = ((surplus != 0) & (np.abs(surplus) < _LEAST_ENTRY)).any(axis=(1, 2))
    in_fractions, unsure = unsure & mixed, unsure & ~mixed
    if unsure.any():
        # Any slack widens the ranges, so none is given for noise that HiGHS overlooks anyway.
        slack = np.maximum(relative_noise - _LP_TOLERANCE / 10, 0)
        least[unsure], most[unsure] = _extremes(surplus[unsure], usable[unsure], slack[unsure])
    for game in np.flatnonzero(in_fractions | np.isnan(least + most).any(axis=1)):
        inexact = 2 * error + np.finfo(float).eps * np.abs(payoffs[game]).max()
        fractions = [list(map(Fraction, row)) for row in payoffs[game].tolist()]
        least[game], most[game] = np.array(exact_ranges(fractions, Fraction(inexact)), float).T
    fixed = most - least < _NEGLIGIBLE
    return Ranges(
        np.where(fixed, strategy, np.clip(least, 0, strategy)),
        np.where(fixed, strategy, np.clip(most, strategy, 1)),
    )


def _is_only_optimum(
    surplus: np.ndarray, usable: np.ndarray, played: np.ndarray, relative_noise: np.ndarray
) -> np.ndarray:
    """Return, for each matrix game, whether linear algebra shows its optimal strategy is unique.

    It does if only one mix of the `usable` rows earns exactly the game's value against every column
    that the opponent has `played`.
    """
    equations = np.concatenate([surplus * played[:, None, :], usable[:, :, None]], axis=2)
    gram = equations @ equations.transpose(0, 2, 1) + np.eye(usable.shape[1]) * ~usable[:, None, :]
    doubt = (100 * (relative_noise * played).max(axis=1)) ** 2
    return np.linalg.eigvalsh(gram)[:, 0] > np.maximum(doubt, _LEAST_EIGENVALUE)


def _extremes(surplus: np.ndarray, usable: np.ndarray, slack: np.ndarray) -> Ranges:
    """Find each usable row's least and greatest optimal probability, by linear programming.

    Matrix games that are identical are solved only once.
    """
    flat = np.concatenate([surplus.reshape(len(surplus), -1), usable], axis=1) + 0.0
    _, firsts, copies = np.unique(flat, axis=0, return_index=True, return_inverse=True)
    surplus, usable, slack = surplus[firsts], usable[firsts], slack[firsts]
    extremes = np.zeros((2, *usable.shape))
    programmes = np.argwhere(np.stack([usable, usable]))
    for start in range(0, len(programmes), _PROGRAMMES_PER_CALL):
        is_most, game, row = programmes[start : start + _PROGRAMMES_PER_CALL].T
        costs = np.eye(usable.shape[1])[row] * (1 - 2 * is_most)[:, None]
        mixes = _cheapest_optimal_mixes(costs, surplus[game], usable[game], slack[game])
        extremes[is_most, game, row] = mixes[np.arange(len(row)), row]
    return Ranges(*extremes[:, copies.reshape(-1)] + 0.0)


def _cheapest_optimal_mixes(
    costs: np.ndarray, surplus: np.ndarray, usable: np.ndarray, slack: np.ndarray
) -> np.ndarray:
    """Return, for each matrix game, the optimal strategy that minimises `costs`, or NaN on failure.

    The independent linear programmes go to HiGHS together, as one block-diagonal programme.
    """
    from scipy.optimize import linprog

    count, rows = costs.shape
    for presolve in (True, False):  # Presolve can mistake a set with no interior for an empty one.
        found = linprog(
            costs.ravel(),
            A_ub=_block_diagonal(-surplus.transpose(0, 2, 1)),
            b_ub=slack.ravel(),
            A_eq=_block_diagonal(np.ones((count, 1, rows))),
            b_eq=np.ones(count),
            bounds=np.column_stack([np.zeros(usable.size), usable.ravel()]),
            method="highs-ds",
            options={
                "presolve": presolve,
                "primal_feasibility_tolerance": _LP_TOLERANCE,
                "dual_feasibility_tolerance": _LP_TOLERANCE,
            },
        )
        if found.success:
            return found.x.reshape(count, rows)
    return np.full(costs.shape, np.nan)


def _block_diagonal(blocks: np.ndarray) -> object:
    from scipy.sparse import coo_array

    count, height, width = blocks.shape
    block, row, column = np.nonzero(blocks)
    places = (block * height + row, block * width + column)
    return coo_array((blocks[block, row, column], places), shape=(count * height, count * width))

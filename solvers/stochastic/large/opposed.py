"""Solve a loop in which two players' payoffs are opposed, by Hoffman and Karp's iteration.

Each state is a matrix game, given the values of the states. The first player plays its optimal mix
there, and the second replies best in the whole loop, which gives the next values. With a discount
these converge, but slowly for patient players. Evaluating both players' mixes instead is Newton's
method (Pollatschek and Avi-Itzhak), which is fast if it starts nearby. So that is tried first, for
players who grow ever more patient.
"""

from collections.abc import Iterator

import numpy as np

from gamesweep.solvers.stochastic.kernel.arrays import TIE
from gamesweep.solvers.stochastic.large.loop import Loop
from gamesweep.solvers.stochastic.large.replies import Reply

_ROUNDS_WITHOUT_DISCOUNT = 60
_PATIENCE = 4
_FIRST_LEAK, _LAST_LEAK = 0.1, 1e-12
_MOST_EXACT_CELLS = 400


def rivals(loop: Loop) -> tuple[int, int] | None:
    """Return two players who alone have choices, if their payoffs always have the same sum."""
    pair = [0, 1] if loop.players == 2 else loop.choosers.tolist()
    if len(pair) != 2 or loop.discount[pair[0]] != loop.discount[pair[1]]:
        return None
    sums, leaving = loop.exits[:, pair].sum(axis=1), loop.leaving[:, pair[0]]
    sizes, joint = loop.sizes[:, pair].sum(axis=1), leaving.argmax()
    endless = loop.payoff[0, pair].sum()
    constant = sums[joint] / leaving[joint] if leaving.all() else endless
    slack = TIE * (sizes + leaving * sizes[joint] / (leaving[joint] or 1))
    return (pair[0], pair[1]) if (abs(sums - constant * leaving) <= slack).all() else None


def iterate(loop: Loop, one: int, two: int) -> Iterator[np.ndarray]:
    """Yield the strategies once they have converged, and again if more precision is asked for."""
    strategy, values = _by_growing_patience(loop, one, two)
    yield strategy
    rounds, stalls = 0, 0
    while stalls < 3 and (loop.discount[two] < 1 or rounds < _ROUNDS_WITHOUT_DISCOUNT):
        strategy = _play_stages(loop, values, one, two)[0]
        reply = Reply(loop, strategy, two, loop.exits[:, two])
        reply.improve()
        if rounds and (values - reply.values).max() <= 1e-13 * abs(values).max():
            stalls += 1
            yield strategy
        values, rounds = reply.values, rounds + 1


def _by_growing_patience(loop: Loop, one: int, two: int) -> tuple[np.ndarray, np.ndarray]:
    """Solve the game with a further chance of ending at each step, a leak that shrinks to 0.

    Return the strategy and the values of the last game that Newton's method has solved.
    """
    strategy, values, leak, ratio = loop.even(), np.zeros(loop.states), 1.0, _FIRST_LEAK
    while leak and ratio < 0.95:
        trial = leak * ratio * (leak * ratio > max(loop.leaving[:, two].min() / 2, _LAST_LEAK))
        if found := _by_newton(loop.leaking(trial), values, one, two, 1e-5 * trial + 1e-14):
            (strategy, values), leak, ratio = found, trial, max(ratio**1.5, 0.2)
        else:
            ratio **= 0.5
    return strategy, values


def _by_newton(
    loop: Loop, values: np.ndarray, one: int, two: int, tolerance: float
) -> tuple[np.ndarray, np.ndarray] | None:
    least, waited = np.inf, 0
    while waited < _PATIENCE:
        strategy, change = _play_stages(loop, values, one, two)
        if change <= tolerance * abs(values).max():
            return strategy, values
        least, waited = min(least, change), (waited + 1) * (not change < 0.95 * least)
        values = loop.evaluate(strategy)[:, two]
    return None


def _play_stages(loop: Loop, values: np.ndarray, one: int, two: int) -> tuple[np.ndarray, float]:
    """Solve each state's matrix game, given the second player's values.

    Return the strategy, and the most that a value differs from its matrix game's.
    """
    from gamesweep.solvers import matrix
    from gamesweep.solvers.matrix.certified import solve_many

    payoffs = -loop.gains(values, loop.exits[:, two], two)
    tolerance = 1e-12 * abs(values).max() * loop.leaving[:, two].min()
    strategy, worst = np.ones(len(loop.slot)), 0.0
    shapes = loop.counts[:, one] * (loop.counts.max() + 1) + loop.counts[:, two]
    for shape in np.unique(shapes):
        states = np.flatnonzero(shapes == shape)
        rows, columns = loop.counts[states[0], [one, two]]
        games = payoffs[loop.first_joint[states, None] + np.arange(rows * columns)]
        units = abs(games).max(axis=1) + 1e-300
        games = (games / units[:, None]).reshape(-1, rows, columns)
        value, gap, mine, rival = solve_many(games)
        if rows * columns <= _MOST_EXACT_CELLS:
            for game in np.flatnonzero((gap > 1e-14) & (gap * units > tolerance)):
                exact = matrix.solve(games[game], exact=True)
                mine[game], rival[game] = exact.strategy, exact.rival_strategy
        strategy[loop.first_action[states, one, None] + np.arange(rows)] = mine
        strategy[loop.first_action[states, two, None] + np.arange(columns)] = rival
        worst = max(worst, abs(value * units).max())
    loop.report(f"the values move by {worst:.0e}")
    return loop.normalized(np.where(strategy < 1e-15, 0, strategy)), worst

"""Solve a loop in which two players' payoffs are opposed, by Hoffman and Karp's iteration.

Each state is a matrix game, given the values of the states. The first player plays its optimal mix
there, and the second replies best in the whole loop, which gives the next values. With a discount
these converge, at least as fast as in Shapley's iteration.
"""

from collections.abc import Iterator

import numpy as np

from gamesweep.solvers.stochastic.kernel.arrays import TIE
from gamesweep.solvers.stochastic.large.loop import Loop
from gamesweep.solvers.stochastic.large.replies import Reply

_ROUNDS_WITHOUT_DISCOUNT = 60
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
    values, rounds, stalls = np.zeros(loop.states), 0, 0
    least_leaving = loop.leaving[:, two].min()
    while stalls < 3 and (loop.discount[two] < 1 or rounds < _ROUNDS_WITHOUT_DISCOUNT):
        rounds += 1
        scale = abs(values).max()
        gains = loop.gains(values, loop.exits[:, two], two)
        strategy, worst = _play_stages(loop, -gains, one, two, 1e-12 * scale * least_leaving)
        loop.report(f"round {rounds}, in which a value moves by {worst:.0e}")
        reply = Reply(loop, strategy, two, loop.exits[:, two])
        reply.improve()
        if rounds > 1 and (values - reply.values).max() <= 1e-13 * scale:
            stalls += 1
            yield strategy
        values = reply.values


def _play_stages(
    loop: Loop, payoffs: np.ndarray, one: int, two: int, tolerance: float
) -> tuple[np.ndarray, float]:
    """Solve each state's matrix game. Return the strategy, and the largest absolute value."""
    from gamesweep.solvers import matrix
    from gamesweep.solvers.matrix.certified import solve_many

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
    return loop.normalized(np.where(strategy < 1e-15, 0, strategy)), worst

"""Find how much a bid's cost in the bidding game depends on the rival's choice of optimal mix.

A *mix* is a probability for each bid, and a bid's *cost* is the expected payoff that it loses
compared with the best bid. The tables hold each bid's value against only one optimal mix. The range
over all of them is computed here from the payoffs.
"""

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import block_diag

from gamesweep.solvers.matrix.precision import UNIQUE_WIDTH
from gamesweep.solvers.matrix.ranges import Ranges, probability_ranges

_PROGRAMMES_PER_CALL = 400
_OPTIONS = {"presolve": False, "primal_feasibility_tolerance": 1e-9}


def known_ranges(
    payoffs: np.ndarray, mine: np.ndarray, theirs: np.ndarray, error: float
) -> tuple[Ranges, Ranges] | None:
    """Return the range of each bid's probability, and of its cost, over all optimal strategies.

    The result is None if numerical error would blur the ranges. That happens with a loose
    tolerance, and can happen where payoffs differ a billionfold.
    """
    if error >= UNIQUE_WIDTH * max(1, np.abs(payoffs).max()) / 10:
        return None
    try:
        least, most = probability_ranges(payoffs, mine, theirs, error)
        costs = cost_ranges(payoffs, mine, theirs, error)
    except ArithmeticError:
        return None
    return Ranges(*np.where(most - least >= UNIQUE_WIDTH, [least, most], mine)), costs


def optima(bids: np.ndarray, known: tuple[Ranges, Ranges] | None, at: int, error: float) -> str:
    """Return sentences on whether the game `at` of a stack with `known_ranges` has other optima."""
    if known is None:
        return (
            f"These payoffs are right to within {error:.2g}, which cannot show whether other mixes "
            "are as good. Against another, the costs may differ."
        )
    weights, costs = known
    mine = "one of several" if (weights.least[at] < weights.most[at]).any() else "unique"
    ranges = [
        f"bid {bid} from {round(least, 8):.3g} to {most:.3g}"
        for bid, least, most in zip(bids, costs.least[at], costs.most[at], strict=True)
        if least < most
    ]
    theirs = "are the same against every optimal mix of the rival's"
    if ranges:
        theirs = f"depend on which of his optimal mixes the rival plays: {'; '.join(ranges)}"
    other = " The command gamesweep bidding may show other mixes, which are as good."
    is_unique = mine == "unique" and not ranges
    return f"My optimal mix is {mine}. The costs {theirs}.{'' if is_unique else other}"


def cost_ranges(payoffs: np.ndarray, mine: np.ndarray, theirs: np.ndarray, error: float) -> Ranges:
    """Return the least and most expected payoff that each bid loses against an optimal rival.

    The arrays hold a stack of solved matrix games, whose payoffs are accurate to `error`. The two
    ends are equal where it does not matter which optimal strategy the rival plays.
    """
    values = np.einsum("grc,gc->gr", payoffs, theirs)
    costs = values.max(axis=1, keepdims=True) - values
    weights = probability_ranges(-payoffs.transpose(0, 2, 1), theirs, mine, error)
    several = (weights.most - weights.least >= UNIQUE_WIDTH).any(axis=1, keepdims=True)
    scale = np.abs(payoffs).max(axis=(1, 2)).clip(1)[:, None]
    # The loss of each of my bids against each of the rival's, relative to the game's value. Its
    # mean is non-negative under any optimal mix of the rival's.
    losses = (values.max(axis=1)[:, None, None] - payoffs) / scale[:, :, None]
    extremes = np.stack([costs, costs])
    # A bid in my optimal mix costs nothing against any optimal mix of the rival's.
    doubtful = several & (mine < UNIQUE_WIDTH)
    programmes = np.argwhere(np.stack([doubtful, doubtful]))
    for start in range(0, len(programmes), _PROGRAMMES_PER_CALL):
        is_most, game, bid = programmes[start : start + _PROGRAMMES_PER_CALL].T
        aims = losses[game, bid] * (1 - 2 * is_most)[:, None]
        mixes = _cheapest_mixes(aims, losses[game], weights.least[game], weights.most[game])
        extremes[is_most, game, bid] = (losses[game, bid] * mixes * scale[game]).sum(axis=1)
    varies = extremes[1] - extremes[0] >= UNIQUE_WIDTH * scale
    return Ranges(*np.where(varies, extremes.clip(0), costs))


def _cheapest_mixes(
    aims: np.ndarray, losses: np.ndarray, least: np.ndarray, most: np.ndarray
) -> np.ndarray:
    """For each row of `aims`, return the rival's optimal mix that minimises `aim @ mix`."""
    count, bids = aims.shape  # The programmes are solved as the blocks of a larger one.
    found = linprog(
        aims.ravel(),
        A_ub=block_diag(list(-losses)),
        b_ub=np.zeros(count * losses.shape[1]),
        A_eq=block_diag([np.ones((1, bids))] * count),
        b_eq=np.ones(count),
        bounds=np.column_stack([least.ravel(), most.ravel()]),
        options=_OPTIONS,
    )
    if not found.success:
        raise ArithmeticError(f"HiGHS found no range of costs: {found.message}")
    return found.x.reshape(count, bids)

"""Divide a bidding game's error tolerance among its rounds and the sources of error.

The value of a matrix game changes by no more than its payoffs do, and neither does a mean of such
values. So the errors of the rounds at most add up. Every round may add the matrix solver's default
gap between the bounds on a value. The rest of a tolerance goes mostly to the costly rounds, in
which a little over half of the cards are left.
"""

import math
import sys
from typing import NamedTuple

from gamesweep.solvers.bidding.game.problem import Problem
from gamesweep.solvers.bidding.game.rules import Objective
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.matrix.precision import allowed_gap

_SINGLE_UNIT = 2.0**-24
_SINGLE_ROUNDINGS = 4
"""Float32 roundings per round: reading the next round's value, a payoff, a mean, and a spare."""
_DOUBLE_BYTES = 7
"""The bytes that hold a double near the largest payoff without loss."""


class Budget(NamedTuple):
    """The errors that solving one round of a bidding game may add to its values."""

    in_singles: bool
    proof: float
    """The error allowed in one matrix game's value, if that exceeds the solver's default."""
    rounding: float
    stored_bytes: int
    """The bytes of a stored value, whose error is at most `stored_unit / 256**stored_bytes`."""


def budget(problem: Problem, left: int) -> Budget:
    doubles = rounding(problem)
    if problem.tolerance is None:
        return Budget(False, 0.0, doubles, _DOUBLE_BYTES)
    weight = math.comb(problem.cards, left - 2) / 2**problem.cards if left > 1 else 0
    share = (problem.tolerance - least_tolerance(problem)) * weight
    unit = _SINGLE_UNIT * largest_payoff(problem)
    # With a smaller share, too many games would be solved again in doubles. Sums of prizes must
    # also be exact in singles, since they bound the final margin.
    in_singles = share > 16 * unit + 200 * _SINGLE_UNIT and _stakes(problem) * _SINGLE_UNIT < 1
    singles = _SINGLE_ROUNDINGS * unit * in_singles
    width = _bytes_for(problem, doubles + share / 3)
    proof = share - singles - stored_unit(problem) / 256**width
    return Budget(in_singles, proof, doubles + singles, width)


def stored_unit(problem: Problem) -> int:
    return 1 << (largest_payoff(problem) - 1).bit_length()


def _bytes_for(problem: Problem, error: float) -> int:
    return max(math.ceil(math.log(stored_unit(problem) / error, 256)), 1)


def check_tolerance(problem: Problem) -> None:
    if problem.tolerance is not None and problem.tolerance < (least := least_tolerance(problem)):
        raise InputError(
            f"{problem.tolerance:g} is below the least error bound of this game: give "
            f"{1.1 * least:.2g} or more, or leave it out for full precision"
        )


def least_tolerance(problem: Problem) -> float:
    """Return the smallest tolerance that a bidding game accepts, which is its default error bound.

    It allows the matrix solver's default error once for each round, and twice more for the opening.
    """
    with_lead = largest_payoff(problem, max(map(abs, problem.leads)))
    return problem.cards * allowed_gap(largest_payoff(problem)) + 2 * allowed_gap(with_lead)


def rounding(problem: Problem, lead: int = 0) -> float:
    """Return the most error that rounding in doubles can add to a value in one round of bidding.

    In units of half an epsilon of the largest payoff, with n cards: a payoff costs 1, a mix that
    does not quite sum to 1 costs n + 2, its product with the payoffs n, the midpoint 2, and the
    mean over the prizes n + 1.
    """
    return (2 * problem.cards + 4) * sys.float_info.epsilon * largest_payoff(problem, lead)


def largest_payoff(problem: Problem, lead: int = 0) -> int:
    return 1 if problem.rules.objective is Objective.WIN else 1 + _stakes(problem) + abs(lead)


def _stakes(problem: Problem) -> int:
    return sum(map(abs, (*problem.decks[0], problem.pot)))

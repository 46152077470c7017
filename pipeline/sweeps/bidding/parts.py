"""Decide which prize orders share a file when all the orders of a deck are swept.

Released folders were split by this rule, so it must never change or depend on the estimates.
"""

import math

from gamesweep.solvers.bidding.game.problem import Problem
from gamesweep.solvers.bidding.game.rules import Objective

_MOST_FREE_PRIZES = {Objective.POINTS: 8, Objective.WIN: 7}
_MOST_ROWS_IN_A_PART = 4_000_000


def free_prizes(game: Problem) -> int:
    """Return how many of the first prizes are permuted among the prize orders that share a file."""
    rows = len(game.leads) * (1 + sum(_nominal_rows(game, r) for r in range(game.depth + 1)))
    free = min(game.cards, _MOST_FREE_PRIZES[game.rules.objective])
    while free > 1 and math.factorial(free) * rows > _MOST_ROWS_IN_A_PART:
        free -= 1
    return free


def _nominal_rows(game: Problem, played: int) -> int:
    deck, hand = game.decks[0], game.cards - played
    span = max(played * sum(map(abs, deck)) / len(deck) / (math.gcd(*deck) or 1), 1)
    scores = min(3.2 ** (played - 1), 1.4 * span) if played > 1 else 1
    return math.comb(game.cards, played) ** 2 * round(100 * scores) // 100 * hand * (hand + 1)

"""The bidding game (Goofspiel): two players bid cards in secret for a row of prizes."""

from solvers.bidding.api import exploitability, optimal_policy, solve
from solvers.bidding.policy import OptimalPolicy
from solvers.bidding.rules import Position
from solvers.bidding.solution import Solution, Upcard

__all__ = [
    "OptimalPolicy",
    "Position",
    "Solution",
    "Upcard",
    "exploitability",
    "optimal_policy",
    "solve",
]

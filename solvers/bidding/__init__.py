"""The bidding game (Goofspiel): two players bid cards in secret for a row of prizes."""

# game/         the rules, and reading a game from input
# exact.py      the solver in fractions, which reads like the rules
# compiled/     the fast solver in floats
# estimates/    time, memory and disk, and the limits on them
# batches/      many positions, or many games in progress, as arrays
# optimal/      `solve` and `optimal_policy`
# strategies/   matches, best replies and exploitability
# openspiel.py  our strategies as OpenSpiel's policies, bots and agents

from gamesweep.solvers.bidding.batches.positions import Answers, Positions
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.bidding.optimal.api import optimal_policy, solve
from gamesweep.solvers.bidding.optimal.policy import OptimalPolicy
from gamesweep.solvers.bidding.optimal.solution import Solution, Upcard
from gamesweep.solvers.bidding.strategies.matches import Match, match
from gamesweep.solvers.bidding.strategies.measures import (
    SampledCost,
    best_reply,
    exploitability,
    sampled_cost,
)
from gamesweep.solvers.bidding.strategies.reply import BestReply, Weakness

__all__ = [
    "Answers",
    "BestReply",
    "Match",
    "OptimalPolicy",
    "Position",
    "Positions",
    "SampledCost",
    "Solution",
    "Upcard",
    "Weakness",
    "best_reply",
    "exploitability",
    "match",
    "optimal_policy",
    "sampled_cost",
    "solve",
]

"""Every fitted constant of the bidding game's estimates.

The seconds are those of the Zen 5 machine in docs/performance.md. No result and no file depends on
them.
"""

from gamesweep.solvers.bidding.game.rules import Objective, Ties

# The compiled solver.
SECONDS = {
    "win in doubles": 8e-10,
    "win in singles": 5e-10,
    "points in doubles": 5.4e-10,
    "points in singles": 3e-10,
    "link": 1.7e-06,
    "branch": 5.9e-05,
    "pair of bids": 4.2e-08,
}
"""The seconds for each unit of solver work, as fitted by `python -m benchmarks.bidding_rates`."""

# The best reply to a policy.
SECONDS_PER_REPLY = 1e-8
SECONDS_PER_HISTORY = 5e-5
CELLS_PER_POSITION = 1.5
UNDECIDED = 1.2
"""When playing to win, the share of undecided leads is this times cards left over cards played."""

# The exact solver.
SECONDS_PER_PAIR_OF_BIDS = 5e-6
BYTES_PER_POSITION = 600
EXACT_CARDS_IN_A_MINUTE = {
    (False, Objective.POINTS): 6.0,
    (False, Objective.WIN): 6.0,
    (True, Objective.POINTS): 7.6,
    (True, Objective.WIN): 8.0,
}
"""The cards that the exact solver manages in a minute, by (prizes face up, objective)."""
EXACT_SLOWDOWN_PER_CARD = 1000.0
EXACT_SLOWDOWN_BY_CARRY = 20

# Solved games as rows.
FILE_BYTES = 3_000
HEAD_START_BYTES = 3
LABEL_BYTES = 0.3
PAYOFF_BYTES = {
    Objective.WIN: (0.3, 0.3, 0.4, 0.5, 1.2, 3.2, 4.5, 6),
    Objective.POINTS: (0.5, 1.5, 2.5, 4.5, 5.5, 6, 6.5, 7),
}
"""The compressed bytes of one row of a payoff table, by objective and number of cards in hand."""
OPEN_LEADS = {Ties.DISCARD: 0.2, Ties.CARRY: 0.4}
"""When playing to win, a head start of over this share of all prize points decides the game."""
NOVEL_LEADS = 6
"""When playing for points, payoff tables with more head starts than this compress better."""
SECONDS_PER_FILE = 1e-3
SECONDS_PER_ROW = 2.5e-7
SECONDS_PER_RANGE = 2e-5
SECONDS_PER_LATER_GAME = 4e-5
MEMORY_PER_ROW = 110

"""The checks that `verify` runs on a bidding game whose every position's value is saved.

Sampled values must follow from the next round's, and agree with the exact solver near the end.
"""

import itertools
import random
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Check
from gamesweep.pipeline.sweeps.bidding import rows as written
from gamesweep.pipeline.sweeps.bidding.checks import check_errors, check_labels
from gamesweep.pipeline.sweeps.bidding.tables import KEPT
from gamesweep.solvers.bidding.compiled import Tablebase
from gamesweep.solvers.bidding.exact import ExactValues
from gamesweep.solvers.bidding.game.problem import Problem
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.matrix.certified import solve_many

_GAMES = 20
_MOST_EXACT_CARDS = 3


def check_rows(problem: Problem, rows: pa.Table) -> Iterator[Check]:
    yield (listing := check_labels(KEPT, pa.table(written.game_labels(problem)), rows))
    if not listing.failure:
        value, bound, lead = (rows[name].to_numpy() for name in ("value", "error_bound", "lead"))
        yield check_errors(KEPT, "even games are worth 0", value[lead == 0], bound[lead == 0])


def check_values(tablebase: Tablebase) -> Iterator[Check]:
    problem, exact = tablebase.problem, ExactValues(tablebase.problem.rules)
    steps, errors = [], []
    try:
        for position, stored in _sample(tablebase):
            upcards = problem.rules.upcards(position.prizes)
            solved = solve_many(np.array([tablebase.payoffs(position, each) for each in upcards]))
            steps.append(max(abs(stored - solved.value.mean()) - solved.gap.max(), 0))
            if len(position.mine) <= _MOST_EXACT_CARDS:
                errors.append(stored - float(exact.value(position)))
        bound = tablebase.error_bound
    except KeyError as error:
        yield Check(KEPT.name, "holds every position that is asked for", f"it lacks {error}")
        return
    sample = f"in a sample of {_GAMES} games"
    yield check_errors(
        KEPT, f"values follow from the next round's {sample}", np.array(steps), bound
    )
    yield check_errors(
        KEPT, f"the last rounds agree with the exact solver {sample}", np.array(errors), bound
    )


def _sample(tablebase: Tablebase) -> Iterator[tuple[Position, float]]:
    """Yield random positions with their stored values, favouring games that are still close."""
    problem, chance = tablebase.problem, random.Random(0)
    for _ in range(_GAMES):
        start = chance.choice(problem.decks), chance.choice(problem.leads)
        position = Position(problem.mine, problem.theirs, *start)
        while len(position.mine) > 1:
            prize = chance.choice(problem.rules.upcards(position.prizes))
            payoffs = tablebase.payoffs(position, prize)
            pairs = list(itertools.product(range(len(payoffs)), repeat=2))
            row, column = min(chance.sample(pairs, 3), key=lambda pair: abs(payoffs[pair]))
            bids = position.mine[row], position.theirs[column]
            position = position.after(prize, *bids, problem.rules)
            yield position, float(payoffs[row, column])

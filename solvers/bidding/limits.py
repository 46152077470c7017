"""What one question will take, so that a hopeless one is refused at once."""

from solvers.bidding import cost
from solvers.bidding.cost import Cost
from solvers.bidding.game import Game
from solvers.bidding.reach import count_positions
from solvers.bidding.rules import Objective
from solvers.errors import InputError

MOST_SECONDS = 3600
_SURE_MEMORY = 10**8
_SECONDS_PER_PAIR_OF_BIDS = 6e-6
_BYTES_PER_POSITION = 600
_SECONDS_PER_SQUARED_BIT = 1e-10


def solving(game: Game, exact: bool, depth: int = 0) -> Cost:
    if not exact:
        return cost.estimate(game.problem(depth))
    walk = _walk(game, with_leads=game.rules.objective is Objective.WIN)
    return Cost(walk.core_seconds + _long_arithmetic(game), walk.memory)


def replying(game: Game) -> Cost:
    """Finding the best reply to a policy, which may depend on the lead."""
    return _walk(game, with_leads=True)


def require(needed: Cost, force: bool = False) -> None:
    if force or (needed.core_seconds <= MOST_SECONDS and needed.memory <= _SURE_MEMORY):
        return
    import psutil

    memory = psutil.virtual_memory().total
    if needed.core_seconds > MOST_SECONDS or needed.memory > memory:
        raise InputError(
            f"this would take roughly {needed.core_seconds / 3600:.2g} hours and "
            f"{needed.memory / 1e9:.2g} GB, and the limit is an hour and {memory / 1e9:.2g} GB: "
            "use fewer cards, ask for no exact answer, sweep it with `gamesweep run`, "
            "or force it (--force, or force=True)"
        )


def _walk(game: Game, with_leads: bool) -> Cost:
    """Visiting every position in Python."""
    seconds, total = 0.0, 0
    for played in range(game.cards):
        left = game.cards - played
        positions = count_positions(game.rules, game.start.prizes, played, with_leads)
        seconds += positions * left ** (2 if game.rules.face_up else 3) * _SECONDS_PER_PAIR_OF_BIDS
        total += positions
    return Cost(seconds, total * _BYTES_PER_POSITION)


def _long_arithmetic(game: Game) -> float:
    return 0.0

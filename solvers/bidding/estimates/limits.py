"""Estimate a bidding solve's or best reply's time and memory, and refuse it if it is too large."""

import math
from typing import NamedTuple

from gamesweep.solvers.bidding.estimates import cost, rates
from gamesweep.solvers.bidding.estimates.cost import Cost
from gamesweep.solvers.bidding.estimates.reach import count_positions
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.rules import Objective, Ties
from gamesweep.solvers.limits import refuse_if_too_large

MOST_MEMORY = 16 * 10**9
MOST_MIX_BYTES = 10**9
"""The most bytes of a policy's probabilities that a best reply caches. It asks again for others."""
_QUICK_ROUND = 0.5


def solving(game: Game, exact: bool, whole: bool = False) -> Cost:
    """Estimate the time and memory to solve a bidding game. `whole` keeps all values in memory."""
    if not exact:
        return (cost.estimate_whole if whole else cost.estimate)(game.problem())
    counts = count_positions(game.problem(), with_leads=game.rules.objective is Objective.WIN)
    power = 2 if game.rules.face_up else 3
    pairs = sum(count * (game.cards - played) ** power for played, count in enumerate(counts))
    seconds = pairs * rates.SECONDS_PER_PAIR_OF_BIDS + _fraction_seconds(game)
    return Cost(seconds, sum(counts) * rates.BYTES_PER_POSITION)


def require_solvable(
    game: Game, exact: bool, force: bool = False, whole: bool = False, memory: int = MOST_MEMORY
) -> None:
    if not force:
        hint = "floats (exact=False)" if exact else "fewer cards or a kept game"
        refuse_if_too_large(*solving(game, exact, whole), memory, f"use {hint}")


class Reach(NamedTuple):
    """How many hands a policy reaches and how fast it answers, as a best reply has seen so far."""

    played: int
    hands: float
    """The mean number of hands that the policy can hold with one prize set left."""
    seconds_per_position: float


def require_reply(game: Game, reach: Reach, keep_reply: bool, force: bool) -> None:
    """Raise `TooLargeError` if finishing a best reply would take too much time or memory.

    No error is raised while the next round is quick, since searching it improves the estimate. A
    policy that has reached `n ** p` of the `n` possible hands so far is assumed to keep the same
    exponent `p`.
    """
    cards, rules = game.cards, game.rules
    power = math.log(max(reach.hands, 1)) / math.log(max(math.comb(cards, reach.played), 2))
    seconds, answers, cells, batches = [], 0.0, [], []
    for played, count in list(enumerate(count_positions(game.problem())))[reach.played :]:
        left = cards - played
        share = min(rates.UNDECIDED * left / max(played, 1), 1)
        positions = count * math.comb(cards, played) ** (power - 1)
        positions *= share if rules.objective is Objective.WIN else 1
        asked = positions * (1 if rules.face_up else left)
        answers += 8 * left * asked
        calls = 1 if answers <= MOST_MIX_BYTES else 2
        seconds.append(
            asked * (calls * reach.seconds_per_position + left**2 * rates.SECONDS_PER_REPLY)
        )
        cells.append(positions * rates.CELLS_PER_POSITION)
        batches.append(asked / (1 if rules.face_up else math.comb(cards, left - 1)))
    memory = sum(cells) + 16 * max(cells) + min(answers, MOST_MIX_BYTES)
    memory += keep_reply * sum(cells) * (1 if rules.face_up else cards / 2)
    memory += (64 + 8 * cards) * max(batches)
    if not force and seconds[0] > _QUICK_ROUND:
        hint = "use fewer cards, a quicker policy (batch=True), or sampled_cost"
        refuse_if_too_large(sum(seconds), memory, MOST_MEMORY, hint)


def require_tree_search(game: Game, histories: float, force: bool) -> None:
    """Raise `TooLargeError` if a best reply over `histories` lines of play is too costly."""
    if not force:
        seconds, memory = histories * rates.SECONDS_PER_HISTORY, histories * 9 * game.cards
        hint = (
            "an OpenSpiel policy is asked after every history, so use fewer cards or sampled_cost"
        )
        refuse_if_too_large(seconds, memory, MOST_MEMORY, hint)


def _fraction_seconds(game: Game) -> float:
    """Estimate the time spent on fractions, whose digits multiply with each further card."""
    rules = game.rules
    cards = game.cards - rates.EXACT_CARDS_IN_A_MINUTE[rules.face_up, rules.objective]
    return (
        60
        * rates.EXACT_SLOWDOWN_PER_CARD**cards
        * (rates.EXACT_SLOWDOWN_BY_CARRY if rules.ties is Ties.CARRY else 1)
    )

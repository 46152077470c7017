"""List and count the positions that play can reach in a bidding game."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gamesweep.solvers.bidding.estimates.cost import layer_costs
from gamesweep.solvers.bidding.game.problem import Prizes, Problem
from gamesweep.solvers.bidding.game.rules import Position, Rules, Ties


def next_positions(
    positions: Iterable[Position], rules: Rules, keeping: Sequence[Prizes] = ((),)
) -> list[Position]:
    """Return the distinct positions that one more round can give, sorted.

    Only positions in which my hand still contains one of the hands in `keeping` are included.
    """

    @functools.cache
    def bids(mine: Prizes) -> set[int]:
        return {bid for hand in keeping if {*hand} <= {*mine} for bid in mine if bid not in hand}

    reached = {
        position.after(prize, bid, rival_bid, rules)
        for position in positions
        for prize in set(rules.upcards(position.prizes))
        for bid in bids(position.mine)
        for rival_bid in position.theirs
    }
    return sorted(reached, key=lambda p: (p.mine, p.theirs, p.prizes, p.lead, p.pot))


def count_positions(problem: Problem, with_leads: bool = True) -> list[int]:
    """Estimate the number of reachable positions after each number of rounds."""
    rules, deck = problem.rules, problem.decks[0]
    layers = layer_costs(replace(problem, decks=(deck,)))[:0:-1]
    return [
        math.comb(len(deck), rounds) ** 2
        * round(100 * layer.sets * _count_scores(rules, deck, rounds, with_leads))
        // 100
        for rounds, layer in enumerate(layers)
    ]


def _count_scores(rules: Rules, deck: Prizes, rounds: int, with_leads: bool) -> float:
    """Estimate the leads and pots that one pair of hands can have. Fitted up to seven cards."""
    if rounds < 2:
        return 1
    span = max(rounds * sum(map(abs, deck)) / len(deck) / (math.gcd(*deck) or 1), 1)
    carried = rules.ties is Ties.CARRY
    if with_leads:
        pots = 1.25 ** (rounds - 1) if carried and not rules.face_up else 1
        return pots * min(3.2 ** (rounds - 1), 1.4 * span)
    if carried:
        return rounds if rules.face_up else min(2.2 ** (rounds - 1), span)
    return 1

"""The positions that play can lead to."""

import math
from collections import Counter
from collections.abc import Iterable

from solvers.bidding.layers import Prizes
from solvers.bidding.rules import Position, Rules, Ties


def next_positions(positions: Iterable[Position], rules: Rules) -> list[Position]:
    """Every position that one more round can give, once each and sorted."""
    reached = {
        position.after(prize, bid, rival_bid, rules)
        for position in positions
        for prize in set(rules.upcards(position.prizes))
        for bid in position.mine
        for rival_bid in position.theirs
    }
    return sorted(reached, key=lambda p: (p.mine, p.theirs, p.prizes, p.lead, p.pot))


def count_positions(rules: Rules, deck: Prizes, rounds: int, with_leads: bool = True) -> int:
    """Roughly how many positions so many rounds lead to from one start, without listing them."""
    hands = math.comb(len(deck), rounds) ** 2
    prize_sets = 1 if rules.face_up else _count_subsets(deck, rounds)
    # Fitted to counts up to seven cards. The leads double each round until they fill their span.
    span = 1 + 1.2 * sum(map(abs, deck)) * rounds / len(deck) / (math.gcd(*deck) or 1)
    leads = 1 / (1 / 2.1 ** (rounds - 1) + (rounds > 2) / span) if rounds and with_leads else 1
    pots = 1.25 ** max(rounds - 1, 0) if rules.ties is Ties.CARRY else 1
    return hands * prize_sets * round(100 * leads * pots) // 100


def _count_subsets(deck: Prizes, size: int) -> int:
    counts = [1] + [0] * size
    for copies in Counter(deck).values():
        counts = [sum(counts[max(at - copies, 0) : at + 1]) for at in range(size + 1)]
    return counts[size]

"""Counting and indexing the distinct orders of a deck, which may hold repeated prizes."""

import functools
import itertools
import math
from collections import Counter

from gamesweep.solvers.bidding.game.problem import Prizes
from gamesweep.solvers.bidding.game.rules import without


def all_orders(deck: Prizes) -> list[Prizes]:
    if len(set(deck)) == len(deck):
        return list(itertools.permutations(deck))
    return [
        (first, *rest) for first in dict.fromkeys(deck) for rest in all_orders(without(deck, first))
    ]


def count_orders(deck: Prizes, length: int) -> int:
    """Count the distinct sequences of `length` prizes from the deck."""
    return _count(tuple(sorted(Counter(deck).values())))[length]


def nth_order(deck: Prizes, length: int, index: int) -> Prizes:
    """Return the sequence of `length` prizes that has this index in lexicographic order."""
    if not length:
        return ()
    for first in sorted(set(deck)):
        rest = without(deck, first)
        if index < (count := count_orders(rest, length - 1)):
            return (first, *nth_order(rest, length - 1, index))
        index -= count
    raise IndexError("the deck has fewer orders")


@functools.cache
def _count(copies: tuple[int, ...]) -> list[int]:
    """Count the distinct sequences of prizes that can be drawn from a deck, for each length.

    `copies` says how many times each distinct prize occurs in the deck.
    """
    if not copies:
        return [1]
    counts = [0] * (sum(copies) + 1)
    for length, count in enumerate(_count(copies[:-1])):
        for added in range(copies[-1] + 1):
            counts[length + added] += count * math.comb(length + added, added)
    return counts

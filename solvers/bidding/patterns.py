"""Hand patterns: pairs of hands, with nothing kept but the order of their cards.

Hands {2, 5, 9} and {5, 6, 7} play like {1, 2, 5} and {2, 3, 4}. From the lowest card up, both read
*mine, both, theirs, theirs, mine*. A pattern's code spells that in base 4, lowest card last.

Swapping the players mirrors a pattern, and only the smaller code of a mirrored pair is kept. Two
neighbouring cards that one player holds alone are the same bid, so the pattern above has three
rows and two columns.
"""

import functools
import threading
from typing import NamedTuple

import numpy as np

from solvers.bidding.rules import sign
from solvers.jit import helper, kernel

MINE, THEIRS, BOTH = 1, 2, 3
MAX_DISTINCT_CARDS = 30
"""So that a code and a turn fit into 63 bits."""

OUTCOMES = np.array([-1, -1, 0, 0, 1, 1])
SIDES = np.array([1, -1, 1, -1, 1, -1])
"""The six *turns* that a pair of bids can take: I lose, tie or win the prize, and the next
pattern is kept as it is (1) or mirrored (-1)."""
TURNS = len(OUTCOMES)

_ONES = 0x1555_5555_5555_5555
_TURN_BITS = 3


class Patterns(NamedTuple):
    """The patterns of a layer, and where each pair of bids leads in the layer below."""

    codes: np.ndarray
    """Sorted."""
    rows: np.ndarray
    columns: np.ndarray
    next_pattern: np.ndarray
    """Pattern after pattern, and in each row after row."""
    turn: np.ndarray


_building = threading.Lock()


def patterns_from(mine: tuple[int, ...], theirs: tuple[int, ...]) -> list[Patterns]:
    """The patterns that can arise from two hands, by the number of cards left."""
    with _building:  # The threads of a worker share one copy.
        return _patterns_from(min(_code(mine, theirs), _code(theirs, mine)), len(mine))


def locate(patterns: Patterns, mine: tuple[int, ...], theirs: tuple[int, ...]) -> tuple[int, int]:
    """The index of two hands' pattern, and its side: 1 as it is kept, or -1 for its mirror."""
    code, mirrored = _code(mine, theirs), _code(theirs, mine)
    kept = min(code, mirrored)
    index = int(patterns.codes.searchsorted(kept))
    if index == len(patterns.codes) or patterns.codes[index] != kept:
        raise KeyError(f"the hands {mine} and {theirs} cannot arise")
    return index, 1 if code == kept else -1


def turn_of(bid: int, rival_bid: int, side: int) -> int:
    return 2 * (sign(bid - rival_bid) + 1) + (side < 0)


def hands(code: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Two hands that have this pattern."""
    holders = list(enumerate((code >> shift & BOTH for shift in range(0, code.bit_length(), 2)), 1))
    mine = tuple(card for card, holder in holders if holder & MINE)
    return mine, tuple(card for card, holder in holders if holder & THEIRS)


@functools.lru_cache(1 << 16)
def _code(mine: tuple[int, ...], theirs: tuple[int, ...]) -> int:
    cards = enumerate(sorted({*mine, *theirs}))
    return sum((MINE * (card in mine) + THEIRS * (card in theirs)) << 2 * at for at, card in cards)


@functools.lru_cache(32)
def _patterns_from(code: int, cards: int) -> list[Patterns]:
    codes = np.array([code], np.int64)
    layers = []
    for left in range(cards, -1, -1):
        rows, columns = np.empty((2, len(codes)), np.int64)
        moves = np.empty(len(codes) * left * left, np.int64)
        moves = moves[: _list_moves(codes, rows, columns, moves)]
        below, next_pattern = np.unique(moves >> _TURN_BITS, return_inverse=True)
        turn = (moves & (1 << _TURN_BITS) - 1).astype(np.uint8)
        layers.append(Patterns(codes, rows, columns, next_pattern.astype(np.int32), turn))
        codes = below
    return layers[::-1]


@kernel
def _list_moves(codes: np.ndarray, rows: np.ndarray, columns: np.ndarray, moves: np.ndarray) -> int:
    """Fill in each pattern's shape, and each pair of bids' next code and turn. Counts the pairs."""
    count = 0
    for pattern, code in enumerate(codes):
        start, length = count, 0
        while code >> 2 * length:
            length += 1
        rows[pattern] = 0
        for bid in range(length):
            if _is_new_bid(code, bid, MINE):
                rows[pattern] += 1
                for rival_bid in range(length):
                    if _is_new_bid(code, rival_bid, THEIRS):
                        moves[count] = _move(code, bid, rival_bid)
                        count += 1
        columns[pattern] = (count - start) // max(rows[pattern], 1)
    return count


@helper
def _is_new_bid(code: int, card: int, player: int) -> bool:
    holder = code >> 2 * card & BOTH
    repeats = card > 0 and holder == player and code >> 2 * (card - 1) & BOTH == player
    return holder & player != 0 and not repeats


@helper
def _move(code: int, bid: int, rival_bid: int) -> int:
    code -= (MINE << 2 * bid) + (THEIRS << 2 * rival_bid)
    code = _close_gap(code, max(bid, rival_bid))
    if bid != rival_bid:
        code = _close_gap(code, min(bid, rival_bid))
    mirrored = (code & _ONES) << 1 | code >> 1 & _ONES
    turn = 2 * ((bid > rival_bid) + (bid >= rival_bid)) + (mirrored < code)
    return min(code, mirrored) << _TURN_BITS | turn


@helper
def _close_gap(code: int, card: int) -> int:
    """Drop a card from the pattern if nobody holds it any more."""
    if code >> 2 * card & BOTH:
        return code
    return code >> 2 * (card + 1) << 2 * card | code & (1 << 2 * card) - 1

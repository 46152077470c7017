"""Hand patterns: the two hands of a bidding game, with nothing kept but the order of their cards.

Hands {2, 5, 9} and {5, 6, 7} play like {1, 2, 5} and {2, 3, 4}. From the lowest card up, both read
*mine, both, theirs, theirs, mine*. A pattern's code spells that in base 4, lowest card last.

Swapping the players mirrors a pattern, and only the smaller code of a mirrored pair is kept. Two
neighbouring cards that one player holds alone are the same bid, so the pattern above has three
rows and two columns.

A layer's patterns fall into two *groups*. While each card of the start is still in some hand, no
round can have been tied. Most patterns are of this kind, and far fewer leads can arise in them.
"""

import functools
import itertools
import threading
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.bidding.compiled.tallies import pattern_tallies
from gamesweep.solvers.bidding.game.problem import WHOLE, Band, Problem
from gamesweep.solvers.bidding.game.rules import sign
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.jit import helper, kernel

MINE, THEIRS, BOTH = 1, 2, 3
MAX_DISTINCT_CARDS = 30
"""The most distinct cards for which two encoded hands and a round's result fit into 63 bits."""

UNTIED, MAYBE_TIED = GROUPS = 0, 1

NEXT_GROUPS, OUTCOMES, SIDES = np.array([*itertools.product(GROUPS, (-1, 0, 1), (1, -1))]).T.copy()
"""The *kinds* of move that two bids can make: the next pattern's group; whether I lose, tie or win
the prize; and whether the next pattern is kept as it is (1) or mirrored (-1)."""
KINDS = len(OUTCOMES)

Codes = list[list[np.ndarray]]
"""Sorted integer codes of pairs of hands, by cards left and by group (`UNTIED`, `MAYBE_TIED`)."""

_ONES = 0x1555_5555_5555_5555
KIND_BITS = 3


class Patterns(NamedTuple):
    """Pairs of hands with the same number of cards, and the hands that each pair of bids leaves.

    A *pattern* is a pair of hands up to the order of their cards. A *move* is the result of a pair
    of bids: the next pattern, and who took the prize.
    """

    codes: np.ndarray
    """Each pair of hands encoded as one integer, in ascending order."""
    tallies: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    moves: np.ndarray
    """An index into `next_pattern` and `kind` for each pair of hands, my bid and rival's bid."""
    first_pair: np.ndarray
    """For each pair of hands, the index in `moves` of its first pair of bids."""
    next_pattern: np.ndarray
    """For each distinct result of a pair of bids, the table row of the hands that are left."""
    kind: np.ndarray
    """For each distinct result of two bids, an index into `NEXT_GROUPS`, `OUTCOMES`, `SIDES`."""


_building = threading.Lock()
"""Held while the caches are filled, so that a worker's threads share one copy."""


def codes_from(problem: Problem) -> Codes:
    """Return the integer codes of all pairs of hands that can arise in a bidding game."""
    with _building:
        return _codes_from(_start(problem), problem.cards)


def patterns_of(problem: Problem, left: int, group: int, band: Band = WHOLE) -> Patterns:
    """Return the pairs of hands with `left` cards in one group, and where their bids lead.

    `group` is `UNTIED` or `MAYBE_TIED`. `band` selects a slice of the pairs. Only one task needs
    such a slice, so it is not cached.
    """
    if band != WHOLE:
        return _patterns_of.__wrapped__(_start(problem), problem.cards, left, group, band)
    with _building:
        return _patterns_of(_start(problem), problem.cards, left, group, band)


class Place(NamedTuple):
    """The table (`group`) and row (`pattern`) that hold the values of a pair of hands.

    `side` is 1 if the hands are stored as given, and -1 if they are stored with players swapped.
    """

    group: int
    pattern: int
    side: int


def locate(layer: list[np.ndarray], mine: tuple[int, ...], theirs: tuple[int, ...]) -> Place:
    """Return the table and row that hold the values of two hands, or raise `KeyError`."""
    code, mirrored = _code(mine, theirs), _code(theirs, mine)
    kept = min(code, mirrored)
    for group, codes in enumerate(layer):
        at = int(codes.searchsorted(kept))
        if at < len(codes) and codes[at] == kept:
            return Place(group, at, 1 if code == kept else -1)
    raise KeyError(f"the hands {mine} and {theirs} cannot arise")


def kind_of_move(place: Place, bid: int, rival_bid: int) -> int:
    return place.group * KINDS // 2 + 2 * (sign(bid - rival_bid) + 1) + (place.side < 0)


def hands(code: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Decode an integer into my hand and the rival's, with their cards numbered from 1."""
    holders = list(enumerate((code >> shift & BOTH for shift in range(0, code.bit_length(), 2)), 1))
    mine = tuple(card for card, holder in holders if holder & MINE)
    return mine, tuple(card for card, holder in holders if holder & THEIRS)


@functools.lru_cache(1 << 16)
def _code(mine: tuple[int, ...], theirs: tuple[int, ...]) -> int:
    cards = enumerate(sorted({*mine, *theirs}))
    return sum((MINE * (card in mine) + THEIRS * (card in theirs)) << 2 * at for at, card in cards)


def _start(problem: Problem) -> int:
    mine, theirs = problem.mine, problem.theirs
    if len({*mine, *theirs}) > MAX_DISTINCT_CARDS:
        raise InputError(f"the hands may hold at most {MAX_DISTINCT_CARDS} different cards in all")
    return min(_code(mine, theirs), _code(theirs, mine))


@functools.lru_cache(32)
def _codes_from(start: int, cards: int) -> Codes:
    layers = [np.array([start], np.int64)]
    for left in range(cards, 0, -1):
        codes = layers[-1]
        for player in (MINE, THEIRS):
            spent = np.empty(len(codes) * left, np.int64)
            codes = distinct(spent[: _list_bids(codes, player, spent)])
        layers.append(codes)
    untied = _shortest_untied(start)
    return [[codes[codes >= untied], codes[codes < untied]] for codes in layers[::-1]]


def _shortest_untied(start: int) -> int:
    return 4 ** ((start.bit_length() + 1) // 2) // 4


def distinct(numbers: np.ndarray) -> np.ndarray:
    """Return the sorted distinct numbers, several times faster than `np.unique`."""
    numbers = np.sort(numbers, axis=None)
    return np.concatenate([numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]])


@functools.lru_cache(64)
def _patterns_of(start: int, cards: int, left: int, group: int, band: Band) -> Patterns:
    layers = _codes_from(start, cards)
    codes, (untied, tied) = layers[left][group], layers[left - 1]
    codes = codes[band.of(len(codes))]
    rows, columns = np.empty((2, len(codes)), np.int64)
    pairs = np.empty(len(codes) * left * left, np.int64)
    listed, moves = np.unique(
        pairs[: _list_moves(codes, rows, columns, pairs)], return_inverse=True
    )
    next_codes, kind = np.divmod(listed, 1 << KIND_BITS)
    is_tied = next_codes < _shortest_untied(start)
    next_pattern = np.where(is_tied, tied.searchsorted(next_codes), untied.searchsorted(next_codes))
    kind += is_tied * KINDS // 2
    first_pair = np.cumsum(rows * columns) - rows * columns
    tallies = pattern_tallies(codes, start, cards - left)
    return Patterns(
        codes, tallies, rows, columns, moves.astype(np.uint32), first_pair, next_pattern, kind
    )


@kernel
def _list_bids(codes: np.ndarray, player: int, spent: np.ndarray) -> int:
    """Write into `spent` the encoded hands left by each bid of one player. Return their count."""
    count = 0
    for code in codes:
        for card in range(length_of(code)):
            if _is_new_bid(code, card, player):
                rest = _close_gap(code - (player << 2 * card), card)
                spent[count] = min(rest, _mirror(rest)) if player == THEIRS else rest
                count += 1
    return count


@kernel
def _list_moves(codes: np.ndarray, rows: np.ndarray, columns: np.ndarray, moves: np.ndarray) -> int:
    """Write each encoded hand pair's numbers of distinct bids, and the result of each bid pair.

    Returns the number of results written into `moves`.
    """
    count = 0
    for pattern, code in enumerate(codes):
        start, length = count, length_of(code)
        rows[pattern] = 0
        for bid in range(length):
            if _is_new_bid(code, bid, MINE):
                rows[pattern] += 1
                for rival_bid in range(length):
                    if _is_new_bid(code, rival_bid, THEIRS):
                        moves[count] = move_of(code, bid, rival_bid)
                        count += 1
        columns[pattern] = (count - start) // max(rows[pattern], 1)
    return count


@helper
def length_of(code: int) -> int:
    length = 0
    while code >> 2 * length:
        length += 1
    return length


@helper
def _mirror(code: int) -> int:
    return (code & _ONES) << 1 | code >> 1 & _ONES


@helper
def _is_new_bid(code: int, card: int, player: int) -> bool:
    holder = code >> 2 * card & BOTH
    repeats = card > 0 and holder == player and code >> 2 * (card - 1) & BOTH == player
    return holder & player != 0 and not repeats


@helper
def move_of(code: int, bid: int, rival_bid: int) -> int:
    """Return the encoded hands that are left after two bids, with the result in the low bits.

    The low `KIND_BITS` bits say who won the prize, and whether the code has the players swapped.
    """
    code -= (MINE << 2 * bid) + (THEIRS << 2 * rival_bid)
    code = _close_gap(code, max(bid, rival_bid))
    if bid != rival_bid:
        code = _close_gap(code, min(bid, rival_bid))
    mirrored = _mirror(code)
    kind = 2 * ((bid > rival_bid) + (bid >= rival_bid)) + (mirrored < code)
    return min(code, mirrored) << KIND_BITS | kind


@helper
def _close_gap(code: int, card: int) -> int:
    """Remove a card's digit from an encoded pair of hands if neither player holds it any more."""
    if code >> 2 * card & BOTH:
        return code
    return code >> 2 * (card + 1) << 2 * card | code & (1 << 2 * card) - 1

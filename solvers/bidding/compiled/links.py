"""Links: where a bidding round's payoffs are found among the values of the next round.

A *link* belongs to one set of prizes left, one lead and pot (a column of that set's table of
values), and one prize turned up.

With 3 points of lead and the 5 turned up, a pair of bids leads to a lead of -2, 3 or 8, or to their
negatives if the next pattern is kept mirrored. The link holds those states' columns in the tables
of the set without the 5. It does not depend on the hands, so one link serves every pattern.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.bidding.compiled.patterns import GROUPS, KINDS, NEXT_GROUPS, OUTCOMES, SIDES
from gamesweep.solvers.bidding.compiled.states import States, StateSpace
from gamesweep.solvers.bidding.game.problem import Prizes
from gamesweep.solvers.bidding.game.rules import Negative, Ties, without
from gamesweep.solvers.jit import helper, kernel

LINK = np.dtype(
    [
        ("lead", np.float64),
        ("window", np.uint64),  # the column of the margin's lower bound; the upper is next
        ("tallies", np.uint64),
        ("target", np.uint64),  # the column that this matrix game's value is added to
        ("target_width", np.uint64),
        ("stake", np.float64),  # what the higher bid adds to the next position's value
        ("source", np.uint64, KINDS),  # the next position's column, by the result of the bids
        ("source_width", np.uint64, len(GROUPS)),
    ]
)


class Links(NamedTuple):
    values: np.ndarray
    bounds: np.ndarray
    """For each pot, the `LINK` records that compute the lower and upper bound on the margin.

    It is empty when playing for points.
    """


class Branch(NamedTuple):
    """A set of remaining prizes with one of them turned up, and where its values are stored."""

    links: Links
    sources: Sequence[int]
    """The offsets, in one flat array, of the next round's tables of values."""
    target: int
    """The offset, in the flat output array, of the table of values that is being computed."""


def links_of(space: StateSpace, left: Prizes, prize: int, group: int) -> Links:
    return _links_of(space, tuple(sorted(left)), prize, group)


def join(branches: Sequence[Branch]) -> Links:
    """Concatenate the `LINK` records of several branches (prize sets with a prize turned up).

    The records' column numbers are shifted to become offsets into flat arrays of many tables.
    """
    sources = np.array([branch.sources for branch in branches], np.uint64)[:, NEXT_GROUPS]
    targets = np.array([branch.target for branch in branches], np.uint64)
    joined = []
    for parts in zip(*(branch.links for branch in branches), strict=True):
        # Far quicker than np.concatenate, which compares the fields of each pair of arrays.
        links = np.frombuffer(bytearray().join(part.tobytes() for part in parts), LINK)
        owner = np.arange(len(parts)).repeat([len(part) for part in parts])
        links["source"] += sources[owner]
        links["window"] += targets[owner]
        links["target"] += targets[owner]
        joined.append(links)
    return Links(*joined)


@functools.lru_cache(1 << 10)
def _links_of(space: StateSpace, left: Prizes, prize: int, group: int) -> Links:
    here = space.states(left, group)
    links = np.zeros(here.width, LINK)
    rules = space.rules.ties is Ties.CARRY, space.rules.negative is Negative.LOWEST
    for next_group in GROUPS[group:]:
        below = space.states(without(left, prize), next_group)
        _connect(links, here.lowest, here.pots, below.lowest, below.pots, next_group, prize, *rules)
    if len(here.pots):
        links["tallies"][: len(here.lowest)] = space.tallies(left, group)
    return Links(links[: len(here.lowest)], links[len(here.lowest) :])


@kernel
def _connect(
    links: np.ndarray,
    states: np.ndarray,
    pots: np.ndarray,
    next_states: np.ndarray,
    next_pots: np.ndarray,
    next_group: int,
    prize: int,
    carry: bool,
    lowest_takes_negative: bool,
) -> None:
    """Fill in `links`: for each lead and pot, the next round's column after each result of bids.

    One call covers the next round's table for `next_group`. It takes plain arrays, not named
    tuples, because they make the call cheaper.
    """
    below = States(next_states, next_states, next_pots)
    for column in range(len(links)):
        link, bound = links[column], column - len(states)
        pot = states[column].real if bound < 0 else pots[bound // 2]
        swing = abs(prize + pot) if lowest_takes_negative else prize + pot
        carried = prize + pot if carry else 0.0
        link.target, link.target_width = column, len(links)
        link.source_width[next_group] = len(next_states) + 2 * len(next_pots)
        if bound < 0 and len(pots):
            link.lead = states[column].imag
            link.window = len(states) + 2 * _last_up_to(pots, pot)
        else:
            link.stake = swing
        for kind in range(KINDS):
            if NEXT_GROUPS[kind] == next_group:
                link.source[kind] = _source(below, kind, bound, link.lead, swing, carried)


@helper
def _source(below: States, kind: int, bound: int, lead: float, swing: float, carried: float) -> int:
    pot = carried if OUTCOMES[kind] == 0 else 0.0
    if bound >= 0:
        is_ceiling = (bound % 2 == 1) != (SIDES[kind] < 0)  # A mirror swaps floor and ceiling.
        return len(below.lowest) + 2 * _last_up_to(below.pots, pot) + is_ceiling
    lead = SIDES[kind] * (lead + OUTCOMES[kind] * swing) if len(below.pots) else 0.0
    return _last_up_to(below.lowest, complex(pot, lead))


@helper
def _last_up_to(numbers: np.ndarray, limit: complex) -> int:
    """Binary-search complex numbers for the last one up to `limit`. Return 0 if there is none."""
    low, high = 0, len(numbers)
    while high - low > 1:
        middle = (low + high) // 2
        number = numbers[middle]
        if number.real < limit.real or (number.real == limit.real and number.imag <= limit.imag):
            low = middle
        else:
            high = middle
    return low

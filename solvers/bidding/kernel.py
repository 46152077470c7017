"""The layer kernel: the values of some prize sets, from those of the sets with one prize fewer.

Each hand pattern meets each *link* (see `states.py`) in one matrix game. The games of a pattern
have one shape, so they are solved eight at a time, a link to a lane.
"""

from typing import NamedTuple

import numpy as np

from solvers.bidding.patterns import OUTCOMES, SIDES, TURNS, Patterns
from solvers.bidding.states import Links
from solvers.jit import helper, kernel
from solvers.lanes import LANES, Grid, allocate, gather, grid
from solvers.matrix.kernel import Games, games_in, maximin, minimax, reserve, solve_lanes

_WIDTH, _STAKE = TURNS, TURNS + 1


class Scratch(NamedTuple):
    games: np.ndarray
    lanes: np.ndarray
    """The eight links at hand: their sources by turn, then their width and their stake."""
    floors: np.ndarray
    ceilings: np.ndarray
    open_links: np.ndarray


class _Pattern(NamedTuple):
    number: int
    rows: int
    columns: int
    next_pattern: np.ndarray
    turn: np.ndarray


def scratch_for(cards: int, links: Links) -> Scratch:
    floors, ceilings = np.empty((2, len(links.floors) + LANES))
    open_links = np.arange(len(links.values))
    return Scratch(reserve(cards), allocate(1, TURNS + 2), floors, ceilings, open_links)


@kernel
def add_up_values(
    patterns: Patterns, links: Links, below: np.ndarray, totals: np.ndarray, scratch: Scratch
) -> float:
    """Add each link's value to its target, or NaN if it is unproved. Gives the worst gap.

    A floor is lowered and a ceiling raised instead, so they must start at inf and -inf.
    """
    games = games_in(scratch.games)
    worst_gap, move = 0.0, 0
    for number in range(len(patterns.codes)):
        rows, columns = patterns.rows[number], patterns.columns[number]
        pattern = _Pattern(
            number, rows, columns, patterns.next_pattern[move:], patterns.turn[move:]
        )
        move += rows * columns
        count = len(links.values)
        if len(links.floors):
            _find_windows(games, pattern, links, below, totals, scratch)
            count = _settle_outside_windows(pattern, links.values, totals, scratch)
        for start in range(0, count, LANES):
            for lane in range(LANES):
                link = links.values[scratch.open_links[min(start + lane, count - 1)]]
                _take_up(link, scratch.lanes, lane)
            _fill(games.payoffs, pattern, scratch.lanes, below)
            value, gap = solve_lanes(games, rows, columns)
            for lane in range(min(LANES, count - start)):
                link = links.values[scratch.open_links[start + lane]]
                totals[_target(link, pattern)] += value[lane]
                worst_gap = max(worst_gap, gap[lane])
    return worst_gap


@helper
def _find_windows(
    games: Games,
    pattern: _Pattern,
    links: Links,
    below: np.ndarray,
    totals: np.ndarray,
    scratch: Scratch,
) -> None:
    """Play for the margin without mixing, to see what each player can make sure of."""
    count = len(links.floors)
    for start in range(0, count, LANES):
        _fill_from(games.payoffs, pattern, links.floors[start:], scratch.lanes, below)
        floor = maximin(games.payoffs, pattern.rows, pattern.columns)[0]
        _fill_from(games.payoffs, pattern, links.ceilings[start:], scratch.lanes, below)
        ceiling = minimax(games.payoffs, pattern.rows, pattern.columns)[0]
        for lane in range(LANES):
            scratch.floors[start + lane], scratch.ceilings[start + lane] = (
                floor[lane],
                ceiling[lane],
            )
    for window in range(count):
        at = _target(links.floors[window], pattern)
        totals[at] = min(totals[at], scratch.floors[window])
        totals[at + 1] = max(totals[at + 1], scratch.ceilings[window])


@helper
def _settle_outside_windows(
    pattern: _Pattern, links: np.ndarray, totals: np.ndarray, scratch: Scratch
) -> int:
    """Count the sure wins and losses, and list the links that are left. Gives their number."""
    count = 0
    for index in range(len(links)):
        link = links[index]
        won = link.lead + scratch.floors[link.window] > 0
        lost = link.lead + scratch.ceilings[link.window] < 0
        totals[_target(link, pattern)] += np.int64(won) - np.int64(lost)
        scratch.open_links[count] = index
        count += not (won | lost)
    return count


@helper
def _target(link: np.record, pattern: _Pattern) -> int:
    return np.uint64(link.target + pattern.number * link.target_width)  # type: ignore[return-value]


@helper
def _take_up(link: np.record, lanes: np.ndarray, lane: int) -> None:
    for turn in range(TURNS):
        lanes[0, turn, lane] = link.source[turn]
    lanes[0, _WIDTH, lane] = link.source_width
    lanes[0, _STAKE, lane] = link.stake


@helper
def _fill_from(
    payoffs: Grid, pattern: _Pattern, links: np.ndarray, lanes: np.ndarray, below: np.ndarray
) -> None:
    for lane in range(LANES):
        _take_up(links[min(lane, len(links) - 1)], lanes, lane)
    _fill(payoffs, pattern, lanes, below)


@helper
def _fill(payoffs: Grid, pattern: _Pattern, lanes: np.ndarray, below: np.ndarray) -> None:
    """The payoff of each pair of bids: the next position's value, and the stake won or lost."""
    links = grid(lanes)[0]
    move = 0
    for i in range(pattern.rows):
        for j in range(pattern.columns):
            turn = pattern.turn[move]
            value = gather(below, links[turn] + links[_WIDTH] * pattern.next_pattern[move])
            payoffs[i][j] = SIDES[turn] * value + OUTCOMES[turn] * links[_STAKE]
            move += 1

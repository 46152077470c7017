"""Compute the bidding game's values for some sets of prizes, from those with one prize fewer.

Each hand pattern (two hands, up to the order of their cards) and each *link* (a lead, a pot and a
prize turned up: see `links.py`) make one matrix game. For a *batch* of links, the payoff of every
pair of bids is tabulated first, so that one vector load reads it for neighbouring links. Games then
wait in a *queue* for their shape, one game in each SIMD lane, and are solved when all lanes are
full. A game whose value is not proved closely enough is a *reject*, and goes to `solve_many`.
"""

from typing import NamedTuple

import numpy as np

from gamesweep.solvers.bidding.compiled.links import Links
from gamesweep.solvers.bidding.compiled.patterns import NEXT_GROUPS, OUTCOMES, SIDES, Patterns
from gamesweep.solvers.jit import helper, kernel
from gamesweep.solvers.lanes import (
    Grid,
    allocate,
    grid,
    keep_loops_rolled,
    lane_numbers,
    larger,
    load,
    prefetch,
    where,
)
from gamesweep.solvers.matrix.certified import solve_many
from gamesweep.solvers.matrix.kernel import (
    DOUBLES,
    SINGLES,
    Arithmetic,
    LaneGames,
    estimate_values,
    games_in,
    maximin,
    minimax,
    reserve,
)

_BATCH_BYTES = 4_000_000
"""The bytes of payoffs to tabulate at once: enough to hide a call's cost, yet within CPU cache."""
_FEWEST_LINKS = 32
_MOST_LINKS = 4096
_MARGIN = 16
"""Padding at both ends of the payoff array, since vector loads read past the entries in use."""


class _Batch(NamedTuple):
    links: np.ndarray
    pays: np.ndarray
    """Payoffs, by move (the result of a pair of bids) and link (a lead, pot and prize shown)."""
    per_state: int
    """When playing to win, how many prizes can be turned up at each lead and pot. Otherwise 0."""
    open_links: np.ndarray


class _Queues(NamedTuple):
    """Matrix games that wait to be solved, in one queue for each number of rows and columns."""

    lengths: np.ndarray
    payoffs: np.ndarray
    targets: np.ndarray


class _Rejects(NamedTuple):
    """Matrix games left for the slower solver, padded by repeating their last row and column."""

    length: np.ndarray
    payoffs: np.ndarray
    targets: np.ndarray


class _Work(NamedTuple):
    totals: np.ndarray
    queues: _Queues
    rejects: _Rejects
    worst_errors: np.ndarray
    """For each SIMD lane, the largest error bound of a matrix game's value that was accepted."""
    allowed: float
    arithmetic: Arithmetic


class _Pattern(NamedTuple):
    number: np.uint64
    rows: int
    columns: int
    tallies: np.uint64
    moves: np.ndarray
    """The move index of each pair of bids from these hands, then those of all later hand pairs."""


def add_up_values(
    patterns: Patterns,
    links: Links,
    upcards: int,
    below: np.ndarray,
    totals: np.ndarray,
    allowed: float,
) -> float:
    """Solve the matrix game of each hand pattern and link, and add its value to a cell of `totals`.

    A link is a lead, a pot and a prize turned up. Payoffs come from `below`, the next round's
    values, and have its precision. Cells that bound the final margin take a minimum or maximum
    instead, so must start at inf and -inf. When playing to win, undecided positions that cannot
    arise get NaN. Returns the largest error of a value: at most `allowed` or the default gap.
    """
    size, moves = max(patterns.rows.max(), patterns.columns.max()), len(patterns.kind)
    per_state = upcards if len(links.bounds) else 0
    width = _batch_width(moves * below.itemsize, max(map(len, links)), 2 * per_state or 16)
    open_links = np.arange(width)
    pays = np.zeros(moves * width + 2 * _MARGIN, below.dtype)[_MARGIN:]
    memory, work = reserve(size, below.dtype), _work(size, width, below.dtype, totals, allowed)
    for start in range(0, len(links.bounds), width):
        bounds = links.bounds[start : start + width]
        _tabulate(patterns, bounds, below, pays)
        _find_windows(patterns, _Batch(bounds, pays, per_state, open_links), totals, memory)
    worst = 0.0
    for start in range(0, len(links.values), width):
        values = links.values[start : start + width]
        _tabulate(patterns, values, below, pays)
        batch, done = _Batch(values, pays, per_state, open_links), 0
        while done < len(patterns.codes):
            done = _solve_batch(patterns, done, batch, work, memory)
            worst = max(worst, _solve_rejects(work))
    return max(worst, float(work.worst_errors.max()))


def _batch_width(link_bytes: int, links: int, step: int) -> int:
    """Return how many matrix games per pair of hands to tabulate at once, a multiple of `step`."""
    width = min(max(_BATCH_BYTES // link_bytes, _FEWEST_LINKS), _MOST_LINKS, links)
    return -(-width // step) * step


def _work(size: int, width: int, precision: np.dtype, totals: np.ndarray, allowed: float) -> _Work:
    shapes = size + 1, size + 1
    payoffs = allocate(*shapes, size, size, precision=precision)
    targets = np.empty((*shapes, payoffs.shape[-1]), np.uint64)
    room = 2 * (width + targets.size)  # Half of it holds one pattern's games and all the queues.
    return _Work(
        totals,
        _Queues(np.zeros(shapes, int), payoffs, targets),
        _Rejects(np.zeros(1, int), np.empty((room, size, size)), np.empty(room, np.uint64)),
        allocate(1, 1, precision=precision),
        allowed,
        SINGLES if precision == np.float32 else DOUBLES,
    )


def _solve_rejects(work: _Work) -> float:
    count, work.rejects.length[0] = work.rejects.length[0], 0
    if not count:
        return 0.0
    solved = solve_many(work.rejects.payoffs[:count])
    np.add.at(work.totals, work.rejects.targets[:count].astype(int), solved.value)
    return float(solved.gap.max()) / 2


@kernel
def _tabulate(patterns: Patterns, links: np.ndarray, below: np.ndarray, pays: np.ndarray) -> None:
    """Fill `pays` with the payoff of bids: the next position's value plus the stake won or lost."""
    for move in range(len(patterns.kind)):
        kind, next_pattern = np.uint64(patterns.kind[move]), np.uint64(patterns.next_pattern[move])
        side, outcome = float(SIDES[kind]), float(OUTCOMES[kind])
        group, row = np.uint64(NEXT_GROUPS[kind]), np.uint64(move * len(links))
        for index in range(len(links)):
            link = links[index]
            value = below[link.source[kind] + next_pattern * link.source_width[group]]
            pays[row + np.uint64(index)] = side * value + outcome * link.stake


@kernel
def _find_windows(
    patterns: Patterns, batch: _Batch, totals: np.ndarray, memory: np.ndarray
) -> None:
    """Write into `totals` the margin in points that each player can force without random bids."""
    keep_loops_rolled(memory)
    for number in range(len(patterns.codes)):
        _find_window(patterns, number, batch, totals, memory)


@helper
def _find_window(
    patterns: Patterns, number: int, batch: _Batch, totals: np.ndarray, memory: np.ndarray
) -> None:
    pattern, payoffs, lanes = _pattern(patterns, number), grid(memory[0]), memory.shape[-1]
    for start in range(0, len(batch.links), lanes):
        _fill_run(payoffs, pattern, batch, start, 0)
        floors = maximin(payoffs, pattern.rows, pattern.columns)[0]
        ceilings = minimax(payoffs, pattern.rows, pattern.columns)[0]
        for lane in range(0, min(lanes, len(batch.links) - start), 2):
            at = _cell(batch.links[start + lane].target, batch.links[start + lane], pattern)
            totals[at] = min(totals[at], floors[lane])
            totals[at + _ONE] = max(totals[at + _ONE], ceilings[lane + 1])


_ONE = np.uint64(1)


@kernel
def _solve_batch(
    patterns: Patterns, first: int, batch: _Batch, work: _Work, memory: np.ndarray
) -> int:
    """Solve the matrix games of the hand patterns from `first` on. Return the first not done.

    It stops early if too many games are waiting for the slower solver.
    """
    keep_loops_rolled(memory)
    games = games_in(memory)
    for number in range(first, len(patterns.codes)):
        if 2 * work.rejects.length[0] > len(work.rejects.targets):
            return number
        _solve_pattern(games, patterns, number, batch, work)
    for rows, columns in np.ndindex(work.queues.lengths.shape):
        if work.queues.lengths[rows, columns]:
            _solve_queue(games, rows, columns, work)
    return len(patterns.codes)


@helper
def _pattern(patterns: Patterns, number: int) -> _Pattern:
    """Return one hand pattern's data. Calling it directly from a `@kernel` breaks refcounting."""
    moves = patterns.moves[patterns.first_pair[number] :]
    return _Pattern(
        np.uint64(number),
        patterns.rows[number],
        patterns.columns[number],
        patterns.tallies[number],
        moves,
    )


@helper
def _solve_pattern(
    games: LaneGames, patterns: Patterns, number: int, batch: _Batch, work: _Work
) -> None:
    """Queue the matrix games of one pair of hands, and solve the queue whenever it is full."""
    keep_loops_rolled(batch.pays)
    pattern = _pattern(patterns, number)
    queues, shape, lanes = (
        work.queues,
        (pattern.rows, pattern.columns),
        work.queues.targets.shape[2],
    )
    count = (
        _settle_outside_window(pattern, batch, work.totals) if batch.per_state else len(batch.links)
    )
    start = 0
    while start < count:
        stop = min(start + lanes - queues.lengths[shape], count)
        _enqueue(queues, pattern, batch, batch.open_links[start:stop])
        if queues.lengths[shape] == lanes:
            _solve_queue(games, shape[0], shape[1], work)
        start = stop


@helper
def _settle_outside_window(pattern: _Pattern, batch: _Batch, totals: np.ndarray) -> int:
    """Write the totals of positions that are surely won, surely lost or impossible.

    Lists the other positions' matrix games in `batch.open_links`, and returns their number.
    """
    count = np.uint64(0)
    for first in range(0, len(batch.links), batch.per_state):
        link = batch.links[first]
        floor = _cell(link.window, link, pattern)
        won, lost = link.lead + totals[floor] > 0, link.lead + totals[floor + _ONE] < 0
        is_open, arises = not (won | lost), link.tallies & pattern.tallies != 0
        total = (np.int64(won) - np.int64(lost)) * batch.per_state
        totals[_cell(link.target, link, pattern)] = np.nan if is_open and not arises else total
        if is_open & arises:
            for index in range(first, first + batch.per_state):
                batch.open_links[count] = index
                count += _ONE
    return int(np.int64(count))


@helper
def _cell(column: np.uint64, link: np.record, pattern: _Pattern) -> np.uint64:
    """Return a value's index in the flat tables, unsigned to skip Numba's negative-index check."""
    return column + pattern.number * link.target_width


@helper
def _enqueue(queues: _Queues, pattern: _Pattern, batch: _Batch, chosen: np.ndarray) -> None:
    """Copy the chosen matrix games into the free SIMD lanes of the queue for their shape."""
    shape = pattern.rows, pattern.columns
    free, start = queues.lengths[shape], 0
    for last in range(len(chosen)):
        link = batch.links[chosen[last]]
        queues.targets[shape[0], shape[1], free + last] = _cell(link.target, link, pattern)
        if last + 1 == len(chosen) or chosen[last + 1] != chosen[last] + 1:
            _fill_run(grid(queues.payoffs[shape]), pattern, batch, chosen[start], free + start)
            start = last + 1
    queues.lengths[shape] += len(chosen)
    _look_ahead(pattern, batch, chosen[0], chosen[-1])


@helper
def _fill_run(payoffs: Grid, pattern: _Pattern, batch: _Batch, link: int, lane: int) -> None:
    """Copy consecutive matrix games, from index `link` on, into the SIMD lanes from `lane` on.

    Lanes that are not needed get whatever follows in memory, until a later call fills them.
    """
    kept, pair = lane_numbers(batch.pays) < lane, np.uint64(0)
    for i in range(pattern.rows):
        for j in range(pattern.columns):
            pays = load(batch.pays, pattern.moves[pair] * len(batch.links) + link - lane)
            payoffs[i][j] = where(kept, payoffs[i][j], pays)
            pair += _ONE


@helper
def _look_ahead(pattern: _Pattern, batch: _Batch, first: int, last: int) -> None:
    """Prefetch the payoffs that the next pair of hands will probably need into the CPU cache."""
    pairs = pattern.rows * pattern.columns
    for move in pattern.moves[pairs : 2 * pairs]:
        prefetch(batch.pays, move * len(batch.links) + first)
        prefetch(batch.pays, move * len(batch.links) + last)


@helper
def _solve_queue(games: LaneGames, rows: int, columns: int, work: _Work) -> None:
    queues, length = work.queues, work.queues.lengths[rows, columns]
    waiting = LaneGames(grid(queues.payoffs[rows, columns]), *games[1:])
    base, excess, error, usual_gap = estimate_values(waiting, rows, columns, work.arithmetic)
    error = where(lane_numbers(work.worst_errors) < length, error, 0)
    proved = error < larger(0.5 * usual_gap, work.allowed)
    worst, verdict = grid(work.worst_errors)[0], where(proved, 1, 0)
    worst[0] = larger(worst[0], where(proved, error, 0))
    for lane in range(length):
        if verdict[lane]:
            work.totals[queues.targets[rows, columns, lane]] += (
                np.float64(base[lane]) + excess[lane]
            )
        else:
            _reject(queues, rows, columns, lane, work.rejects)
    queues.lengths[rows, columns] = 0


@helper
def _reject(queues: _Queues, rows: int, columns: int, lane: int, rejects: _Rejects) -> None:
    at = rejects.length[0]
    for i, j in np.ndindex(rejects.payoffs.shape[1:]):
        source = rows, columns, min(i, rows - 1), min(j, columns - 1), lane
        rejects.payoffs[at, i, j] = queues.payoffs[source]
    rejects.targets[at] = queues.targets[rows, columns, lane]
    rejects.length[0] += 1

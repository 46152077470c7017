"""Look up many bidding positions at once in a solved game's stored values."""

import itertools
from collections.abc import Iterator

import numpy as np

from gamesweep.solvers.bidding.batches.columns import Columns
from gamesweep.solvers.bidding.batches.positions import Answers, Positions
from gamesweep.solvers.bidding.compiled import Tablebase, encode_hands
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.matrix.certified import solve_many

_GAMES_AT_ONCE = 1 << 13


def look_up(tablebase: Tablebase, columns: Columns, positions: Positions) -> Answers:
    """Return each bidding position's value, and both players' optimal probabilities of bids."""
    shape = positions.mine.shape
    answers = Answers(np.empty(shape[0]), np.zeros(shape), np.zeros(shape), np.full(shape, np.nan))
    for rows, payoffs in payoff_matrices(tablebase, columns, positions):
        solved = solve_many(payoffs)
        mine, theirs = (
            (rows[:, None], hands[rows].nonzero()[1].reshape(len(rows), -1))
            for hands in positions[:2]
        )
        answers.value[rows] = solved.value + 0.0  # Swapping the players can give -0.0.
        answers.strategy[mine] = solved.strategy
        answers.rival_strategy[theirs] = solved.rival_strategy
        answers.bid_values[mine] = np.einsum("grc,gc->gr", payoffs, solved.rival_strategy)
    return answers


def payoff_matrices(
    tablebase: Tablebase, columns: Columns, positions: Positions
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the payoff matrices of all the positions in chunks, as (row numbers, matrices)."""
    rests, left = columns.bits(columns.prizes_after(positions)), positions.mine.sum(axis=1)
    for cards in np.unique(left).tolist():
        layer = np.flatnonzero(left == cards)
        layer = layer[rests[layer].argsort()]
        for start in range(0, len(layer), _GAMES_AT_ONCE):
            rows = layer[start : start + _GAMES_AT_ONCE]
            chunk = Positions(*(array[rows] for array in positions))
            payoffs = _payoffs(tablebase, columns, chunk, rests[rows], cards)
            if (absent := np.isnan(payoffs).any(axis=(1, 2))).any():
                row = rows[absent].min()
                raise InputError(
                    f"row {row} of the positions cannot arise in this game: check its lead and "
                    f"pot against the spent cards. It is {columns.position(positions, row)}"
                )
            yield rows, payoffs


def _payoffs(
    tablebase: Tablebase, columns: Columns, positions: Positions, rests: np.ndarray, cards: int
) -> np.ndarray:
    """Look up the payoff matrices of positions with `cards` cards in each hand.

    The positions must be sorted by `rests`, the bit masks of the prizes left after this round.
    """
    codes, stakes = encode_hands(positions.mine, positions.theirs), positions.prize + positions.pot
    payoffs = np.empty((len(codes), cards, cards))
    sets, starts = np.unique(rests, return_index=True)
    edges = itertools.pairwise([*starts.tolist(), len(codes)])
    for bits, rows in zip(sets.tolist(), itertools.starmap(slice, edges), strict=True):
        rest = columns.prize_set(bits)
        tablebase.fill(rest, codes[rows], positions.lead[rows], stakes[rows], payoffs[rows])
    return payoffs

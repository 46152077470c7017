"""Look up bidding positions in a solved game's packed values, without unpacking them.

Rows and columns are found by the labels that were stored with them, so a kept game can be read
even if the solver's layout of tables changes.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gamesweep.solvers.bidding.compiled.layers import solve_layers, solve_sets
from gamesweep.solvers.bidding.compiled.patterns import (
    KIND_BITS,
    MAX_DISTINCT_CARDS,
    MAYBE_TIED,
    MINE,
    OUTCOMES,
    SIDES,
    THEIRS,
    UNTIED,
    codes_from,
    length_of,
    move_of,
)
from gamesweep.solvers.bidding.compiled.stored import (
    HEADER,
    find_column,
    header_of,
    pack,
    read_cell,
    unpack,
)
from gamesweep.solvers.bidding.game.budget import rounding
from gamesweep.solvers.bidding.game.problem import Prizes, Problem
from gamesweep.solvers.bidding.game.rules import Objective, Position, Ties, without
from gamesweep.solvers.jit import helper, kernel

_HEADER_BYTES = HEADER.itemsize


@dataclass(frozen=True)
class Tablebase:
    problem: Problem
    patterns: Callable[[int], np.ndarray]
    """Given a number of cards left, returns the sorted codes of all pairs of hands of that size."""
    packed: Callable[[Prizes], np.ndarray]
    """Given the prizes left, returns the values of their positions as packed bytes."""

    @classmethod
    def solve(cls, problem: Problem) -> Tablebase:
        """Solve a bidding game in this process, and keep every position's value in packed form.

        Each round is computed from the packed, and therefore rounded, values of the next round.
        """
        stored: dict[Prizes, np.ndarray] = {}
        layer = solve_layers(problem, 0)
        for left in range(problem.cards + 1):
            if left:
                layer = {prizes: unpack(stored[prizes]) for prizes in layer}
                layer = solve_sets(problem, problem.prize_sets(left), layer)
            stored |= {prizes: pack(problem, prizes, each) for prizes, each in layer.items()}
        patterns = [list_patterns(problem, left) for left in range(problem.cards + 1)]
        return cls(problem, dict(enumerate(patterns)).__getitem__, stored.__getitem__)

    @functools.cached_property
    def error_bound(self) -> float:
        """An upper bound on the error of every value and payoff."""
        error = max(float(header_of(self.packed(deck))["error"]) for deck in self.problem.decks)
        return error + rounding(self.problem, max(map(abs, self.problem.leads)))

    def payoffs(self, position: Position, prize: int) -> np.ndarray:
        """Return the payoff of each pair of bids with `prize` turned up, or raise `KeyError`."""
        rest = without(position.prizes, prize)
        cards = sorted({*position.mine, *position.theirs})
        if len(cards) > MAX_DISTINCT_CARDS or rest not in self.problem.prize_sets(len(rest)):
            raise KeyError(position)
        hands = (np.isin([cards], hand) for hand in (position.mine, position.theirs))
        payoffs = np.empty((1, len(position.mine), len(position.theirs)))
        leads, stakes = np.array([position.lead]), np.array([prize + position.pot])
        self.fill(rest, encode_hands(*hands), leads, stakes, payoffs)
        if np.isnan(payoffs).any():
            raise KeyError(position)
        return payoffs[0]

    def fill(
        self,
        rest: Prizes,
        codes: np.ndarray,
        leads: np.ndarray,
        stakes: np.ndarray,
        out: np.ndarray,
    ) -> None:
        """Write into `out` the payoff matrices of positions whose round leaves the prizes `rest`.

        Payoffs that lead to a position which cannot arise are NaN.
        """
        rules = self.problem.rules
        swings, carried = rules.swing(stakes), stakes * (rules.ties is Ties.CARRY)
        packed, patterns = self.packed(rest), self.patterns(len(rest))
        _fill(
            packed, patterns, codes, leads, swings, carried, rules.objective is Objective.WIN, out
        )


def list_patterns(problem: Problem, left: int) -> np.ndarray:
    """Return the sorted codes of all pairs of hands with `left` cards each.

    They label the rows of the `MAYBE_TIED` table, followed by those of the `UNTIED` table.
    """
    groups = codes_from(problem)[left]
    return np.concatenate([groups[MAYBE_TIED], groups[UNTIED]]).astype("<i8")


def encode_hands(mine: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Encode each pair of hands (rows of booleans) as an integer that keeps their cards' order."""
    codes = np.zeros(len(mine), np.int64)
    for card in reversed(range(mine.shape[1])):
        holder = MINE * mine[:, card] + THEIRS * theirs[:, card]
        codes = np.where(holder, 4 * codes + holder, codes)
    return codes


@kernel
def _fill(
    packed: np.ndarray,
    patterns: np.ndarray,
    codes: np.ndarray,
    leads: np.ndarray,
    swings: np.ndarray,
    carried: np.ndarray,
    to_win: bool,
    out: np.ndarray,
) -> None:
    header, words = packed[:_HEADER_BYTES].view(HEADER)[0], packed.view(np.int64)
    moves, places = np.empty((2, out.shape[1] * out.shape[2]), np.int64)
    columns, tied_rows = np.empty((2, len(OUTCOMES) // 2), np.int64), header.shapes[MAYBE_TIED, 0]
    for game in range(len(codes)):
        for group, kind in np.ndindex(columns.shape):
            pot = carried[game] if OUTCOMES[kind] == 0 else 0
            lead = SIDES[kind] * (leads[game] + OUTCOMES[kind] * swings[game]) if to_win else 0
            columns[group, kind] = find_column(header, words, group, pot, lead)
        _list_all_moves(codes[game], moves)
        _search(patterns, moves, places)
        payoffs = out[game].reshape(-1)
        for pair, place in enumerate(places):
            kind, group = (
                moves[pair] & (1 << KIND_BITS) - 1,
                MAYBE_TIED if place < tied_rows else UNTIED,
            )
            if patterns[place] != moves[pair] >> KIND_BITS or columns[group, kind] < 0:
                payoffs[pair] = np.nan
                continue
            row = place if group == MAYBE_TIED else place - tied_rows
            cell = row * header.shapes[group, 1] + columns[group, kind]
            payoffs[pair] = SIDES[kind] * read_cell(header, words, packed, group, cell)
            if not to_win:
                payoffs[pair] += leads[game] + OUTCOMES[kind] * swings[game]


@helper
def _list_all_moves(code: int, moves: np.ndarray) -> None:
    pair, length = 0, length_of(code)
    for bid in range(length):
        if code >> 2 * bid & MINE:
            for rival_bid in range(length):
                if code >> 2 * rival_bid & THEIRS:
                    moves[pair] = move_of(code, bid, rival_bid)
                    pair += 1


@helper
def _search(patterns: np.ndarray, moves: np.ndarray, places: np.ndarray) -> None:
    """Binary-search the sorted `patterns` for the hands that each pair of bids leaves.

    The indices go into `places`. The searches advance together, so their cache misses overlap.
    """
    for pair in range(len(moves)):
        places[pair] = 0
    span = len(patterns)
    while span > 1:
        half = span // 2
        for pair in range(len(moves)):
            places[pair] += half * (patterns[places[pair] + half] <= moves[pair] >> KIND_BITS)
        span -= half

"""Compute the best reply to a bidding strategy that depends on earlier rounds, as OpenSpiel's may.

No two histories can be merged, so the whole game tree is searched, depth first and in batches.
`reply_search.py` is far quicker for strategies that depend on the position alone.
"""

import math
from collections import defaultdict

import numpy as np

from gamesweep.solvers.bidding.batches.playouts import Playouts, draw_bids
from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.estimates import limits
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.rules import Objective
from gamesweep.solvers.bidding.strategies.base import History, Strategy, always_bid
from gamesweep.solvers.progress import Progress

_PAIRS_OF_BIDS_AT_ONCE = 1 << 18
_GAMES_FOR_THE_ESTIMATE = 200

_Found = dict[int, list[tuple[np.ndarray, np.ndarray]]]
"""By cards left: pairs of arrays, of encoded histories and the best bid's index in the hand."""


class HistoryReply(Strategy):
    """Bid the best reply to a strategy after each sequence of earlier rounds that it can reach."""

    needs_history = True
    work = 5

    def __init__(self, game: Game, found: _Found) -> None:
        super().__init__(game)
        self._by_cards_left = {}
        for cards, batches in found.items():
            keys, places = map(np.concatenate, zip(*batches, strict=True))
            order = keys.argsort()
            self._by_cards_left[cards] = keys[order], places[order]

    def answer(self, positions: Positions, history: History) -> np.ndarray:
        cards, chosen = int(positions.mine[0].sum()), np.full(len(positions.mine), -1)
        if cards in self._by_cards_left:
            (keys, places), wanted = self._by_cards_left[cards], _history_keys(positions, history)
            at = keys.searchsorted(wanted).clip(max=len(keys) - 1)
            chosen = np.where(keys[at] == wanted, places[at], -1)
        return always_bid(chosen, cards)


def search_tree(
    strategy: Strategy, keep_reply: bool, force: bool, progress: Progress
) -> tuple[float, Strategy]:
    """Return the strategy's expected payoff against its best reply, and that reply.

    Unless `keep_reply` is true, the reply is left empty.
    """
    histories = _estimate_histories(strategy)
    limits.require_tree_search(strategy.game, histories, force)
    strategy.progress = progress
    progress.begin(f"Best reply, over about {histories:,.0f} histories", histories)
    found: _Found = defaultdict(list)
    start = Playouts.start(strategy.columns, 1, with_history=True)
    (value,) = _values(strategy, start, found if keep_reply else None)
    return float(value), HistoryReply(strategy.game.mirrored(), found)


def _values(strategy: Strategy, games: Playouts, found: _Found | None) -> np.ndarray:
    """Return my expected payoff in each game if the rival replies as well as possible."""
    cards = games.cards_left
    if cards == 1:
        only = np.zeros(len(games), int)
        last = games.columns.deck[games.positions.prizes.argmax(axis=1)]
        games = games.with_upcard(last).after(only, only)
    lead = games.positions.lead
    values = (np.sign(lead) if strategy.game.rules.objective is Objective.WIN else lead) * 1.0
    if cards == 1 or not len(undecided := np.flatnonzero(games.can_still_change())):
        return values
    values[undecided] = 0
    chunks = math.ceil(len(undecided) * cards**2 / _PAIRS_OF_BIDS_AT_ONCE)
    for chunk in np.array_split(undecided, chunks):
        for rows, turned_up, chance in games.take(chunk).every_upcard():
            earned = _earnings(strategy, turned_up, found)
            values[chunk[rows]] += chance * earned.min(axis=1)
            if found is not None:
                mirrored = turned_up.mirrored()
                keys = _history_keys(mirrored.positions, mirrored.history)
                found[cards].append((keys, earned.argmin(axis=1).astype(np.int8)))
    return values


def _earnings(strategy: Strategy, games: Playouts, found: _Found | None) -> np.ndarray:
    """Return the strategy's expected payoff in each game against each of the rival's bids.

    The rival is taken to reply as well as possible in the later rounds.
    """
    mixes = strategy.probabilities(games.positions, games.history)
    (rows, bids), cards = mixes.nonzero(), mixes.shape[1]
    replies = np.tile(np.arange(cards), len(rows))
    following = games.take(rows.repeat(cards)).after(bids.repeat(cards), replies)
    values = _values(strategy, following, found).reshape(-1, cards)
    earned = np.zeros(mixes.shape)
    np.add.at(earned, rows, mixes[rows, bids, None] * values)
    return earned


def _estimate_histories(strategy: Strategy) -> float:
    """Estimate how many positions a best-reply search will ask a strategy about, by random play.

    Along each path, the product of the numbers of branches estimates the width of the tree.
    """
    rng, game = np.random.default_rng(0), strategy.game
    games = Playouts.start(strategy.columns, _GAMES_FOR_THE_ESTIMATE, with_history=True)
    widths, total = np.ones(len(games)), 0.0
    for cards in range(game.cards, 1, -1):
        games = games.draw_upcard(rng)
        widths *= games.can_still_change() * (1 if game.rules.face_up else cards)
        total += widths.mean()
        possible = (strategy(games.positions, games.history) > 0) * 1.0
        widths *= possible.sum(axis=1) * cards
        games = games.after(draw_bids(possible, rng), rng.integers(cards, size=len(games)))
    return total


def _history_keys(positions: Positions, history: History) -> np.ndarray:
    """Pack each game's earlier rounds and current prize into a sortable key, one byte per card."""
    assert history is not None
    rows = np.column_stack([history.reshape(len(history), -1), positions.prize]).astype(np.uint8)
    return np.ascontiguousarray(rows).view(f"S{rows.shape[1]}").ravel()

"""Simple built-in bidding strategies, which a match accepts by name."""

import functools
from collections.abc import Callable

import numpy as np

from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.strategies.base import History, Strategy, always_bid


class RandomBids(Strategy):
    """Bid each card in the hand with equal probability."""

    ignores_order = True

    def answer(self, positions: Positions, history: History) -> np.ndarray:
        cards = positions.mine[0].sum()
        return np.full((len(positions.mine), cards), 1 / cards)


class ExtremeBids(Strategy):
    """Bid the highest card in the hand, or the lowest."""

    def __init__(self, game: Game, highest: bool) -> None:
        super().__init__(game)
        self._highest = highest

    def answer(self, positions: Positions, history: History) -> np.ndarray:
        cards = positions.mine[0].sum()
        return always_bid(np.full(len(positions.mine), cards - 1 if self._highest else 0), cards)


class PrizeBids(Strategy):
    """Bid the card whose rank in the starting hand is the prize's rank in the deck, plus `shift`.

    With the prizes 1 to N and no shift, that is the prize's own value. A rank above the highest
    card wraps round to the lowest. Prizes are ranked by what the higher bid gains, and of equal
    prizes the first to be turned up ranks highest.
    """

    ignores_order = True

    def __init__(self, game: Game, shift: int) -> None:
        super().__init__(game)
        self._swings = game.rules.swing(self.columns.deck)
        self._card_by_rank = np.roll(game.start.mine, -shift)

    def answer(self, positions: Positions, history: History) -> np.ndarray:
        swings, cards = self.game.rules.swing(positions.prize), positions.mine[0].sum()
        ranks = np.sort(self._swings).searchsorted(swings)
        if len(np.unique(self._swings)) < len(self._swings):
            ranks += (positions.prizes & (self._swings == swings[:, None])).sum(axis=1) - 1
        # Only another player's line of play can have spent that card. The next one is bid then.
        below = positions.mine & (self.columns.cards < self._card_by_rank[ranks, None])
        return always_bid(below.sum(axis=1) % cards, cards)


RULES_OF_THUMB: dict[str, Callable[[Game], Strategy]] = {
    "random": RandomBids,
    "prize": functools.partial(PrizeBids, shift=0),
    "prize+1": functools.partial(PrizeBids, shift=1),
    "highest": functools.partial(ExtremeBids, highest=True),
    "lowest": functools.partial(ExtremeBids, highest=False),
}

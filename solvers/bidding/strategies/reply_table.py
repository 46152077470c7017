"""The best reply to a bidding policy, stored as a table from positions to bids."""

from typing import NamedTuple

import numpy as np

from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.problem import Prizes
from gamesweep.solvers.bidding.strategies.base import History, Strategy, always_bid


class ReplyBlock(NamedTuple):
    """A best reply's bids in all the positions that have one set of prizes left."""

    policy_hands: np.ndarray
    """The hands that the policy being replied to can hold, as bit masks."""
    reply_hands: np.ndarray
    scores: np.ndarray
    """The pots and leads as `pot + lead * 1j`, where the lead is that of the policy replied to."""
    places: dict[int, np.ndarray]
    """The best bid's index in the hand, or -1: by prize turned up, both hands, and lead and pot."""


class TableReply(Strategy):
    """Bid the best reply to a policy in the positions that it can reach, and else at random."""

    work = 3

    def __init__(self, game: Game, blocks: dict[Prizes, ReplyBlock]) -> None:
        super().__init__(game)
        self._blocks = blocks

    def answer(self, positions: Positions, history: History) -> np.ndarray:
        bits, chosen = self.columns.bits, np.full(len(positions.mine), -1)
        labels = bits(positions.theirs), bits(positions.mine), positions.pot - positions.lead * 1j
        prize_sets = bits(positions.prizes)
        order = prize_sets.argsort()
        sets, starts = np.unique(prize_sets[order], return_index=True)
        for prize_set, rows in zip(sets.tolist(), np.split(order, starts[1:]), strict=True):
            block = self._blocks.get(self.columns.prize_set(prize_set))
            if block and all(map(len, block[:3])):
                pairs = zip(block[:3], labels, strict=True)
                cells = np.stack([_find(held, wanted[rows]) for held, wanted in pairs])
                for prize, places in block.places.items():
                    known = (cells >= 0).all(axis=0) & (positions.prize[rows] == prize)
                    chosen[rows[known]] = places[tuple(cells[:, known])]
        return always_bid(chosen, positions.mine[0].sum())


def _find(labels: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return the index of each wanted value among `labels`, or -1."""
    order = labels.argsort()
    found = order[labels.searchsorted(wanted, sorter=order).clip(max=len(labels) - 1)]
    return np.where(labels[found] == wanted, found, -1)

"""A block: the points that one task solves."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from solvers.truel.rules import Lineup

if TYPE_CHECKING:
    from solvers.truel.compiled import Stock


class Block(NamedTuple):
    stock: "Stock"
    picks: np.ndarray
    """[seat, point]: a place in the stock. The points are sorted by x1, then x2, then x3."""

    def only(self, lineups: Collection[Lineup]) -> "Block":
        if len(lineups) == len(Lineup):
            return self
        order = self.stock.order[self.picks]
        kept = np.zeros(self.picks.shape[1], bool)
        for lineup in lineups:
            weak, middle, strong = (seat - 1 for seat in lineup.seats)
            kept |= _is_weaker(order, weak, middle) & _is_weaker(order, middle, strong)
        return Block(self.stock, self.picks.compress(kept, axis=1))


def _is_weaker(order: np.ndarray, one: int, other: int) -> np.ndarray:
    return order[one] <= order[other] if one < other else order[one] < order[other]

"""A bidding game as the compiled solver takes it, and the sets of prizes left in each round."""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from gamesweep.solvers.bidding.game.rules import Rules, without

Prizes = tuple[int, ...]
"""The prizes left: sorted if the deck is shuffled, and in playing order if it lies face up."""


class Band(NamedTuple):
    """One slice of a table's rows: slice `number`, from 0, of `among` nearly equal ones."""

    number: int
    among: int

    def of(self, rows: int) -> slice:
        return slice(rows * self.number // self.among, rows * (self.number + 1) // self.among)


WHOLE = Band(0, 1)


@dataclass(frozen=True)
class Problem:
    """Bidding games that start from the same hands and prizes, and so share most positions."""

    rules: Rules
    mine: tuple[int, ...]
    theirs: tuple[int, ...]
    decks: tuple[Prizes, ...]
    """The prizes: one sorted deck if shuffled, or any number of orders of them if face up."""
    leads: tuple[int, ...] = (0,)
    pot: int = 0
    depth: int = 0
    """The number of rounds after the first whose positions can be looked up in the solution."""
    tolerance: float | None = None
    """The largest acceptable error bound. None asks for full double precision."""

    @property
    def cards(self) -> int:
        return len(self.mine)

    @property
    def lowest_kept(self) -> int:
        """The fewest cards left for which values stay in memory, to give payoffs up to `depth`."""
        return max(self.cards - self.depth - 1, 0)

    def prize_sets(self, left: int) -> list[Prizes]:
        """List the possible sets of `left` remaining prizes. Neighbours share most subsets."""
        if self.rules.face_up:
            return list(dict.fromkeys(deck[self.cards - left :] for deck in self.decks))
        return _subsets(self.decks[0], left)

    def sets_below(self, prizes: Prizes) -> list[Prizes]:
        """Return the prize set that remains after each prize that may be turned up."""
        return [without(prizes, prize) for prize in self.rules.upcards(prizes)]

    def sets_needed(self, sets: Iterable[Prizes]) -> list[Prizes]:
        return list(dict.fromkeys(rest for prizes in sets for rest in self.sets_below(prizes)))


@functools.lru_cache(32)
def _subsets(deck: Prizes, size: int) -> list[Prizes]:
    return list(dict.fromkeys(itertools.combinations(deck, size)))

"""States: the leads and pots that must be told apart, once the prizes left are known.

For `points` the lead only adds on, so a state is a pot. For `win`, two leads are one state if no
way of sharing out the prizes left tells them apart: with only the 9 left, all the leads from 1 to 8
are one state. Only the leads that the prizes played can give are kept, and their negatives, which
mirrored patterns need.

A prize set's values have a row for each hand pattern and a column for each state. For `win`, two
more columns for each pot hold the *floor* and the *ceiling*: the most that I can be sure to add to
my lead, and the least that the rival can surely hold me to. They mark the *window* of leads in
which the game is still open.
"""

import functools
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvers.bidding.layers import Prizes
from solvers.bidding.patterns import OUTCOMES, SIDES
from solvers.bidding.rules import Objective, Rules, Ties, without


class States(NamedTuple):
    """States as `pot + lead * 1j`, since NumPy sorts complex numbers as it would pairs."""

    lowest: np.ndarray
    """Each state's lowest lead, which stands for it. Sorted."""
    highest: np.ndarray
    pots: np.ndarray
    """The pots that have a floor and a ceiling: none for `points`."""

    @property
    def width(self) -> int:
        return len(self.lowest) + 2 * len(self.pots)

    def column(self, pot: np.ndarray | int, lead: np.ndarray | int) -> np.ndarray:
        return self.lowest.searchsorted(pot + lead * 1j, "right") - 1

    def checked_column(self, pot: int, lead: int) -> int:
        column = int(self.column(pot, lead))
        if column < 0 or self.highest[column].real != pot or self.highest[column].imag < lead:
            raise KeyError(f"a lead of {lead} with a pot of {pot} cannot arise")
        return column

    def bound_column(self, pot: np.ndarray, is_ceiling: np.ndarray) -> np.ndarray:
        return len(self.lowest) + 2 * self.pots.searchsorted(pot) + is_ceiling


LINK = np.dtype(
    [
        ("source", np.float64, len(OUTCOMES)),  # by turn: the next position's column
        ("source_width", np.float64),
        ("stake", np.float64),  # what taking the prize adds to the next position's value
        ("lead", np.float64),
        ("window", np.int64),  # the index of the link to its floor, in the links of bounds
        ("target", np.int64),  # the column that it counts towards
        ("target_width", np.int64),
    ]
)
"""What makes one matrix game of each hand pattern: a state, with a prize turned up."""


class Links(NamedTuple):
    values: np.ndarray
    floors: np.ndarray
    ceilings: np.ndarray


@dataclass(frozen=True)
class StateSpace:
    """The states of every prize set that one start can lead to."""

    rules: Rules
    deck: Prizes
    leads: tuple[int, ...]
    pot: int

    def states(self, left: Prizes) -> States:
        return _states(self, tuple(sorted(left)))

    def links(self, left: Prizes, prize: int) -> Links:
        """The links from a prize set's columns to those of the set without `prize`."""
        return _links(self, tuple(sorted(left)), prize)


@functools.lru_cache(1 << 15)
def _states(space: StateSpace, left: Prizes) -> States:
    reached = _reached(space, left)
    if space.rules.objective is Objective.POINTS:
        return States(reached, reached, np.empty(0))
    pots = np.unique(reached.real)
    ranks = np.concatenate(
        [_ranks(reached.imag[reached.real == pot], (*left, int(pot))) for pot in pots]
    )
    changes = (ranks[1:] != ranks[:-1]) | (reached.real[1:] != reached.real[:-1])
    return States(reached[np.append(True, changes)], reached[np.append(changes, True)], pots)


def _reached(space: StateSpace, left: Prizes) -> np.ndarray:
    """Every pot and lead that the prizes played can have given, in whatever order they came."""
    lead_unit = 1j if space.rules.objective is Objective.WIN else 0j
    starts = np.array([lead * side * lead_unit for lead in space.leads for side in (1, -1)])
    played = tuple(sorted((Counter(space.deck) - Counter(left)).elements()))
    if not played:
        return np.unique(starts + space.pot)
    tie_unit = int(space.rules.ties is Ties.CARRY)
    return np.unique(
        starts[:, None] + _sums((space.pot, *played), (lead_unit, -lead_unit, tie_unit))
    )


def _ranks(leads: np.ndarray, stakes: Prizes) -> np.ndarray:
    """Equal for leads that lie alike among all the swings that the stakes allow."""
    swings = _sums(stakes if stakes[-1] else stakes[:-1], (1, -1, 0))
    return swings.searchsorted(leads, "left") + swings.searchsorted(leads, "right")


@functools.lru_cache(1 << 15)
def _sums(prizes: Prizes, units: tuple[complex, ...]) -> np.ndarray:
    """Every sum that takes each prize times one of the units, sorted."""
    if not prizes:
        return np.zeros(1, np.result_type(*units))
    return np.unique(_sums(prizes[:-1], units)[:, None] + prizes[-1] * np.array(units))


@functools.lru_cache(1 << 12)
def _links(space: StateSpace, left: Prizes, prize: int) -> Links:
    here, below = _states(space, left), _states(space, without(left, prize))
    carried = (OUTCOMES == 0) * (space.rules.ties is Ties.CARRY)
    count, pots = len(here.lowest), here.lowest.real
    links = np.zeros(count + 2 * len(here.pots), LINK)
    links["source_width"], links["target_width"] = below.width, here.width
    links["target"] = np.arange(len(links))
    values, floors, ceilings = links[:count], links[count::2], links[count + 1 :: 2]
    stakes = (prize + pots)[:, None]
    if space.rules.objective is Objective.POINTS:
        values["source"], values["stake"] = below.column(carried * stakes, 0), stakes[:, 0]
        return Links(values, floors, ceilings)
    values["lead"], values["window"] = here.lowest.imag, here.pots.searchsorted(pots)
    next_leads = SIDES * (here.lowest.imag[:, None] + OUTCOMES * stakes)
    values["source"] = below.column(carried * stakes, next_leads)
    stakes = (prize + here.pots)[:, None]
    for bounds, side in ((floors, 1), (ceilings, -1)):  # A mirror swaps floor and ceiling.
        bounds["source"] = below.bound_column(carried * stakes, side != SIDES)
        bounds["stake"] = stakes[:, 0]
    return Links(values, floors, ceilings)

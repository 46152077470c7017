"""States: the leads and pots of a bidding game that must be told apart, given the prizes left.

For `points` the lead only adds on, so a state is a pot. For `win`, two leads are one state if no
way of sharing out the prizes left tells them apart: with only the 9 left, all the leads from 1 to 8
are one state. Only the leads that the prizes played can give are kept, and their negatives, which
mirrored patterns need.

A prize set has a table of values for each group of hand patterns, with a row for each pattern and
a column for each state. For `win`, two more columns for each pot hold the *floor* and the
*ceiling*: the most that I can be sure to add to my lead, and the least that the rival can surely
hold me to. They mark the *window* of leads in which the game is still open.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.bidding.compiled.patterns import MAYBE_TIED, distinct
from gamesweep.solvers.bidding.compiled.tallies import ANY, lead_tallies
from gamesweep.solvers.bidding.game.problem import Prizes, Problem
from gamesweep.solvers.bidding.game.rules import Objective, Rules, Ties, without


class States(NamedTuple):
    """The states (a pot and a range of equivalent leads) that label a value table's columns.

    They are stored as `pot + lead * 1j`, since NumPy sorts complex numbers as it would pairs.
    """

    lowest: np.ndarray
    """For each table column, `pot + lead * 1j` with the lowest lead that it covers. Sorted."""
    highest: np.ndarray
    pots: np.ndarray
    """The pots for which bounds on the final margin are stored. Empty when playing for points."""

    @property
    def width(self) -> int:
        return len(self.lowest) + 2 * len(self.pots)

    def columns(self, states: np.ndarray) -> np.ndarray:
        """Return the value table's column for each `pot + lead * 1j`, or raise `KeyError`."""
        columns = self.lowest.searchsorted(states, "right") - 1
        highest = self.highest[columns]
        if ((columns < 0) | (highest.real != states.real) | (highest.imag < states.imag)).any():
            raise KeyError("such a lead with such a pot cannot arise")
        return columns


@dataclass(frozen=True, eq=False)
class StateSpace:
    """The leads and pots that one bidding game can reach, for each set of prizes left.

    Get an instance from `state_space`.
    """

    rules: Rules
    deck: Prizes
    leads: tuple[int, ...]
    pot: int

    def states(self, left: Prizes, group: int) -> States:
        return _states(self, tuple(sorted(left)), group)

    def tallies(self, left: Prizes, group: int) -> np.ndarray:
        """Return, for each lead and pot, a mask of the (wins, losses) counts that can give it."""
        return _tallies(self, tuple(sorted(left)), group)


_shared_space = functools.lru_cache(16)(StateSpace)


def state_space(problem: Problem) -> StateSpace:
    """Return a bidding game's `StateSpace`. Tasks get the same object, and so share its caches."""
    deck = tuple(sorted(problem.decks[0]))
    return _shared_space(problem.rules, deck, problem.leads, problem.pot)


@functools.lru_cache(1 << 14)
def _states(space: StateSpace, left: Prizes, group: int) -> States:
    reached = _reached(space, left, group)
    if space.rules.objective is Objective.POINTS:
        return States(reached, reached, np.empty(0))
    pots = distinct(reached.real)
    starts = np.ones(len(reached) + 1, bool)
    for pot in pots:
        start, stop = reached.real.searchsorted([pot, pot + 1])
        ranks = _ranks(reached.imag[start:stop], (*left, int(pot)) if pot else left)
        starts[start + 1 : stop] = ranks[1:] != ranks[:-1]
    return States(reached[starts[:-1]], reached[starts[1:]], pots)


@functools.lru_cache(16)
def _tallies(space: StateSpace, left: Prizes, group: int) -> np.ndarray:
    leads = _states(space, left, group).lowest.imag
    if space.rules.objective is Objective.POINTS or space.rules.ties is Ties.CARRY:
        return np.full(len(leads), ANY)
    swings = tuple(map(space.rules.swing, functools.reduce(without, left, space.deck)))
    return lead_tallies(leads, _head_starts(space).imag, swings, group == MAYBE_TIED)


def _reached(space: StateSpace, left: Prizes, group: int) -> np.ndarray:
    """List every pot and lead that the prizes played so far can have given, in any order."""
    played = functools.reduce(without, left, space.deck)
    if not played:
        return _head_starts(space) + space.pot
    to_lead = 1j if space.rules.objective is Objective.WIN else 0j
    factors: tuple[complex, ...] = (to_lead, -to_lead)
    if group == MAYBE_TIED:
        factors += (complex(space.rules.ties is Ties.CARRY),)
    return _sums((space.pot, *played), factors, space)


@functools.lru_cache(16)
def _head_starts(space: StateSpace) -> np.ndarray:
    """List the starting leads to solve for, and their negatives, as imaginary numbers.

    Of the leads too large for all the prizes to overturn, only the smallest and the largest are
    listed. When playing for points, the list is just 0.
    """
    leads = distinct(np.abs(space.leads)) * (space.rules.objective is Objective.WIN)
    settling = leads > sum(map(abs, (*space.deck, space.pot)))
    leads = np.concatenate([leads[~settling], leads[settling][:1], leads[settling][-1:]])
    return distinct(np.outer(leads, [1j, -1j]) + 0)


def _ranks(leads: np.ndarray, stakes: Prizes) -> np.ndarray:
    """Rank leads, giving equal ranks to those that always end in the same win, draw or loss.

    `stakes` are the points still to play for, each of which may be won, lost or tied.
    """
    swings = _sums(stakes, (1, -1, 0))
    return swings.searchsorted(leads, "left") + swings.searchsorted(leads, "right")


@functools.lru_cache(1 << 14)
def _sums(
    prizes: Prizes, factors: tuple[complex, ...], space: StateSpace | None = None
) -> np.ndarray:
    """List the distinct sums that result from multiplying each prize by any of `factors`.

    If `space` is given, each sum is also added to each of its game's starting leads.
    """
    if not prizes:
        return _head_starts(space) if space else np.zeros(1, int)
    steps = [prizes[-1] * factor for factor in factors]
    return distinct(_sums(prizes[:-1], factors, space)[:, None] + steps)

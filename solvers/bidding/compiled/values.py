"""Hold a solved bidding game's values by the prizes left, and look positions up in them."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gamesweep.solvers.bidding.compiled.links import LINK, links_of
from gamesweep.solvers.bidding.compiled.patterns import (
    GROUPS,
    NEXT_GROUPS,
    OUTCOMES,
    SIDES,
    codes_from,
    kind_of_move,
    locate,
)
from gamesweep.solvers.bidding.compiled.states import state_space
from gamesweep.solvers.bidding.game.budget import rounding
from gamesweep.solvers.bidding.game.problem import Prizes, Problem
from gamesweep.solvers.bidding.game.rules import Objective, Position, without


class SolvedSet(NamedTuple):
    """The values of all bidding positions with one set of prizes left, and their error bound.

    There is one table for hands that rule out an earlier tie, and one for the rest. Rows are pairs
    of hands, and columns are leads and pots.
    """

    tables: Sequence[np.ndarray]
    error: float


def stack(bands: Sequence[SolvedSet]) -> SolvedSet:
    """Join tables of values that were solved in slices of rows. The slices are given in order."""
    if len(bands) == 1:
        return bands[0]
    groups = zip(*(band.tables for band in bands), strict=True)
    tables = [np.concatenate([each for each in group if len(each)] or group) for group in groups]
    return SolvedSet(tables, max(band.error for band in bands))


class Values:
    """Look up bidding positions by their prizes left. Unsolved prize sets raise `KeyError`."""

    def __init__(self, problem: Problem, solved: Mapping[Prizes, SolvedSet]) -> None:
        self.problem = problem
        self.solved = solved
        self.codes = codes_from(problem)
        self.space = state_space(problem)
        self._known_moves: dict[tuple[Prizes, Prizes], tuple[int, np.ndarray, np.ndarray]] = {}

    @functools.cached_property
    def error_bound(self) -> float:
        """An upper bound on the error of every value and payoff."""
        error = max(solved.error for solved in self.solved.values())
        return error + rounding(self.problem, max(map(abs, self.problem.leads)))

    def value(self, position: Position) -> float:
        tables = self.solved[position.prizes].tables
        group, pattern, side = locate(
            self.codes[len(position.mine)], position.mine, position.theirs
        )
        added = self._added(position.lead)
        state = np.array(complex(position.pot, side * (position.lead - added)))
        column = self.space.states(position.prizes, group).columns(state)
        if np.isnan(value := float(tables[group][pattern, column])):
            raise KeyError(f"a lead of {position.lead} cannot arise with these hands")
        return side * value + added

    def payoffs(self, position: Position, prize: int) -> np.ndarray:
        """Return the payoffs of a position with `prize` turned up, by my bid and the rival's."""
        return self.payoffs_of([position], prize)[0]

    def payoffs_of(self, positions: Sequence[Position], prize: int) -> np.ndarray:
        """Return the payoff matrices of positions that share their prizes, with `prize` shown."""
        return self._payoffs(positions, prize, [without(positions[0].prizes, prize)])[0]

    def opening_payoffs(self) -> np.ndarray:
        """Return the first round's payoffs, by deck, lead, first prize, my bid and the rival's."""
        problem, deck = self.problem, self.problem.decks[0]
        starts = [
            Position(problem.mine, problem.theirs, deck, lead, problem.pot)
            for lead in problem.leads
        ]
        if not problem.rules.face_up:
            return np.stack([self.payoffs_of(starts, prize) for prize in sorted(set(deck))], 1)[
                None
            ]
        firsts = np.array([deck[0] for deck in problem.decks])
        payoffs = np.empty((len(firsts), len(starts), 1, problem.cards, problem.cards))
        for prize in set(firsts.tolist()):
            rests = [deck[1:] for deck in problem.decks if deck[0] == prize]
            payoffs[firsts == prize, :, 0] = self._payoffs(starts, prize, rests)
        return payoffs

    def _payoffs(
        self, positions: Sequence[Position], prize: int, rests: list[Prizes]
    ) -> np.ndarray:
        """Return a payoff matrix for each order of the later prizes (`rests`) and position."""
        moves = (self._moves(position.mine, position.theirs) for position in positions)
        groups, patterns, kinds = map(np.array, zip(*moves, strict=True))
        added = np.array([self._added(position.lead) for position in positions])
        states = np.array([complex(each.pot, each.lead) for each in positions]) - 1j * added
        links, prizes = np.empty(len(positions), LINK), positions[0].prizes
        for group in set(groups.tolist()):
            columns = self.space.states(prizes, group).columns(states[groups == group])
            links[groups == group] = links_of(self.space, prizes, prize, group).values[columns]
        sources = links["source"][np.arange(len(links))[:, None, None], kinds]
        values = np.empty((len(rests), *kinds.shape))
        for group in GROUPS:
            pairs = NEXT_GROUPS[kinds] == group
            cells = patterns[pairs], sources[pairs]
            values[:, pairs] = [self.solved[rest].tables[group][cells] for rest in rests]
        stakes, added = links["stake"][:, None, None], added[:, None, None]
        return SIDES[kinds] * values + (OUTCOMES[kinds] * stakes + added)

    def _moves(self, mine: Prizes, theirs: Prizes) -> tuple[int, np.ndarray, np.ndarray]:
        """Return which table holds two hands, and where each pair of their bids leads.

        For each pair of bids, it gives the next hands' table row and an index into `OUTCOMES`.
        """
        if known := self._known_moves.get((mine, theirs)):
            return known
        below = self.codes[len(mine) - 1]
        patterns, kinds = np.empty((2, len(mine), len(theirs)), int)
        for i, bid in enumerate(mine):
            for j, rival_bid in enumerate(theirs):
                place = locate(below, without(mine, bid), without(theirs, rival_bid))
                patterns[i, j], kinds[i, j] = place.pattern, kind_of_move(place, bid, rival_bid)
        group = locate(self.codes[len(mine)], mine, theirs).group
        return self._known_moves.setdefault((mine, theirs), (group, patterns, kinds))

    def _added(self, lead: int) -> int:
        """Return the lead when playing for points, where it just adds to the value, or else 0."""
        return lead if self.problem.rules.objective is Objective.POINTS else 0

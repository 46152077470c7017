"""A policy that plays optimally in every position of one bidding game."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gamesweep.solvers.bidding.batches.positions import Answers, Positions
from gamesweep.solvers.bidding.estimates import limits
from gamesweep.solvers.bidding.exact import ExactValues
from gamesweep.solvers.bidding.game import Game, read_position, read_upcard
from gamesweep.solvers.bidding.game.budget import check_tolerance
from gamesweep.solvers.bidding.game.inputs import spell_cards
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.bidding.optimal.solution import (
    Upcard,
    mixes_as_html,
    solve_upcard,
    values_of,
)
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_chance, parse_switch, parse_whole, quoted

if TYPE_CHECKING:
    import numpy as np

    from gamesweep.solvers.bidding.batches.columns import Columns
    from gamesweep.solvers.bidding.compiled import Tablebase
    from gamesweep.solvers.bidding.optimal.sampling import Sampler

EXPLORE = 0.2
MOST_SAMPLED_IN_MEMORY = 10**7
_MOST_SECONDS_BESIDE_A_KEPT_GAME = 1.0
"""The most estimated seconds that a saved game's policy spends solving a position that it lacks."""


class OptimalPolicy:
    """Optimal play in every position of one game. It can be pickled.

    Get one from `optimal_policy`, or from `Results.policy` for a kept game. Positions that can
    arise in the game are looked up. Other positions are solved when they are asked for, but the
    policy of a kept game refuses those that would take more than about a second.

    Attributes
    ----------
    rules : Rules
        The rules of the game.
    start : Position
        The position before the first round.
    """

    def __init__(self, game: Game, exact: bool, kept: Tablebase | None = None) -> None:
        self.rules = game.rules
        self.start = game.start
        self._game = game
        self._kept = kept
        self._values = ExactValues(game.rules) if exact else self._tablebase

    def __call__(self, position: Position, prize: int) -> dict[int, float]:
        """Return an optimal probability for each card in my hand. Other mixes may be optimal too.

        `prize` is the prize that is turned up, and `position.prizes` includes it.
        """
        position = self._read(position)
        strategy = self.upcard(position, prize).strategy
        return dict(zip(position.mine, map(float, strategy), strict=True))

    def _repr_html_(self) -> str:
        """Return an HTML table of the first round's optimal bids. The whole policy is too large."""
        prizes = sorted(set(self.rules.upcards(self.start.prizes)))
        upcards = [self.upcard(self.start, prize) for prize in prizes]
        return mixes_as_html(
            f"{self.rules.describe()} The first round of an optimal policy.", self.start, upcards
        )

    @property
    def error_bound(self) -> float:
        """An upper bound on the error of every value that is looked up. It is 0 for fractions."""
        return self._values.error_bound

    def upcard(self, position: Position, prize: int) -> Upcard:
        """Solve a position's matrix game when `prize`, one of its `prizes`, is turned up."""
        game = Game(self.rules, self._read(position), self._game.tolerance)
        prize = read_upcard(game, prize)
        if game.cards <= self._game.cards:
            with contextlib.suppress(KeyError):
                return solve_upcard(self._values, game.start, prize)
        if (
            self._kept
            and limits.solving(game, False).core_seconds > _MOST_SECONDS_BESIDE_A_KEPT_GAME
        ):
            raise InputError(
                f"this position cannot arise in the kept game: {self._what_to_check(game.start)}. "
                "Without the kept game it can be solved afresh, which takes longer"
            )
        named("tolerance", check_tolerance, game.problem())
        limits.require_solvable(game, exact=False)
        return solve_upcard(values_of(game, exact=False), game.start, prize)

    def lookup(self, positions: Positions) -> Answers:
        """Look up many positions at once. Each must be able to arise in this game."""
        from gamesweep.solvers.bidding.optimal.lookup import look_up

        return look_up(self._tablebase, self._columns, self._columns.read(positions))

    def sample(
        self,
        count: int,
        *,
        seed: int = 0,
        explore: float = EXPLORE,
        distinct: bool = False,
        undecided: bool = False,
    ) -> tuple[Positions, Answers]:
        """Play seeded games, and return their positions and answers as training data.

        The rows are in the order of play, and the same `seed` gives the same rows. The last round
        of each game is left out, because it has no choice.

        Parameters
        ----------
        count : int
            The number of positions, up to 10 million. If the filters leave fewer in the game,
            those are returned with a warning.
        explore : float, default 0.2
            The probability that a bid is drawn from the whole hand, not from the optimal mix.
        distinct : bool, default False
            Keep only the first occurrence of each position with its upcard.
        undecided : bool, default False
            Leave out positions whose value is +1 or -1 to within `error_bound`: those in which
            one player can force a win. In a game for points, no position is left out.
        """
        count = named("count", parse_whole, count, 1, MOST_SAMPLED_IN_MEMORY)
        seed = named("seed", parse_whole, seed, 0)
        return sampler_of(self, explore, distinct, undecided).sample(count, seed)

    @functools.cached_property
    def _tablebase(self) -> Tablebase:
        from gamesweep.solvers.bidding.compiled import Tablebase

        return self._kept or Tablebase.solve(self._game.problem())

    @functools.cached_property
    def _columns(self) -> Columns:
        from gamesweep.solvers.bidding.batches.columns import Columns

        return Columns(self._game)

    def _read(self, position: Position) -> Position:
        if not isinstance(position, Position):
            raise InputError(f"give a Position(mine, theirs, prizes, lead), not {quoted(position)}")
        return read_position(self.rules, **vars(position))

    def _what_to_check(self, position: Position) -> str:
        start = self.start
        if not {*position.mine, *position.theirs} <= {*start.mine}:
            return f"its cards are {spell_cards(start.mine)}"
        if position.prizes not in self._game.problem().prize_sets(len(position.prizes)):
            order = ", in that order" if self.rules.face_up else ""
            return f"its prizes are {spell_cards(start.prizes)}{order}"
        pot = f" with {position.pot} in the pot" if position.pot else ""
        return f"the cards and prizes that are spent cannot give a lead of {position.lead}{pot}"


def sampler_of(
    policy: OptimalPolicy, explore: object, distinct: object, undecided: object
) -> Sampler:
    """Validate the options of `OptimalPolicy.sample`, and return a sampler that applies them."""
    from gamesweep.solvers.bidding.optimal.sampling import Sampler

    return Sampler(
        policy.lookup,
        policy._columns,
        policy._tablebase.error_bound,
        float(named("explore", parse_chance, explore)),
        named("distinct", parse_switch, distinct),
        named("undecided", parse_switch, undecided),
    )


def payoff_matrices_of(
    policy: OptimalPolicy, positions: Positions
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the payoff matrices of all the positions in chunks, as (row numbers, matrices)."""
    from gamesweep.solvers.bidding.optimal.lookup import payoff_matrices

    return payoff_matrices(policy._tablebase, policy._columns, positions)

"""Solving one bidding game: a single position, or every position as a policy."""

from collections.abc import Iterable
from functools import partial
from typing import TypedDict, Unpack

from gamesweep.solvers.bidding.estimates import limits
from gamesweep.solvers.bidding.game import MOST_EXACT_CARDS, Game, read_game, read_upcard
from gamesweep.solvers.bidding.optimal.policy import OptimalPolicy
from gamesweep.solvers.bidding.optimal.solution import (
    Solution,
    solve_start,
    solve_upcard,
    values_of,
)
from gamesweep.solvers.numbers import parse_switch, unknown

Cards = Iterable[int] | str | None


class Description(TypedDict, total=False):
    """The keyword arguments that describe a game. `solve` documents them."""

    prizes: Cards
    mine: Cards
    theirs: Cards
    lead: int | str
    pot: int | str
    objective: str
    ordering: Iterable[int] | str
    ties: str
    negative: str
    tolerance: float | str | None


def solve(
    cards: int | str | None = None,
    *,
    upcard: int | str | None = None,
    exact: bool | None = None,
    force: bool = False,
    **description: Unpack[Description],
) -> Solution:
    """Solve the opening of a bidding game, or any later position.

    Parameters
    ----------
    cards : int, optional
        Both hands and the prizes are 1 to `cards`.
    upcard : int, optional
        The prize that has been turned up already. `prizes` need not repeat it.
    exact : bool, optional
        Solve in fractions, or else in floats with an error bound. The default is fractions for up
        to 5 cards.
    force : bool, default False
        Start even if the estimate is over an hour or 16 GB.
    prizes : sequence of int, optional
        The prizes left, in place of 1 to `cards`. They may repeat or be negative.
    mine, theirs : sequence of int, optional
        My hand and the rival's, for a later position.
    lead, pot : int, default 0
        My lead so far, and the points carried over from ties.
    objective : {"win", "points"}, default "win"
        Whether the payoff is +1, 0 or -1, or the final margin.
    ordering : str or sequence of int, default "shuffled"
        "shuffled", "ascending", "descending", "face-up" (the order of `prizes`), or an order.
    ties : {"discard", "split", "carry"}, default "discard"
        What happens to a tied prize. Splitting it is the same game as discarding it.
    negative : {"highest", "lowest"}, default "highest"
        Which bid takes a negative prize. In Hol's der Geier (Raj) it is the lowest.
    tolerance : float, optional
        The largest acceptable `error_bound`, such as 1e-3. This is quicker, but gives no ranges.

    Raises
    ------
    InputError
        If an argument is invalid, or if the game is too large and `force` is false.

    Examples
    --------
    >>> from gamesweep import bidding
    >>> solution = bidding.solve(mine=[1, 2, 3], theirs=[1, 2, 4], prizes=[1, 2, 4], lead=3)
    >>> print(solution.value, "with", *solution.upcards[-1].strategy)
    4/9 with 1/3 2/3 0
    """
    game = described(cards, description, upcard)
    prize = None if upcard is None else read_upcard(game, upcard)
    exact = is_exact(game, exact)
    limits.require_solvable(game, exact, force)
    return solve_start(game, partial(solve_upcard, values_of(game, exact)), prize)


def optimal_policy(
    cards: int | str | None = None,
    *,
    exact: bool | None = None,
    force: bool = False,
    **description: Unpack[Description],
) -> OptimalPolicy:
    """Solve a game once, and return a policy that plays optimally in every position.

    The arguments are as for `solve`. Call the policy with a position and the prize turned up, or
    pass a batch of positions to its `lookup`.

    Examples
    --------
    >>> from gamesweep import bidding
    >>> optimal = bidding.optimal_policy(4)
    >>> {bid: round(probability, 2) for bid, probability in optimal(optimal.start, 2).items()}
    {1: 0.19, 2: 0.12, 3: 0.69, 4: 0.0}
    """
    game = described(cards, description)
    exact = is_exact(game, exact)
    limits.require_solvable(game, exact, force, whole=True)
    return OptimalPolicy(game, exact)


def is_exact(game: Game, exact: bool | None = None) -> bool:
    return game.cards <= MOST_EXACT_CARDS if exact is None else parse_switch(exact)


def described(cards: object, description: Description, upcard: object = None) -> Game:
    """Read a game from keyword arguments, and suggest the right name for a misspelt one."""
    for key in description:
        if key not in Description.__annotations__:
            raise unknown("argument", key, Description.__annotations__)
    return read_game(cards, upcard=upcard, **description)

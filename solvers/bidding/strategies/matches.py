"""Play a match of the bidding game between any two policies."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.optimal.api import Description
from gamesweep.solvers.bidding.strategies.measures import FEWEST_GAMES, MOST_GAMES, search_for_reply
from gamesweep.solvers.bidding.strategies.names import BEST_REPLY, OPTIMAL, read_name
from gamesweep.solvers.errors import InputError, TooLargeError
from gamesweep.solvers.numbers import named, parse_switch, parse_whole
from gamesweep.solvers.progress import Progress

if TYPE_CHECKING:
    import numpy as np

    from gamesweep.solvers.bidding.strategies.base import Strategy

USUAL_GAMES = 100_000
_USUAL_SINGLE_GAMES, _WORK_OF_A_SINGLE_ROUND = 10_000, 100
"""For a bot that remembers earlier rounds, whose games are played one at a time."""
_MOST_WORK_BY_DEFAULT = 15_000_000
_MOST_WORK_IF_ASKED = 300_000_000
"""The most work for an exact match, by default and with `exact=True`, in pairs of bids played.

The default takes a few seconds.
"""


@dataclass(frozen=True)
class Match:
    """The result of a bidding match between two policies, from the first policy's side.

    Attributes
    ----------
    win, draw, loss : float
        The probabilities that the first policy ends with more points, as many, or fewer.
    margin : float
        The mean of its points minus the second's, including any head start.
    error : float
        The standard error of `margin`. It is 0 if the match is exact.
    win_error, draw_error, loss_error : float
        The standard errors of the three probabilities. They are 0 if the match is exact.
    games : int
        The number of games that were sampled. It is 0 if the match is exact.
    """

    win: float
    draw: float
    loss: float
    margin: float
    error: float = 0.0
    win_error: float = 0.0
    draw_error: float = 0.0
    loss_error: float = 0.0
    games: int = 0

    @property
    def exact(self) -> bool:
        """Whether every possible game was counted, so that only floating-point error remains."""
        return not self.games


def match(
    first: Any,
    second: Any,
    cards: int | str | None = None,
    *,
    exact: bool | None = None,
    games: int | str | None = None,
    seed: int = 0,
    batch: bool = False,
    force: bool = False,
    progress: bool = True,
    **description: Unpack[Description],
) -> Match:
    """Play two policies against each other, exactly if that is quick, and otherwise by sampling.

    The choice depends on how many positions the policies reach, never on the machine's speed.

    Parameters
    ----------
    first, second : str, callable, OptimalPolicy, BestReply or OpenSpiel policy
        The first plays as "me", so `mine` and `lead` are its own. Each one is:

        - a name: "random", "prize", "prize+1", "highest", "lowest", "optimal", or "best-reply"
          for the best reply to the other policy;
        - a function of a `Position` and the prize turned up, or of one batch of `Positions`, as
          `exploitability` describes it. It sees the game from its own seat;
        - a solved game or a best reply;
        - an OpenSpiel policy, which plays as player 0 if it is first and player 1 if second.
    exact : bool, optional
        True allows twenty times the usual work for an exact answer, and raises an error if that is
        not enough. False always samples.
    games : int, optional
        Sample this many games. If it is not given, a sampled match has 100,000, or 10,000
        with a bot that remembers earlier rounds.
    seed : int, default 0
        The same seed gives the same games, unless a function draws its own random numbers.
    batch : bool, default False
        Whether a function takes `Positions`, if its signature allows both one and two arguments.
    cards, force, progress, **description
        As for `exploitability`. `force` applies to computing "optimal" and "best-reply".

    Examples
    --------
    >>> from gamesweep import bidding
    >>> result = bidding.match("prize", "random", 5)
    >>> round(result.win, 4), result.margin, result.error
    (0.8667, 4.0, 0.0)
    """
    from gamesweep.solvers.bidding.strategies import memory, playing
    from gamesweep.solvers.bidding.strategies.adapting import game_for

    game, seed = game_for([first, second], cards, description), named("seed", parse_whole, seed, 0)
    exact, count = read_method(exact, games)
    most_work = _MOST_WORK_IF_ASKED if exact else _MOST_WORK_BY_DEFAULT
    with Progress(named("progress", parse_switch, progress)) as shown:
        one, two = _strategies([first, second], game, batch, force, shown)
        try:
            with memory.refusing_memory([one, two]):
                result = _if_exact(exact, lambda: playing.exact_margins(one, two, most_work, shown))
                margins = playing.sampled_margins(one, two, count, seed, shown)
                return result or _sampled_result(margins, count)
        except memory.MemoryFoundError:
            players = memory.players_apart(one, two)
        most_games = most_work / (_WORK_OF_A_SINGLE_ROUND * game.cards)
        result = _if_exact(exact, lambda: memory.every_game(game, players, most_games))
        count = _USUAL_SINGLE_GAMES if games is None else count
        return result or _sampled_result(
            memory.sampled_games(game, players, count, seed, shown), count
        )


def _if_exact(
    exact: bool | None, play: Callable[[], tuple[np.ndarray, np.ndarray]]
) -> Match | None:
    """Return the exact result, or None if sampling is wanted or may take its place."""
    from gamesweep.solvers.bidding.strategies.user import DrawnBidsError

    try:
        return None if exact is False else _exact_result(*play())
    except (TooLargeError, DrawnBidsError):
        if exact:
            raise
    return None


def read_method(exact: object, games: object) -> tuple[bool | None, int]:
    """Validate a match's options. Return whether to play it exactly, and the games to sample.

    The first is None if the user has left the choice open.
    """
    wanted = None if exact is None else named("exact", parse_switch, exact)
    if games is None:
        return wanted, USUAL_GAMES
    if wanted:
        raise InputError("an exact match samples no games: leave out games, or exact")
    return False, named("games", parse_whole, games, FEWEST_GAMES, MOST_GAMES)


def _strategies(
    policies: list[Any], game: Game, batch: object, force: bool, progress: Progress
) -> list[Strategy]:
    from gamesweep.solvers.bidding.strategies.adapting import (
        as_strategy,
        solve_for_play,
        takes_batches,
    )

    names = [read_name(each) if isinstance(each, str) else None for each in policies]
    batch = named("batch", parse_switch, batch)
    if OPTIMAL in names:
        optimal = solve_for_play(game, force)
        policies = [
            optimal if name == OPTIMAL else each for name, each in zip(names, policies, strict=True)
        ]

    def strategy(seat: int) -> Strategy:
        policy, seen = policies[seat], game.mirrored() if seat else game
        adapted = as_strategy(policy, seen, takes_batches(policy, default=batch), seat)
        adapted.label = f"the {('first', 'second')[seat]} strategy"
        return adapted

    if BEST_REPLY not in names:
        return [strategy(0), strategy(1)]
    answered = strategy(seat := 1 - names.index(BEST_REPLY))
    _, reply = search_for_reply(answered, True, force, progress)
    return [reply, answered] if seat else [answered, reply]


def _exact_result(margins: np.ndarray, probabilities: np.ndarray) -> Match:
    """Build a `Match` from final margins and their probabilities, rounding off float noise."""
    chances = (probabilities[rows].sum() for rows in (margins > 0, margins == 0, margins < 0))
    win, draw, loss = (float(f"{chance:.12g}") for chance in chances)
    decimals = 13 - len(str(abs(margins).max()))
    return Match(win, draw, loss, round(float(margins @ probabilities), decimals) + 0.0)


def _sampled_result(batches: Iterable[np.ndarray], games: int) -> Match:
    import numpy as np

    counts, origin, total, squares = np.zeros(3, int), None, 0.0, 0.0
    for margins in batches:
        counts += np.bincount(1 - np.sign(margins), minlength=3)
        # Measuring from one of the margins keeps the variance accurate when all are huge.
        origin = float(margins[0]) if origin is None else origin
        total += float((margins - origin).sum())
        squares += float(np.square(margins - origin).sum())
    win, draw, loss = chances = (counts / games).tolist()
    variances = [max(squares / games - (total / games) ** 2, 0), *(p * (1 - p) for p in chances)]
    error, win_error, draw_error, loss_error = (math.sqrt(v / (games - 1)) for v in variances)
    margin = round((origin or 0) + total / games, 10)
    return Match(win, draw, loss, margin, error, win_error, draw_error, loss_error, games)

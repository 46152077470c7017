"""Measure a bidding policy: its best reply, its exploitability and the payoff its bids lose."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist, fmean
from typing import TYPE_CHECKING, Any, Unpack

from gamesweep.solvers.bidding.estimates import limits
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.optimal.api import Description, is_exact, solve
from gamesweep.solvers.bidding.optimal.policy import OptimalPolicy
from gamesweep.solvers.bidding.strategies.reply import BestReply
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_switch, parse_whole, quoted
from gamesweep.solvers.progress import Progress

if TYPE_CHECKING:
    from gamesweep.solvers.bidding.strategies.base import Strategy

FEWEST_GAMES, MOST_GAMES = 100, 10**8


def exploitability(
    policy: Any,
    cards: int | str | None = None,
    *,
    batch: bool = False,
    player: int | None = None,
    force: bool = False,
    progress: bool = True,
    **description: Unpack[Description],
) -> float:
    """Compute how much less than the game's value a policy earns against the best reply to it.

    The result is in the units of the objective, and 0 for an optimal policy. The policy is asked
    only in positions that it can reach and in which its bid matters. It must return its
    probabilities, not a bid drawn from them.

    Parameters
    ----------
    policy : callable, str, OptimalPolicy, BestReply or OpenSpiel policy
        A function `policy(position, prize)` that returns a bid, `{bid: probability}`, or a
        probability for each card of the hand or of the game. If it has a parameter `history`, that
        gets the earlier rounds, each as (prize, its card, the rival's card). See `match` for the
        other kinds.
    cards : int, optional
        Both hands and the prizes are 1 to `cards`. A solved game, a best reply or an OpenSpiel
        policy has its own.
    batch : bool, default False
        Call the function with `Positions`. It then returns a bid or a row for each position.
    player : {0, 1}, optional
        The player of an OpenSpiel policy to measure. By default the result is the mean over the
        players that the policy has, as OpenSpiel defines exploitability.
    progress : bool, default True
        Show progress on standard error if the call takes more than a few seconds.
    force, **description
        As for `solve`. The description gives the rules and the start.

    Examples
    --------
    >>> from gamesweep import bidding
    >>> bidding.exploitability(lambda position, prize: prize, 4, objective="points")
    2.0
    """
    from gamesweep.solvers.bidding.strategies.adapting import game_for

    game = game_for([policy], cards, description)
    strategies = _strategies(policy, game, batch, player, force)
    _require_value(game, force)
    with Progress(named("progress", parse_switch, progress)) as shown:
        earned = fmean(search_for_reply(each, False, force, shown)[0] for each in strategies)
    return max(0.0, _value(game) - earned)


def best_reply(
    policy: Any,
    cards: int | str | None = None,
    *,
    batch: bool = False,
    player: int | None = None,
    force: bool = False,
    progress: bool = True,
    **description: Unpack[Description],
) -> BestReply:
    """Compute the policy that gains the most against a given one.

    The arguments are those of `exploitability`, except that `player` defaults to the first that an
    OpenSpiel policy has. The given policy plays as "me", and the reply takes the rival's seat.

    Examples
    --------
    >>> from gamesweep import bidding
    >>> reply = bidding.best_reply("prize", 5, objective="points")
    >>> reply.exploitability, bidding.match("prize", reply).margin
    (5.0, -5.0)
    """
    from gamesweep.solvers.bidding.strategies.adapting import game_for

    game = game_for([policy], cards, description)
    strategy = _strategies(policy, game, batch, player, force)[0]
    _require_value(game, force)
    with Progress(named("progress", parse_switch, progress)) as shown:
        earned, reply = search_for_reply(strategy, True, force, shown)
    return BestReply(strategy, reply, 0.0 - earned, max(0.0, _value(game) - earned))


def search_for_reply(
    strategy: Strategy, keep_reply: bool, force: bool, progress: Progress
) -> tuple[float, Strategy]:
    """Return a strategy's expected payoff against its best reply, and that reply.

    The reply holds no bids unless `keep_reply` is true.
    """
    from gamesweep.solvers.bidding.strategies.memory import refusing_memory
    from gamesweep.solvers.bidding.strategies.reply_search import search_positions
    from gamesweep.solvers.bidding.strategies.reply_tree import search_tree

    search = search_tree if strategy.needs_history else search_positions
    with refusing_memory([strategy]):
        return search(strategy, keep_reply, force, progress)


@dataclass(frozen=True, repr=False)
class SampledCost:
    """The expected payoff that a policy's bids lose in a game against the optimum.

    This is a lower bound on exploitability, not exploitability itself.

    Attributes
    ----------
    mean : float
        The mean over the games.
    low, high : float
        A 95% interval for the mean, widened by the error bound of the optimal policy.
    games : int
        The number of games played.
    """

    mean: float
    low: float
    high: float
    games: int

    def __repr__(self) -> str:
        return (
            f"Its bids cost {self.mean:z.4f} a game (95% interval {self.low:z.4f} to "
            f"{self.high:z.4f}, from {self.games:,} games against the optimum). This is not "
            "exploitability: a rival who knows the policy takes at least as much."
        )


def sampled_cost(
    policy: Any,
    optimal: OptimalPolicy,
    *,
    games: int = 10_000,
    seed: int = 0,
    batch: bool = False,
    player: int | None = None,
    progress: bool = True,
) -> SampledCost:
    """Estimate how much a policy's bids lose, from seeded games against an optimal policy.

    It adds up the expected loss of each mix, so the luck of the draws adds little noise. Use it for
    games that are too large for `exploitability`, whose arguments it shares. `optimal` is the
    opponent and sets the game.
    """
    import numpy as np

    from gamesweep.solvers.bidding.strategies.memory import refusing_memory
    from gamesweep.solvers.bidding.strategies.playing import sampled_costs

    if not isinstance(optimal, OptimalPolicy):
        raise InputError(
            f"{quoted(optimal)} is not an optimal policy: give results.policy() or "
            "optimal_policy(...)"
        )
    games = named("games", parse_whole, games, FEWEST_GAMES, MOST_GAMES)
    strategy = _strategies(policy, Game(optimal.rules, optimal.start), batch, player, False)[0]
    seed = named("seed", parse_whole, seed, 0)
    with Progress(named("progress", parse_switch, progress)) as shown, refusing_memory([strategy]):
        costs = np.concatenate([*sampled_costs(strategy, optimal.lookup, games, seed, shown)])
    mean, standard_error = float(costs.mean()), float(costs.std(ddof=1)) / math.sqrt(games)
    margin = NormalDist().inv_cdf(0.975) * standard_error + 2 * optimal.error_bound
    return SampledCost(mean, max(mean - margin, 0.0), mean + margin, games)


def _strategies(
    policy: Any, game: Game, batch: object, player: object, force: bool
) -> list[Strategy]:
    """Return a strategy for the chosen OpenSpiel player, or for each that the policy has."""
    from gamesweep.solvers.bidding.strategies.adapting import as_strategy, players_of

    players = players_of(policy)
    if player is not None:
        if (seat := named("player", parse_whole, player, 0, 1)) not in players:
            raise InputError(f"the policy has no part for player {seat}: leave out player")
        players = [seat]
    return [as_strategy(policy, game, batch, seat, force) for seat in players]


def _require_value(game: Game, force: bool) -> None:
    """Raise `TooLargeError` if the game must be solved for its value and is too large to solve."""
    if game != game.mirrored():
        limits.require_solvable(game, is_exact(game), force)


def _value(game: Game) -> float:
    """Return the value of the game, which is 0 if both seats are alike."""
    if game == game.mirrored():
        return 0.0
    return float(solve(force=True, **game.keywords()).value)

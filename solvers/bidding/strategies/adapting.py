"""Turning each kind of policy that a user may give into a `Strategy`, and finding its game."""

import contextlib
import copy
import functools
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from gamesweep.solvers.bidding.batches.playouts import on_hands
from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.game import Game
from gamesweep.solvers.bidding.game.inputs import is_order
from gamesweep.solvers.bidding.optimal.api import Description, described, optimal_policy
from gamesweep.solvers.bidding.optimal.policy import OptimalPolicy
from gamesweep.solvers.bidding.strategies.base import History, Strategy
from gamesweep.solvers.bidding.strategies.builtin import RULES_OF_THUMB
from gamesweep.solvers.bidding.strategies.from_openspiel import (
    OpenSpielStrategy,
    is_openspiel_policy,
    keywords_of_game,
)
from gamesweep.solvers.bidding.strategies.memory import Bot
from gamesweep.solvers.bidding.strategies.names import BEST_REPLY, OPTIMAL, read_name
from gamesweep.solvers.bidding.strategies.reply import BestReply, strategy_of
from gamesweep.solvers.bidding.strategies.user import UserStrategy, takes_history
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_switch, quoted


def knows_its_game(policy: object) -> bool:
    if is_openspiel_policy(policy):
        return hasattr(policy, "game")
    return isinstance(policy, OptimalPolicy | BestReply)


def game_for(policies: Sequence[Any], cards: object, description: Mapping[str, Any]) -> Game:
    """Return the bidding game that the policies are to play. They are listed in seat order.

    An OpenSpiel policy supplies whatever is not given. A solved game or a best reply does so if
    the size of the game is not given.
    """
    given: dict[str, Any] = dict(description)
    size_is_given = (
        cards is not None
        or given.get("prizes") is not None
        or is_order(given.get("ordering", "shuffled"))
    )
    for seat, policy in enumerate(policies):
        if is_openspiel_policy(policy) and knows_its_game(policy):
            defaults = keywords_of_game(policy.game)
            own_cards = defaults.pop("cards")
            return described(
                cards if size_is_given else own_cards, cast(Description, defaults | given)
            )
        if isinstance(policy, OptimalPolicy | BestReply) and not size_is_given:
            own = Game(policy.rules, policy.start)
            defaults = (own.mirrored() if seat else own).keywords()
            return described(None, cast(Description, defaults | given))
    return described(cards, cast(Description, given))


def as_strategy(
    policy: Any, game: Game, batch: object = False, seat: int = 0, force: bool = False
) -> Strategy:
    """Convert a user's policy (a name, function or solved game) to a `Strategy` for `game`.

    `seat` is the player whose part of an OpenSpiel policy is used, if the policy has both.
    """
    if isinstance(policy, str):
        if (name := read_name(policy)) == BEST_REPLY:
            raise InputError(f"{BEST_REPLY} needs a strategy to reply to: name another one")
        if name != OPTIMAL:
            return RULES_OF_THUMB[name](game)
        policy = solve_for_play(game, force)
    if isinstance(policy, OptimalPolicy):
        if policy.error_bound and (_plays(policy, game) or _plays(policy, game.mirrored())):
            return _OptimalStrategy(game, policy)
        return UserStrategy(game, functools.lru_cache(1 << 16)(policy), batch=False)
    if isinstance(policy, BestReply):
        if not _plays(policy, game):
            raise InputError(
                "the best reply was computed for another game or for the other seat: give the "
                "same rules as to best_reply, and let the reply be the second strategy"
            )
        return copy.copy(strategy_of(policy))
    if is_openspiel_policy(policy):
        players = players_of(policy)
        return OpenSpielStrategy(game, policy, seat if seat in players else players[0])
    if hasattr(policy, "step") and not callable(policy):
        raise InputError(
            "an agent or a bot is not a policy: wrap an OpenSpiel agent in "
            "open_spiel.python.rl_agent_policy.RLAgentPolicy, or give the bot's policy"
        )
    if not callable(policy):
        raise InputError(f"a policy is a function of a position and a prize, not {quoted(policy)}")
    batch = named("batch", parse_switch, batch)
    if takes_batches(policy, default=batch) != batch:
        raise InputError(
            "a policy takes a position and a prize, or with batch=True one batch of positions: "
            f"give batch={not batch}"
        )
    return UserStrategy(game, policy, batch=True) if batch else Bot(game, policy)


def solve_for_play(game: Game, force: bool) -> OptimalPolicy:
    """Return a bidding game's optimal policy in floats, which is far quicker than in fractions."""
    return optimal_policy(exact=False, force=force, **game.keywords())


def players_of(policy: Any) -> list[int]:
    """Return the player numbers that an OpenSpiel policy can play, or [0] for any other policy."""
    return [*getattr(policy, "player_ids", (0, 1))] if is_openspiel_policy(policy) else [0]


def takes_batches(policy: Any, default: bool) -> bool:
    """Tell by its signature whether a function takes a batch, or a position and a prize."""
    one, two = _accepts(policy, 1), _accepts(policy, 2)
    return default if one == two else one


def _accepts(policy: Any, arguments: int) -> bool:
    history = {"history": ()} if takes_history(policy) else {}
    with contextlib.suppress(TypeError, ValueError):
        inspect.signature(policy).bind(*range(arguments), **history)
        return True
    return False


def _plays(policy: OptimalPolicy | BestReply, game: Game) -> bool:
    """Tell whether a policy was computed for this game, though perhaps for the other objective."""
    rules = replace(policy.rules, objective=game.rules.objective)
    return (rules, policy.start) == (game.rules, game.start)


class _OptimalStrategy(Strategy):
    work = 15

    def __init__(self, game: Game, policy: OptimalPolicy) -> None:
        super().__init__(game)
        self._policy = policy

    def answer(self, positions: Positions, history: History) -> np.ndarray:
        return on_hands(self._policy.lookup(positions).strategy, positions.mine)

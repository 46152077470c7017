"""Optimal play, or any other of our strategies, in OpenSpiel's own Goofspiel.

Both of its forms work: the simultaneous one and the turn-based one. OpenSpiel's action for a card
is the card's value minus one.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from gamesweep.solvers.bidding.game import read_game
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.bidding.optimal.api import optimal_policy
from gamesweep.solvers.bidding.optimal.policy import OptimalPolicy
from gamesweep.solvers.bidding.strategies.adapting import as_strategy, takes_batches
from gamesweep.solvers.bidding.strategies.from_openspiel import (
    Rounds,
    is_simultaneous,
    keywords_of_game,
    read_state,
    read_tensor,
)
from gamesweep.solvers.errors import InputError, TooLargeError
from gamesweep.solvers.numbers import named, parse_whole, quoted

try:
    from open_spiel.python import policy as policies
    from open_spiel.python import rl_agent, rl_environment
    from open_spiel.python.bots.policy import PolicyBot
except ImportError:
    raise ImportError("OpenSpiel needs an extra: pip install 'gamesweep[openspiel]'") from None

__all__ = ["Agent", "Bot", "Policy"]


class Policy(policies.Policy):
    """An OpenSpiel policy for both players. It can be pickled.

    Parameters
    ----------
    game : pyspiel.Game
        Goofspiel for two players with open bids, simultaneous or turn-based.
    optimal : OptimalPolicy, optional
        The solved game, such as `results.policy()`. Without it, the game is solved here.
    strategy : str, callable or BestReply, optional
        Another strategy to play in place of the optimum, in any form that `bidding.match` takes.

    Examples
    --------
    >>> import pyspiel
    >>> from gamesweep.openspiel import Policy
    >>> game = pyspiel.load_game("goofspiel", {"num_cards": 3, "points_order": "descending"})
    >>> Policy(game).action_probabilities(game.new_initial_state(), 0)
    {0: 0.0, 1: 0.0, 2: 1.0}
    """

    def __init__(
        self, game: Any, optimal: OptimalPolicy | None = None, *, strategy: Any = None
    ) -> None:
        keywords = keywords_of_game(game)
        super().__init__(game, [0, 1])
        if optimal is not None and strategy is not None:
            raise InputError("give optimal or strategy, not both")
        self._own_game, self._strategy = read_game(**keywords), strategy
        self.optimal = _optimal_for(keywords, optimal) if strategy is None else None
        self._start_caching()

    def _start_caching(self) -> None:
        self._mix: Callable[..., dict[int, float]]
        if self.optimal is not None:
            self._mix, self._needs_history = functools.lru_cache(1 << 16)(self.optimal), False
        else:
            batch = takes_batches(self._strategy, default=False)
            strategy = as_strategy(self._strategy, self._own_game, batch)
            self._mix, self._needs_history = strategy.mix_in, strategy.needs_history

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_mix"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._start_caching()

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        """Return the probability of each legal action of a player who has to bid in `state`.

        The simultaneous form needs `player_id`, which is 0 or 1.
        """
        if state.is_terminal() or state.is_chance_node():
            raise InputError("nobody bids in this state: it is a chance node, or the game is over")
        player = state.current_player() if player_id is None else player_id
        if player not in (0, 1):
            raise InputError("both players bid in this state: give player_id, 0 or 1")
        return self._actions(*read_state(self._own_game, state, player))

    def to_tabular(self, states: Any = None) -> Any:
        """Return the policy as a `TabularPolicy` over all states, or over those in `states`.

        `states` is a dict such as OpenSpiel's `get_all_states` returns.

        In the simultaneous form OpenSpiel gives both players the same information-state string.
        The table's keys therefore start with the player there, as in `"Player 1\\n..."`.
        """
        if not is_simultaneous(self.game):
            return super().to_tabular(states)
        table = _TableByPlayer(self.game, self.player_ids, states=states)
        for player, keys in enumerate(table.states_per_player):
            for row in map(table.state_lookup.get, keys):
                mix = self.action_probabilities(table.states[row], player)
                table.action_probability_array[row, list(mix)] = list(mix.values())
        return table

    def _actions(self, position: Position, prize: int, rounds: Rounds) -> dict[int, float]:
        mix = (
            self._mix(position, prize, rounds)
            if self._needs_history
            else self._mix(position, prize)
        )
        return {bid - 1: weight for bid, weight in mix.items()}


class _TableByPlayer(policies.TabularPolicy):
    """A tabular policy that keeps the two players of a simultaneous state apart."""

    def _state_key(self, state: Any, player: int) -> str:
        return f"Player {player}\n{super()._state_key(state, player)}"

    def __copy__(self, copy_action_probability_array: bool = True) -> Any:
        copied = super().__copy__(copy_action_probability_array)
        copied.__class__ = type(self)
        return copied


class Bot(PolicyBot):
    """An OpenSpiel bot that plays one seat, for `evaluate_bots`. It can be pickled.

    `player_id` is its seat, 0 or 1. The same `seed` draws the same bids. The other arguments are as
    for `Policy`.

    Examples
    --------
    >>> import pyspiel
    >>> from gamesweep.openspiel import Bot
    >>> game = pyspiel.load_game("goofspiel", {"num_cards": 3, "points_order": "descending"})
    >>> int(Bot(game, 0).step(game.new_initial_state()))
    2
    """

    def __init__(
        self,
        game: Any,
        player_id: int,
        optimal: OptimalPolicy | None = None,
        *,
        seed: int | None = None,
        strategy: Any = None,
    ) -> None:
        seat = named("player_id", parse_whole, player_id, 0, 1)
        super().__init__(seat, _generator(seed), Policy(game, optimal, strategy=strategy))

    def step_with_policy(self, state: Any) -> Any:
        """Return the (action, probability) pairs, and an action drawn from them, for `step`."""
        if isinstance(state, rl_environment.TimeStep):
            raise InputError(
                "a Bot takes a state: for the time steps of rl_environment, "
                "use gamesweep.openspiel.Agent(env, player_id)"
            )
        return super().step_with_policy(state)

    def __reduce__(self) -> tuple[Any, ...]:
        policy = self._policy
        rebuild = functools.partial(type(self), strategy=policy._strategy)
        return rebuild, (policy.game, self._player_id, policy.optimal), {"_rng": self._rng}


class Agent(rl_agent.AbstractAgent):
    """An agent for the training loop of OpenSpiel's `rl_environment`. It does not learn.

    It reads the position from the time step's tensor, with either type of observation. `game` may
    be an `rl_environment.Environment`. The arguments are otherwise as for `Bot`.

    Examples
    --------
    >>> from open_spiel.python.rl_environment import Environment
    >>> from gamesweep.openspiel import Agent
    >>> env = Environment("goofspiel", num_cards=3, points_order="descending")
    >>> Agent(env, 1).step(env.reset()).action
    2
    """

    def __init__(
        self,
        game: Any,
        player_id: int,
        optimal: OptimalPolicy | None = None,
        *,
        seed: int | None = None,
        strategy: Any = None,
    ) -> None:
        self.player_id = named("player_id", parse_whole, player_id, 0, 1)
        self._policy = Policy(getattr(game, "game", game), optimal, strategy=strategy)
        self._rng = _generator(seed)
        if self._policy._needs_history:
            raise InputError(
                "this strategy depends on the earlier rounds, which a time step does not hold: "
                "play it with Bot"
            )

    def step(self, time_step: Any, is_evaluation: bool = False) -> Any:
        """Choose a bid, and return a `StepOutput` with the `action` and every action's `probs`.

        Return None if the game is over or, in the turn-based form, if it is the other player's
        turn. `is_evaluation` is ignored.
        """
        if not hasattr(time_step, "observations"):
            raise InputError("an Agent takes a time step of rl_environment: for a state, use Bot")
        if time_step.last() or not time_step.observations["legal_actions"][self.player_id]:
            return None
        policy, tensor = self._policy, time_step.observations["info_state"][self.player_id]
        mix = policy._actions(*read_tensor(policy._own_game, policy.game, np.array(tensor)), ())
        probs = np.zeros(policy._own_game.cards)
        probs[list(mix)] = list(mix.values())
        return rl_agent.StepOutput(int(self._rng.choice(len(probs), p=probs)), probs)


def _optimal_for(keywords: dict[str, Any], optimal: object) -> OptimalPolicy:
    """Solve the game, or validate the solution that was given for it."""
    cards, game = keywords["cards"], read_game(**keywords)
    if optimal is None:
        try:
            return optimal_policy(**keywords)
        except TooLargeError:
            raise TooLargeError(
                f"{cards} cards are too many to solve here: sweep the game with keep = true, "
                "and give its results.policy() as optimal"
            ) from None
    if not isinstance(optimal, OptimalPolicy):
        raise InputError(
            f"{quoted(optimal)} is not an optimal policy: give results.policy(), or pass any "
            "other strategy as strategy=..."
        )
    if (optimal.rules, optimal.start) != (game.rules, game.start):
        raise InputError(
            f"the optimal policy is of another game: give one of {cards} cards, with the "
            f"objective {keywords['objective']}, the ordering {keywords['ordering']}, "
            "ties discarded and no head start"
        )
    return optimal


def _generator(seed: object) -> np.random.Generator:
    return np.random.default_rng(None if seed is None else named("seed", parse_whole, seed, 0))

"""Validate a user's strategy for a stochastic game, and convert it to chances of actions."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.stochastic.game import Menu, call, check_chances, show
from gamesweep.solvers.stochastic.graph import Explored
from gamesweep.solvers.stochastic.kernel.arrays import LOGIT, SEARCH

GivenStrategy = Callable[[Any], Sequence[Any]] | Mapping[Any, Sequence[Any]]


def read_method(select: object) -> int:
    """Return the kernel's method for the option `select`."""
    if select is not None and select != "logit":
        raise InputError(f'select is {show(select)}: give "logit", or leave it out')
    return SEARCH if select is None else LOGIT


def check_strategy(strategy: object, name: str = "the strategy") -> None:
    if not callable(strategy) and not isinstance(strategy, Mapping):
        raise InputError(
            f"{name} is {show(strategy)}: give a function or a dict from a state to each "
            "player's action, such as solution.strategy"
        )


def read_chances(strategy: GivenStrategy, explored: Explored) -> list[Any]:
    """Return a strategy's chance of each of a game's actions."""
    chances: list[Any] = []
    for state, menu in zip(explored.states, explored.menus, strict=True):
        if menu is not None:
            for actions, mix in zip(menu, read_mixes(strategy, state, menu), strict=True):
                total = sum(mix.values())
                own = [mix.get(action, 0) for action in actions or (None,)]
                chances.extend(own if total == 1 else [chance / total for chance in own])
    return chances


def read_guess(guess: GivenStrategy | None, explored: Explored) -> np.ndarray | None:
    """Return a guess's chance of each action. It may give None for a state or for a player.

    Those play evenly. A component for which it gives nothing at all gets NaN.
    """
    if guess is None:
        return None
    check_strategy(guess, "guess")
    graph, index = explored.graph, explored.index
    if isinstance(guess, Mapping) and guess and index.keys().isdisjoint(guess):
        start = show(explored.states[explored.start])
        raise InputError(f"guess has no state of the game: its keys must be states, as {start} is")
    is_guessed = np.zeros(len(index), bool)

    def completed(state: Hashable) -> Any:
        menu = explored.menus[index[state]] or ()
        given = guess.get(state) if isinstance(guess, Mapping) else guess(state)
        is_guessed[index[state]] = given is not None
        given = [None] * len(menu) if given is None else given
        if not isinstance(given, list | tuple) or len(given) != len(menu):
            return given
        return [
            {one: 1 / len(own) for one in own} if mix is None and None not in own else mix
            for mix, own in zip(given, menu, strict=True)
        ]

    chances = np.array(read_chances(completed, explored), float)
    is_guessed = np.logical_or.reduceat(is_guessed, graph.first_state[:-1])
    counts = np.diff(graph.first_action[graph.first_state[:-1], 0], append=len(chances))
    return np.where(np.repeat(is_guessed, counts), chances, np.nan)


def read_mixes(strategy: GivenStrategy, state: Hashable, menu: Menu) -> list[dict[Any, Any]]:
    """Return for each player the chance of each action that is played in a state.

    A player who does not move plays None. The strategy is not asked where nobody has a choice.
    """
    check_strategy(strategy)
    if all(len(actions) < 2 for actions in menu):
        return [{actions[0] if actions else None: 1} for actions in menu]
    given = strategy.get(state) if isinstance(strategy, Mapping) else strategy(state)
    source = call("strategy", state)
    if not isinstance(given, list | tuple) or len(given) != len(menu):
        raise InputError(
            f"{source} gave {show(given)}: give each of the {len(menu)} players an action, a dict "
            "of actions and their chances, or None if the player does not move"
        )
    return [_read_mix(source, *own) for own in zip(range(len(menu)), given, menu, strict=True)]


def _read_mix(source: str, player: int, given: Any, actions: tuple[Any, ...]) -> dict[Any, Any]:
    if not actions:
        return {None: 1}
    pairs = list(given.items()) if isinstance(given, Mapping) else [(given, 1)]
    for action, _ in pairs:
        if isinstance(action, np.ndarray) or action not in actions:
            raise InputError(
                f"{source} gave player {player} the action {show(action)}: "
                f"choose from {show(actions)}, or give a dict of actions and their chances"
            )
    check_chances(f"{source}, for player {player},", [chance for _, chance in pairs])
    return {action: chance for action, chance in pairs if chance}

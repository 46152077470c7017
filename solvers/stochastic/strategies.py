"""Validate a user's strategy for a stochastic game, and convert it to chances of actions."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.stochastic.game import Menu, call, check_chances, show

GivenStrategy = Callable[[Any], Sequence[Any]] | Mapping[Any, Sequence[Any]]


def read_mixes(strategy: GivenStrategy, state: Hashable, menu: Menu) -> list[dict[Any, Any]]:
    """Return for each player the chance of each action that is played in a state.

    A player who does not move plays None. The strategy is not asked where nobody has a choice.
    """
    if not callable(strategy) and not isinstance(strategy, Mapping):
        raise InputError(
            f"the strategy is {show(strategy)}: give a function or a dict from a state to each "
            "player's action, such as solution.strategy"
        )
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
        if action not in actions:
            raise InputError(
                f"{source} gave player {player} the action {show(action)}: "
                f"choose from {show(actions)}"
            )
    check_chances(f"{source}, for player {player},", [chance for _, chance in pairs])
    return {action: chance for action, chance in pairs if chance}

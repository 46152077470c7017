"""Games that are given as arrays of rewards and transitions, and not as rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.stochastic.game import CHANCE_TOLERANCE, Menu, show
from gamesweep.solvers.stochastic.graph import Listing

END = "end"
"""The state that follows the only move of a one-shot game."""


def from_arrays(rewards: Any, transitions: Any = None, *, discount: Any = None) -> "ArrayGame":
    """Make a game from arrays. Its states and actions are their indices, and it starts in state 0.

    Parameters
    ----------
    rewards : array, or a list with an array for each state
        Indexed by state, player, and each player's action, as in sgamesolver. Without `transitions`
        it is a one-shot game, indexed by player and each player's action, as in Nashpy and Gambit.
        A single matrix is then a zero-sum game, with the row player's payoffs.
    transitions : array, or a list with an array for each state
        The chances, indexed by state, each player's action, and the next state.
    discount : number, or one for each player

    Examples
    --------
    >>> from gamesweep import stochastic
    >>> dilemma = stochastic.from_arrays([[[3, 0], [5, 1]], [[3, 5], [0, 1]]])
    >>> stochastic.solve(dilemma, exact=False).strategy(0)
    ({1: 1.0}, {1: 1.0})
    """
    if transitions is None:
        if discount is not None:
            raise InputError("a game without transitions is played once: remove the discount")
        payoffs = _numbers("payoffs", rewards)
        payoffs = np.stack([payoffs, -payoffs]) if payoffs.ndim == 2 else payoffs
        _check_rewards("payoffs", payoffs, len(payoffs) if payoffs.ndim else 0)
        return ArrayGame([payoffs], [np.ones((*payoffs.shape[1:], 1), int)], 1, [END])
    if discount is None:
        raise InputError(
            "a game with transitions never ends: give a discount below 1, as in discount=0.95. "
            "For a one-shot game, give the players' payoffs in one list: from_arrays([A, B])"
        )
    rewards, transitions = _by_state("rewards", rewards), _by_state("transitions", transitions)
    if len(rewards) != len(transitions):
        raise InputError(
            f"axis 0, the state, has length {len(rewards)} in rewards and {len(transitions)} in "
            "transitions: give both an array for each state"
        )
    for state, (own, moves) in enumerate(zip(rewards, transitions, strict=True)):
        _check_rewards(f"rewards[{state}]", own, len(rewards[0]) if rewards[0].ndim else 0)
        _check_transitions(f"transitions[{state}]", moves, (*own.shape[1:], len(rewards)))
    return ArrayGame(rewards, transitions, discount, range(len(rewards)))


class ArrayGame:
    """The game that `from_arrays` returns. Every state is solved, even if no play reaches it."""

    start = 0

    def __init__(
        self,
        rewards: list[np.ndarray],
        transitions: list[np.ndarray],
        discount: Any,
        following: Sequence[Any],
    ) -> None:
        self._rewards, self._transitions, self._following = rewards, transitions, following
        self.players, self.discount = len(rewards[0]), discount

    def __repr__(self) -> str:
        return f"ArrayGame(states={len(self._rewards)}, players={self.players})"

    def actions(self, state: Any) -> Menu | None:
        if state == END:
            return None
        return tuple(tuple(range(count)) for count in self._rewards[state].shape[1:])

    def outcomes(self, state: int, chosen: tuple[int, ...]) -> list[tuple[Any, Any]]:
        return list(zip(self._transitions[state][chosen].tolist(), self._following, strict=True))

    def rewards(self, state: int, chosen: tuple[int, ...]) -> list[Any]:
        return [own.item(chosen) for own in self._rewards[state]]

    def payoffs(self, state: Any) -> list[int]:
        return [0] * self.players

    def _listing(self) -> Listing:
        """Return what `explore` would find by calling the methods above, but far sooner."""
        states = list(dict.fromkeys([*range(len(self._rewards)), *self._following]))
        chances = np.concatenate([own.reshape(-1, own.shape[-1]) for own in self._transitions])
        rewards = np.concatenate([own.reshape(self.players, -1).T for own in self._rewards])
        possible = chances != 0
        targets = np.broadcast_to(np.arange(len(states))[-chances.shape[1] :], chances.shape)
        menus = list(map(self.actions, states))
        counts = possible.sum(axis=1)
        return Listing(states, menus, counts, targets[possible], chances[possible], rewards, [])


def _by_state(name: str, given: Any) -> list[np.ndarray]:
    if not isinstance(given, Sequence | np.ndarray) or not np.iterable(given) or not len(given):
        raise InputError(f"{name} is {show(given)}: give an array for each state")
    return [_numbers(f"{name}[{state}]", own) for state, own in enumerate(given)]


def _numbers(name: str, given: Any) -> np.ndarray:
    """Return a copy as floats, or as Python's numbers if they are integers or Fractions."""
    try:
        array = np.array(given)
        floats = array.astype(float) if array.dtype.kind in "biufO" else None
    except (ValueError, TypeError):
        floats = None
    if floats is None:
        raise InputError(
            f"{name} is {show(given)}: give an array of numbers, whose rows are equally long"
        )
    if not np.isfinite(floats).all():
        place = np.argwhere(~np.isfinite(floats))[0].tolist()
        raise InputError(f"{name}{place} is {array[*place]}: give finite numbers")
    return floats if array.dtype.kind == "f" else array.astype(object)


def _check_rewards(name: str, rewards: np.ndarray, players: int) -> None:
    if rewards.shape[:1] != (players,) or rewards.ndim != players + 1 or not rewards.size:
        raise InputError(
            f"{name} has the shape {rewards.shape}: give axis 0 an item for each of the {players} "
            "players, and then one axis for each player's actions"
        )


def _check_transitions(name: str, chances: np.ndarray, shape: tuple[int, ...]) -> None:
    if chances.shape != shape:
        fault = "it needs an axis for each player's actions, and one for the next state"
        if chances.ndim == len(shape):
            axis = np.flatnonzero(np.not_equal(chances.shape, shape))[0]
            meaning = "the next state" if axis == len(shape) - 1 else f"player {axis}'s action"
            fault = f"axis {axis} is {meaning}, and needs the length {shape[axis]}"
        raise InputError(f"{name} has the shape {chances.shape}, and not {shape}: {fault}")
    wrong = (abs(chances.sum(axis=-1) - 1) > CHANCE_TOLERANCE) | (chances < 0).any(axis=-1)
    if wrong.any():
        chosen = np.argwhere(wrong)[0].tolist()
        raise InputError(
            f"{name}{chosen} has the chances {show(chances[*chosen].tolist())}, whose sum is "
            f"{chances[*chosen].sum()}: give numbers from 0 to 1 that sum to 1"
        )

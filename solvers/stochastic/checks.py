"""Validate a game's chances and payoffs for many parameter values, and explain any mistake."""

from typing import NamedTuple

import numpy as np

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.stochastic.game import CHANCE_TOLERANCE, call, show, wrong_chances
from gamesweep.solvers.stochastic.graph import Explored, Graph


class _Mistakes(NamedTuple):
    """Boolean arrays that mark a game's invalid numbers, one for each kind of mistake.

    Each is indexed by parameter point, and then by joint action, state or action.
    """

    chances: np.ndarray
    rewards: np.ndarray
    payoffs: np.ndarray
    preference: np.ndarray
    loop_rewards: np.ndarray
    loop_payoffs: np.ndarray


def has_mistake(graph: Graph, points: np.ndarray) -> np.ndarray:
    """Return, for each row of `points`, whether it holds an invalid chance, payoff or the like.

    A row has all the numbers of one game. `checked_floats` says what is wrong with it.
    """
    return np.any([found.any(axis=1) for found in _find(graph, points)], axis=0)


def checked_floats(explored: Explored) -> np.ndarray:
    """Return a game's numbers as floats, or raise an error that names the first mistake."""
    graph, floats = explored.graph, explored.numbers.astype(float)
    numbers = graph.split(explored.numbers)
    # The last in the order of solving is the nearest to the start.
    found = _Mistakes(*(np.flatnonzero(kind[0])[-1:] for kind in _find(graph, floats[None])))
    for joint in found.chances:
        chances = numbers.chance[graph.first_outcome[joint] : graph.first_outcome[joint + 1]]
        raise wrong_chances(call("outcomes", *explored.joint_action(joint)), list(chances))
    for joint in found.rewards:
        source = call("rewards", *explored.joint_action(joint))
        raise InputError(f"{source} gave {show(list(numbers.reward[joint]))}: give finite numbers")
    for state in found.payoffs:
        source = call("payoffs", explored.states[state])
        raise InputError(f"{source} gave {show(list(numbers.payoff[state]))}: give finite numbers")
    for action in found.preference:
        state = np.searchsorted(graph.first_action[:, -1], action, side="right")
        source = call("preference", explored.states[state])
        raise InputError(f"{source} gave {numbers.preference[action]}: give finite numbers")
    for joint in found.loop_rewards:
        raise InputError(
            f"{call('rewards', *explored.joint_action(joint))} gave "
            f"{show(list(numbers.reward[joint]))} at a step that can be repeated without end: "
            "give the game a discount below 1"
        )
    for state in found.loop_payoffs:
        one, other = (
            f"{call('payoffs', explored.states[k])} gave {show(list(numbers.payoff[k]))}"
            for k in (state, _first_of_component(graph)[state])
        )
        raise InputError(
            f"{one} and {other}, but play can circle through both states for ever: give all "
            "states of a loop the same payoffs, or give the game a discount below 1"
        )
    return floats


def _find(graph: Graph, points: np.ndarray) -> _Mistakes:
    numbers, outcomes = graph.split(points), graph.first_outcome[:-1]
    first = _first_of_component(graph)
    with np.errstate(invalid="ignore"):
        chances = ~(abs(np.add.reduceat(numbers.chance, outcomes, axis=1) - 1) <= CHANCE_TOLERANCE)
        if (negative := numbers.chance < 0).any():
            chances |= np.logical_or.reduceat(negative, outcomes, axis=1)
        other = numbers.payoff[:, first]
        differing = abs(numbers.payoff - other) > 1e-12 * abs(other)
    loop_rewards = (numbers.reward != 0).any(axis=2) & (numbers.discount == 1)
    if graph.has_rewards:
        loop_rewards &= graph.target[outcomes] >= np.repeat(first, np.diff(graph.first_joint))
    return _Mistakes(
        chances,
        ~np.isfinite(numbers.reward).all(axis=2),
        ~np.isfinite(numbers.payoff).all(axis=2),
        ~np.isfinite(numbers.preference),
        loop_rewards,
        differing.any(axis=2),
    )


def _first_of_component(graph: Graph) -> np.ndarray:
    return np.repeat(graph.first_state[:-1], np.diff(graph.first_state))

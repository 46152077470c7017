"""Validate a game's chances and payoffs for many parameter values, and explain any mistake."""

from typing import Any, NamedTuple

import numpy as np

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.stochastic.game import CHANCE_TOLERANCE, call, show, wrong_chances
from gamesweep.solvers.stochastic.graph import Explored, Graph, Numbers, repeatable


class _Mistakes(NamedTuple):
    """Boolean arrays that mark a game's invalid numbers, one for each kind of mistake.

    Each is indexed by parameter point, then by joint action, state or action, and some by player.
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
    is_wrong = np.zeros(len(points), bool)
    for kind in _find(graph, points):
        if kind.any():
            is_wrong[kind.nonzero()[0]] = True
    return is_wrong


def checked_floats(explored: Explored) -> np.ndarray:
    """Return a game's numbers as floats, or raise an error that names the first mistake."""
    graph, floats = explored.graph, explored.numbers.astype(float)
    numbers = graph.split(explored.numbers)
    # The last in the order of solving is the nearest to the start.
    found = _Mistakes(*(kind.nonzero()[1][-1:] for kind in _find(graph, floats[None])))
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
            "give the game a discount below 1, or let play end and make circling cost every player"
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
    with np.errstate(invalid="ignore"):
        chances = ~(abs(np.add.reduceat(numbers.chance, outcomes, axis=1) - 1) <= CHANCE_TOLERANCE)
        if (negative := numbers.chance < 0).any():
            chances |= np.logical_or.reduceat(negative, outcomes, axis=1)
        differing = np.zeros((len(points), 0), bool)
        if (undiscounted := (numbers.discount == 1)[:, None]).any():
            other = numbers.payoff[:, _first_of_component(graph)]
            differing = (abs(numbers.payoff - other) > 1e-12 * abs(other)) & undiscounted
    return _Mistakes(
        chances,
        ~np.isfinite(numbers.reward),
        ~np.isfinite(numbers.payoff),
        ~np.isfinite(numbers.preference),
        _endless_rewards(graph, numbers),
        differing,
    )


def _endless_rewards(graph: Graph, numbers: Numbers) -> np.ndarray:
    """Mark the joint actions whose rewards, without a discount, could add up without a bound.

    Costs may, as long as play can leave their loop: it then pays to do so.
    """
    undiscounted = (numbers.discount == 1)[:, None]
    if not (undiscounted.any() and numbers.reward.any() and graph.in_loop.any()):
        return np.zeros(numbers.reward.shape[:2], bool)
    home = np.repeat(np.arange(len(graph.in_loop)), np.diff(graph.first_joint))
    joint = np.repeat(np.arange(len(home)), np.diff(graph.first_outcome))
    repeats = repeatable(home, joint, graph.target, np.ones(len(home), bool))
    loop = _first_of_component(graph)[home]
    has_exit = np.isin(loop, loop[joint[graph.target < loop[joint]]])
    rewards = np.nan_to_num(numbers.reward) * (undiscounted & repeats[:, None])
    found = (rewards != 0).any(axis=2) & ~has_exit
    for point, player in np.argwhere((rewards > 0).any(axis=1)):
        own, moves = rewards[point, :, player], (numbers.chance[point], (graph.target, joint))
        if own.min() >= 0 or not _circling_costs(own, repeats, home, moves):
            found[point] |= own > 0
    return found


def _circling_costs(rewards: np.ndarray, repeats: np.ndarray, home: np.ndarray, moves: Any) -> bool:
    """Return whether every way to circle through some rewards has more costs, by a linear program.

    Its unknowns are how often each joint action is taken, and as much must enter a state as leaves.
    """
    from scipy import optimize, sparse

    arrivals = sparse.csr_array(moves)
    shape = max(arrivals.shape[0], home.max() + 1), len(home)
    arrivals.resize(shape)
    balance = arrivals - sparse.csr_array((np.ones(len(home)), (home, range(len(home)))), shape)
    rewards = rewards[repeats] / abs(rewards).max()
    equal = sparse.vstack([balance[:, repeats], abs(rewards)[None]])
    best = optimize.linprog(-rewards, A_eq=equal, b_eq=np.append(np.zeros(shape[0]), 1))
    return best.success and best.fun > 1e-6


def _first_of_component(graph: Graph) -> np.ndarray:
    return np.repeat(graph.first_state[:-1], np.diff(graph.first_state))

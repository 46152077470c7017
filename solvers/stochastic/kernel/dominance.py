"""Drop dominated actions before the search for a mixed equilibrium.

If two actions have the same transitions among the states being solved, and one never pays more when
play leaves those states, it is not needed: an equilibrium without it is an equilibrium of the whole
game.
"""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.stochastic.kernel.arrays import TIE, Game

_NEEDED, _EQUAL, _WORSE = range(3)


@subroutine
def drop_dominated(
    game: Game, exits: np.ndarray, first: int, state: int, classes: np.ndarray
) -> None:
    """Mark the dominated actions of a state with -1 in `classes`, and group interchangeable ones.

    Interchangeable actions all get the index of the first of them.
    """
    changed = True
    while changed:
        changed, stride = False, 1
        for player in range(game.chosen.shape[1] - 1, -1, -1):
            low, high = game.first_action[state, player], game.first_action[state, player + 1]
            for action in range(low, high):
                for other in range(low, high):
                    if other == action or classes[action] != action or classes[other] != other:
                        continue
                    shift = (other - action) * stride
                    verdict = _compare(game, exits, classes, first, state, player, action, shift)
                    order = game.preference[other] - game.preference[action]
                    if verdict == _WORSE or (verdict == _EQUAL and order < 0):
                        _move_class(classes, low, high, action, -1)
                        changed = True
                    elif verdict == _EQUAL and order == 0 and other < action:
                        _move_class(classes, low, high, action, other)
            stride *= high - low


@helper
def _move_class(classes: np.ndarray, low: int, high: int, old: int, new: int) -> None:
    for action in range(low, high):
        if classes[action] == old:
            classes[action] = new


@helper
def _compare(
    game: Game,
    exits: np.ndarray,
    classes: np.ndarray,
    first: int,
    state: int,
    player: int,
    action: int,
    shift: int,
) -> int:
    """Return whether an action is dominated by another, equal to it, or may be needed.

    The two belong to one player. Switching to the other adds `shift` to a joint action's index.
    """
    players, verdict = game.chosen.shape[1], _EQUAL
    for joint in range(game.first_joint[state], game.first_joint[state + 1]):
        possible = game.chosen[joint, player] == action
        for mover in range(players):
            possible &= classes[game.chosen[joint, mover]] >= 0
        if possible:
            other = joint + shift
            gain = exits[joint, player] - exits[other, player]
            margin = TIE * (exits[joint, players + player] + exits[other, players + player])
            if gain > margin or not _move_alike(game, first, joint, other):
                return _NEEDED
            if gain < -margin:
                verdict = _WORSE
    return verdict


@helper
def _move_alike(game: Game, first: int, joint: int, other: int) -> bool:
    one, two = game.first_outcome[joint], game.first_outcome[other]
    while True:
        target = game.target[one] if one < game.first_outcome[joint + 1] else -1
        other_target = game.target[two] if two < game.first_outcome[other + 1] else -1
        if target < first and other_target < first:
            return True
        if target != other_target or abs(game.chance[one] - game.chance[two]) > 1e-15:
            return False
        one, two = one + 1, two + 1

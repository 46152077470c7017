"""Drop dominated actions before the search for a mixed equilibrium.

If two actions have the same transitions among the states being solved, and one never pays more when
play leaves those states, it is not needed: an equilibrium without it is an equilibrium of the whole
game.
"""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.stochastic.kernel.arrays import TIE, Game

_NEEDED, _EQUAL, _WORSE, _ALWAYS_WORSE = range(4)


@subroutine
def drop_dominated(
    game: Game, exits: np.ndarray, first: int, state: int, classes: np.ndarray, strictly: bool
) -> None:
    """Mark the dominated actions of a state with -1 in `classes`, and group interchangeable ones.

    Interchangeable actions all get the index of the first of them. If `strictly`, only the actions
    that always pay less are marked, which no equilibrium plays.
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
                    verdict = _compare(
                        game, exits, classes, first, state, player, action, stride, shift
                    )
                    if strictly and verdict != _ALWAYS_WORSE:
                        continue
                    order = game.preference[other] - game.preference[action]
                    if verdict >= _WORSE or (verdict == _EQUAL and order < 0):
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
    stride: int,
    shift: int,
) -> int:
    """Return whether an action is dominated by another, equal to it, or may be needed.

    The two belong to one player, whose next action adds `stride` to a joint action's index.
    Switching to the other adds `shift`.
    """
    players, loses, ties = game.chosen.shape[1], False, False
    low, high = game.first_action[state, player], game.first_action[state, player + 1]
    begin = game.first_joint[state] + (action - low) * stride
    for block in range(begin, game.first_joint[state + 1], (high - low) * stride):
        for joint in range(block, block + stride):
            if is_possible(game.chosen[joint], classes):
                other = joint + shift
                gain = exits[joint, player] - exits[other, player]
                margin = TIE * (exits[joint, players + player] + exits[other, players + player])
                if gain > margin or not _move_alike(game, first, joint, other):
                    return _NEEDED
                loses, ties = loses or gain < -margin, ties or gain >= -margin
    return _EQUAL if not loses else _WORSE if ties else _ALWAYS_WORSE


@helper
def is_possible(chosen: np.ndarray, classes: np.ndarray) -> bool:
    """Return whether none of the players' actions has been dropped."""
    possible = True
    for player in range(len(chosen)):
        possible &= classes[chosen[player]] >= 0
    return possible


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

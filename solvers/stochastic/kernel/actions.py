"""Compare and choose among one player's actions in a state, numbered `low` to `high - 1`."""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.stochastic.kernel.arrays import TIE, Replies, Work
from gamesweep.solvers.stochastic.kernel.chain import index, joint_chance, joint_gain, joints


@subroutine
def weigh_actions(work: Work, first: int, last: int, strategy: np.ndarray, player: int) -> None:
    """Compute what a player gains by taking each action once, into `replies.gain`.

    `replies.size` gets the magnitude of the terms summed, against which rounding is judged. Both
    are 0 where the player has no choice.
    """
    game, replies = work.game, work.replies
    for state in range(first, last):
        low, high = game.first_action[state, player], game.first_action[state, player + 1]
        for action in range(low, high):
            replies.gain[action] = replies.size[action] = 0.0
        if high - low == 1:
            continue
        for joint in joints(game, state, state + 1):
            weight = joint_chance(game.chosen, strategy, joint, player)
            if weight != 0:
                gain, size = joint_gain(work, first, last, state, joint, player)
                action = index(game.chosen[joint, index(player)])
                replies.gain[action] += weight * gain
                replies.size[action] += weight * size


@helper
def play_only(strategy: np.ndarray, low: int, high: int, action: int) -> None:
    for other in range(low, high):
        strategy[other] = 1.0 if other == action else 0.0


@helper
def highest(numbers: np.ndarray, low: int, high: int, sign: float) -> int:
    """Return the first index from `low` to `high` at which `sign * numbers` is highest."""
    top = low
    for k in range(low + 1, high):
        if sign * numbers[k] > sign * numbers[top]:
            top = k
    return top


@helper
def tied(replies: Replies, top: int, action: int) -> bool:
    loss = replies.gain[top] - replies.gain[action]
    return loss <= TIE * (replies.size[top] + replies.size[action])

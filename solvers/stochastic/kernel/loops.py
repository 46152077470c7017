"""Find better replies that show only when play circles in a loop for ever, or for very long."""

import numpy as np

from gamesweep.solvers.jit import helper
from gamesweep.solvers.stochastic.kernel.actions import highest, play_only, tied
from gamesweep.solvers.stochastic.kernel.arrays import (
    BEFORE_TIES,
    STOP,
    TIE,
    UNTESTED,
    WALKED,
    Chain,
    Game,
    Work,
)
from gamesweep.solvers.stochastic.kernel.chain import (
    action_range,
    clear,
    copy,
    count_visits,
    evaluate,
    joint_chance,
    joints,
    outcomes,
)

_SHORT_HORIZON = 0.99
"""With a discount up to this, gains too small to see in one move cannot add up to matter."""
_WALK_WORK = 3e7
"""`linger_if_better` tries about this many actions at most, over the squared count of states.

A loop with more is certified by `large/replies.py`.
"""


@helper
def stay_if_better(work: Work, first: int, last: int, strategy: np.ndarray, player: int) -> bool:
    """Let a player circle for ever where that is possible and pays more than the strategy does.

    No single step shows this gain, since one more round of the loop changes nothing.
    """
    game = work.game
    if game.discount[0] < 1:
        return False
    players, staying = game.chosen.shape[1], work.replies.staying
    for state in range(first, last):
        gain = game.payoff[state, player] - work.chain.values[state - first, player]
        better = gain > TIE * work.chain.values[state - first, players + player]
        staying[state - first] = game.first_action[state, player] if better else -1
    # Each state holds the first action that is not yet known to lead out of the staying states.
    settled = False
    while not settled:
        settled = True
        for state in range(first, last):
            k = state - first
            while staying[k] >= 0 and _may_leave(game, staying, first, strategy, k, player):
                settled = False
                staying[k] += 1
                if staying[k] == game.first_action[state, player + 1]:
                    staying[k] = -1
    changed = False
    for state in range(first, last):
        if staying[state - first] >= 0:
            low, high = game.first_action[state, player], game.first_action[state, player + 1]
            play_only(strategy, low, high, staying[state - first])
            changed = True
    return changed


@helper
def _may_leave(
    game: Game, staying: np.ndarray, first: int, strategy: np.ndarray, k: int, player: int
) -> bool:
    for joint in joints(game, first + k, first + k + 1):
        if game.chosen[joint, player] != staying[k]:
            continue
        if joint_chance(game.chosen, strategy, joint, player) != 0:
            if len(game.reward) and game.reward[joint, player] != 0:
                return True  # Circling through a step with a reward costs without bound.
            for outcome in outcomes(game, joint):
                if game.target[outcome] < first or staying[game.target[outcome] - first] < 0:
                    return True
    return False


@helper
def linger_if_better(work: Work, first: int, last: int, strategy: np.ndarray, player: int) -> bool:
    """Switch a player to actions whose gain is too small to see in one move, but adds up in a loop.

    A chance of 1e-15 for a prize is lost in the rounding of one step, and yet wins the prize if it
    can be tried again and again. So walk through the tied actions towards the strategy that stays
    in the component longest, and evaluate each change. Without a gain, restore the strategy.
    """
    game, chain, replies = work.game, work.chain, work.replies
    if last - first == 1 or game.discount[0] <= _SHORT_HORIZON:
        return False
    players, actions = game.chosen.shape[1], action_range(game.first_action, first, last)
    walked, visits, tried = replies.spare[WALKED], replies.by_state[: last - first], 0
    most_tried = _WALK_WORK / (len(visits) * len(visits))
    copy(strategy, replies.spare[BEFORE_TIES], actions)
    copy(strategy, walked, actions)
    moving = False
    for _ in range(last - first):
        moving = False
        for state in range(first, last):
            low, high = game.first_action[state, player], game.first_action[state, player + 1]
            top, k = highest(replies.gain, low, high, 1.0), state - first
            for action in range(low, high):
                if strategy[action] == 1 or replies.size[action] == 0:
                    continue
                if not tied(replies, top, action):
                    continue
                if tried > most_tried or replies.signals[STOP]:
                    replies.signals[UNTESTED] = True
                    continue
                value, margin = chain.values[k, player], TIE * chain.values[k, players + player]
                duration, tried = _duration(chain, visits, k), tried + 1
                play_only(strategy, low, high, action)
                evaluate(work, first, last, strategy)
                gain = chain.values[k, player] - value
                if gain > 5 * margin:
                    return True
                longer = _duration(chain, visits, k) > 1.001 * duration
                if longer and gain >= -margin:
                    copy(strategy, walked, range(low, high))
                    moving = True
                else:
                    copy(walked, strategy, range(low, high))
                    evaluate(work, first, last, strategy)
        if not moving:
            break
    replies.signals[UNTESTED] |= moving
    if tried:
        copy(replies.spare[BEFORE_TIES], strategy, actions)
        evaluate(work, first, last, strategy)
    return False


@helper
def _duration(chain: Chain, visits: np.ndarray, start: int) -> float:
    """Return the expected number of moves until play leaves a loop, or 0 if it may never leave."""
    clear(visits)
    visits[start] = 1.0
    count_visits(chain.matrix, len(visits), visits)
    duration = 0.0
    for k in range(len(visits)):
        if chain.closed[k] and visits[k] > 0:
            return 0.0
        duration += visits[k]
    return duration

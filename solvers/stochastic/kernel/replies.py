"""Find one player's best reply in a set of mutually reachable states, by policy iteration."""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.stochastic.kernel.actions import highest, play_only, tied, weigh_actions
from gamesweep.solvers.stochastic.kernel.arrays import BEFORE_TIES, STOP, TIE, Replies, Work
from gamesweep.solvers.stochastic.kernel.chain import action_range, copy, evaluate
from gamesweep.solvers.stochastic.kernel.loops import linger_if_better, stay_if_better

_SPARE_ROUNDS = 100
_SMALL_LOOP = 100


@helper
def improve(
    work: Work,
    first: int,
    last: int,
    strategy: np.ndarray,
    player: int,
    tolerance: float,
    is_weighed: bool,
) -> int:
    """Improve a player's strategy in place, by policy iteration, until it is a best reply.

    `chain` must hold the expected payoffs under `strategy`, and holds them again afterwards. If
    the strategy `is_weighed`, `replies` holds its gains too. Return the number of iterations that
    changed something, or -1 if the changes did not stop.
    """
    for rounds in range(_SPARE_ROUNDS + last - first):
        if rounds or not is_weighed:
            weigh_actions(work, first, last, strategy, player)
        if not _improve_once(work, first, last, strategy, player, tolerance):
            return rounds
        if work.replies.signals[STOP]:
            break
        evaluate(work, first, last, strategy)
    return -1


@helper
def is_equilibrium(work: Work, first: int, last: int, strategy: np.ndarray) -> bool:
    """Return whether no player can gain by deviating in the states `first` to `last - 1`.

    `chain` must hold the expected payoffs under `strategy`. If a player can gain, `strategy` is
    changed.
    """
    for player in range(work.game.chosen.shape[1]):
        weigh_actions(work, first, last, strategy, player)
        if _improve_once(work, first, last, strategy, player, TIE):
            return False
    return True


@subroutine
def _improve_once(
    work: Work, first: int, last: int, strategy: np.ndarray, player: int, tolerance: float
) -> bool:
    changed, has_choice = False, False
    for state in range(first, last):
        low, high = work.game.first_action[state, player], work.game.first_action[state, player + 1]
        if high - low > 1:
            changed |= _switch_if_better(work.replies, strategy, low, high, tolerance)
            has_choice = True
    if changed or not has_choice:
        return changed
    if stay_if_better(work, first, last, strategy, player):
        return True
    return linger_if_better(work, first, last, strategy, player)


@helper
def _switch_if_better(
    replies: Replies, strategy: np.ndarray, low: int, high: int, tolerance: float
) -> bool:
    top = highest(replies.gain, low, high, 1.0)
    gain, size = replies.gain[top], replies.size[top]
    for action in range(low, high):
        gain -= strategy[action] * replies.gain[action]
        size += strategy[action] * replies.size[action]
    better = gain > tolerance * size
    if better:
        play_only(strategy, low, high, top)
    return better


@subroutine
def break_ties(work: Work, first: int, last: int, strategy: np.ndarray, player: int) -> None:
    """Switch a player's best reply to the actions that the game prefers among equally good ones.

    Call `improve` first. An action can look as good as any for one move, and yet close a loop that
    pays less, so the change is undone in the states whose value falls. In a small loop, those
    states then try their tied actions one by one, in the order of preference.
    """
    game, chain = work.game, work.chain
    count, before = last - first, work.replies.spare[BEFORE_TIES]
    least, changed = work.replies.by_state[:count], False
    copy(strategy, before, action_range(game.first_action, first, last))
    for k in range(count):
        low, high = game.first_action[first + k, player], game.first_action[first + k, player + 1]
        size = chain.values[k, game.chosen.shape[1] + player]
        least[k] = chain.values[k, player] - 4 * TIE * size
        if high - low > 1:
            changed |= _play_preferred(work, strategy, low, high, -np.inf)[1]
    if not changed:
        return
    evaluate(work, first, last, strategy)
    lost = False
    for k in range(count):
        low, high = game.first_action[first + k, player], game.first_action[first + k, player + 1]
        if chain.values[k, player] < least[k]:
            copy(before, strategy, range(low, high))
            lost = True
    if lost:
        evaluate(work, first, last, strategy)
    for k in range(count if lost and count <= _SMALL_LOOP else 0):
        low, high = game.first_action[first + k, player], game.first_action[first + k, player + 1]
        rejected = -np.inf
        while high - low > 1 and rejected < np.inf:
            rejected, changed = _play_preferred(work, strategy, low, high, rejected)
            if changed:
                evaluate(work, first, last, strategy)
            if chain.values[k, player] >= least[k]:
                break


@helper
def _play_preferred(
    work: Work, strategy: np.ndarray, low: int, high: int, above: float
) -> tuple[float, bool]:
    """Make a player mix evenly among the best-paying actions with the lowest tie-break number.

    Only numbers higher than `above` in `game.preference` are considered.

    Return that preference, which is infinite if there is none, and whether the strategy changed.
    """
    replies = work.replies
    top, lowest, count = highest(replies.gain, low, high, 1.0), np.inf, 0
    for action in range(low, high):
        preference = work.game.preference[action]
        if above < preference <= lowest and tied(replies, top, action):
            count = count + 1 if preference == lowest else 1
            lowest = preference
    changed = False
    for action in range(low, high if count else low):
        played = work.game.preference[action] == lowest and tied(replies, top, action)
        chance = 1 / count if played else 0.0
        changed |= chance != strategy[action]
        strategy[action] = chance
    return lowest, changed

"""Find a second equilibrium of a component, with other payoffs, or prove that there is none.

Both take the values of the states that follow the component as given.
"""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.stochastic.kernel.arrays import DIFFERENT, TIE, Tables, Work
from gamesweep.solvers.stochastic.kernel.chain import (
    action_range,
    copy,
    evaluate,
    joint_chance,
    joint_gain,
    joints,
    outcomes,
)
from gamesweep.solvers.stochastic.kernel.dominance import drop_dominated, is_possible
from gamesweep.solvers.stochastic.kernel.pure import (
    UNSTABLE,
    grade_joint,
    play_joint,
    settle,
    start_from,
)
from gamesweep.solvers.stochastic.kernel.replies import is_equilibrium

_MOST_WORK = 1e7
"""`find_other` tries at most this many strategies, over the states times the joint actions."""
_ROUNDING = 1e-15

_Total = tuple[float, float, float]
"""The sum of several players' gains, the sum of their sizes, and the least of those sizes."""
_NO_GAINS = 0.0, 0.0, np.inf


@subroutine
def find_other(work: Work, first: int, last: int) -> bool:
    """Search for an equilibrium that pays otherwise, and leave it in `tables.trial`.

    In a loop the players first reply to each other from their least preferred actions. Then they
    change their play in one state at a time, which finds trigger strategies and other ways to break
    a tie.
    """
    game, chain, tables = work.game, work.chain, work.tables
    strategy, trial, spent = tables.strategy, tables.trial, 0.0
    if last - first > 1:
        start_from(game, first, last, trial, 1.0)
        settled = settle(work, first, last, trial, True)
        if settled and _pays_otherwise(chain.values, tables, first, last):
            return True
    for state in range(last - 1, first - 1, -1):
        for joint in joints(game, state, state + 1):
            if spent > _MOST_WORK or joint_chance(game.chosen, strategy, joint, -1) == 1:
                continue
            if last - first == 1:
                promising = grade_joint(game, chain.exits, state, joint)[0] != UNSTABLE
            else:
                promising = _may_hold(game.chosen[joint], tables, state)
            if promising:
                spent += (last - first) * (game.first_joint[last] - game.first_joint[first])
                copy(strategy, trial, action_range(game.first_action, first, last))
                play_joint(game.first_action[state], game.chosen[joint], trial)
                evaluate(work, first, last, trial)
                if _pays_otherwise(chain.values, tables, first, last) and (
                    last - first == 1 or is_equilibrium(work, first, last, trial)
                ):
                    return True
    return False


@helper
def _may_hold(chosen: np.ndarray, tables: Tables, state: int) -> bool:
    """Return False if a joint action differs from the strategy in one action, which loses."""
    players, changes, loses = len(chosen), 0, False
    for player in range(players):
        changes += tables.strategy[chosen[player]] != 1
        loss = tables.values[state, player] - tables.action_values[chosen[player]]
        loses |= loss > 4 * TIE * tables.values[state, players + player]
    return changes > 1 or not loses


@helper
def _pays_otherwise(values: np.ndarray, tables: Tables, first: int, last: int) -> bool:
    """Return whether `values` differ in a state that play reaches, or in any if it reaches none."""
    players, is_reached, differs, matters = tables.values.shape[1] // 2, False, False, False
    for state in range(first, last):
        is_reached |= tables.reached[state] > 0
        for player in range(players):
            change = abs(values[state - first, player] - tables.values[state, player])
            if change > DIFFERENT * tables.values[state, players + player]:
                differs, matters = True, matters or tables.reached[state] > 0
    return matters if is_reached else differs


@subroutine
def is_unique(work: Work, first: int, last: int) -> bool:
    """Try to prove that every equilibrium pays what `tables.strategy` pays.

    `chain` and `replies` must hold its values and gains. First the actions that no equilibrium
    plays are dropped. If each player's strategy then secures that player's payoff whatever the
    others do, no equilibrium pays anyone less. If no play raises the payoffs' sum, none pays more.
    """
    game, replies, classes = work.game, work.replies, work.path.classes
    players, strategy = game.chosen.shape[1], work.tables.strategy
    for action in action_range(game.first_action, first, last):
        classes[action] = action
    for strict_dominance in (False, True):
        for state in range(first, last if strict_dominance else first):
            drop_dominated(game, work.chain.exits, first, state, classes, True)
        if _count_choosers(game.first_action[first:last], classes) <= 1:
            for action in action_range(game.first_action, first, last):
                if replies.gain[action] < -4 * TIE * replies.size[action]:
                    classes[action] = -1
            break
    for state in range(first, last):
        for joint in joints(game, state, state + 1):
            if not is_possible(game.chosen[joint], classes):
                continue
            total, stride = _NO_GAINS, 1
            for player in range(players - 1, -1, -1):
                low, high = game.first_action[state, player], game.first_action[state, player + 1]
                secured, secured_size = 0.0, 0.0
                for action in range(low, high):
                    shift = (action - game.chosen[joint, player]) * stride
                    if shift == 0 or strategy[action] != 0:
                        gain, size = joint_gain(work, first, last, state, joint + shift, player)
                        secured += strategy[action] * gain
                        secured_size += strategy[action] * size
                        if shift == 0:
                            total = _add_gain(total, gain, size)
                if secured < -4 * TIE * secured_size:
                    return False
                stride *= high - low
            if _may_be_positive(total):
                return False
    for player in range(-1, players if game.discount[0] == 1 else -1):
        if _may_circle(work, first, last, player):
            return False
    return True


@helper
def _add_gain(total: _Total, gain: float, size: float) -> _Total:
    """Add a player's gain to a sum, unless it is a tie, whose size could hide another's gain."""
    if abs(gain) <= 4 * TIE * size:
        return total
    size = max(size, abs(gain))
    return total[0] + gain, total[1] + size, min(total[2], size)


@helper
def _may_be_positive(total: _Total) -> bool:
    """Return False only if a sum is too small to matter even to the player with least at stake."""
    gain, size, least_size = total
    return gain > min(4 * TIE * size, DIFFERENT * least_size - _ROUNDING * size)


@helper
def _count_choosers(first_action: np.ndarray, classes: np.ndarray) -> int:
    choosers = 0
    for player in range(first_action.shape[1] - 1):
        most = 0
        for state in range(len(first_action)):
            count = 0
            for action in range(first_action[state, player], first_action[state, player + 1]):
                count += classes[action] >= 0
            most = max(most, count)
        choosers += most > 1
    return choosers


@helper
def _may_circle(work: Work, first: int, last: int, player: int) -> bool:
    """Return whether the others might lower a player's payoff by circling for ever.

    For the `player` -1, return whether all together might raise the payoffs' sum in that way.
    """
    game, values, staying = work.game, work.chain.values, work.replies.staying
    players, strategy = game.chosen.shape[1], work.tables.strategy
    for k in range(last - first):
        total, is_lower = _NO_GAINS, len(game.reward) > 0
        for own in range(players):
            gain, size = game.payoff[first + k, own] - values[k, own], values[k, players + own]
            total = _add_gain(total, gain, size)
            is_lower |= own == player and gain < -4 * TIE * size
        staying[k] = _may_be_positive(total) if player < 0 else is_lower
    settled, remains = False, False
    while not settled:
        settled, remains = True, False
        for k in range(last - first):
            if not staying[k]:
                continue
            stays = False
            for joint in joints(game, first + k, first + k + 1):
                inside = player < 0 or strategy[game.chosen[joint, player]] > 0
                for outcome in outcomes(game, joint):
                    target = game.target[outcome] - first
                    inside = inside and target >= 0 and staying[target] != 0
                stays |= inside and is_possible(game.chosen[joint], work.path.classes)
            staying[k], settled, remains = stays, settled and stays, remains or stays
    return remains

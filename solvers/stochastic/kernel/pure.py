"""Search for a pure equilibrium in a set of states that can all reach each other."""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.stochastic.kernel.actions import highest, play_only
from gamesweep.solvers.stochastic.kernel.arrays import BEFORE_REPLY, ENDLESS_COST, TIE, Game, Work
from gamesweep.solvers.stochastic.kernel.chain import action_range, copy, evaluate, joints
from gamesweep.solvers.stochastic.kernel.replies import break_ties, improve, is_equilibrium

_ROUNDS = 12
_MOST_WORK = 1e8
"""A loop is not searched exhaustively if its strategies times its states squared exceed this."""

# How well a joint action does as an equilibrium.
UNSTABLE, _AGAINST_TIE_RULE, _STABLE = range(3)


@subroutine
def search_state(
    game: Game, exits: np.ndarray, state: int, strategy: np.ndarray
) -> tuple[int, bool]:
    """Try every combination of actions in one state, and store the preferred pure equilibrium.

    Equilibria in which a player passes over an equally good, preferred action count only if there
    are no others. Return how many there are of both kinds, and whether a player should draw evenly
    among actions that are tied with the one played.
    """
    best, best_grade, found, draws = -1, _AGAINST_TIE_RULE, 0, False
    for joint in joints(game, state, state + 1):
        grade, shared = grade_joint(game, exits, state, joint)
        found += grade != UNSTABLE
        if grade > best_grade or (
            grade == best_grade and (best < 0 or _preferred(game, joint, best))
        ):
            best, best_grade, draws = joint, grade, shared
    if found:
        play_joint(game.first_action[state], game.chosen[best], strategy)
    return found, draws


@helper
def play_joint(first_action: np.ndarray, chosen: np.ndarray, strategy: np.ndarray) -> None:
    for player in range(len(chosen)):
        play_only(strategy, first_action[player], first_action[player + 1], chosen[player])


@helper
def grade_joint(game: Game, exits: np.ndarray, state: int, joint: int) -> tuple[int, bool]:
    grade, shared, stride = _STABLE, False, 1
    for player in range(game.chosen.shape[1] - 1, -1, -1):
        low, high = game.first_action[state, player], game.first_action[state, player + 1]
        action = game.chosen[joint, player]
        value, size = _repeated(game, exits, state, joint, player)
        for other in range(low, high):
            deviation = joint + (other - action) * stride
            other_value, other_size = _repeated(game, exits, state, deviation, player)
            margin = TIE * (size + other_size)
            if other_value > value + margin:
                return UNSTABLE, False
            if other != action and other_value >= value - margin:
                order = game.preference[other] - game.preference[action]
                shared |= order == 0
                if order < 0 or (order == 0 and other < action):
                    grade = _AGAINST_TIE_RULE
        stride *= high - low
    return grade, shared


@helper
def _repeated(
    game: Game, exits: np.ndarray, state: int, joint: int, player: int
) -> tuple[float, float]:
    """Return a player's payoff if all repeat the same actions until play leaves the state.

    The second result is the expected absolute payoff, against which rounding is judged.
    """
    players = game.chosen.shape[1]
    leaving = exits[joint, 2 * players]
    if leaving == 0:
        value = -ENDLESS_COST if exits[joint, players + player] else game.payoff[state, player]
        return value, abs(value)
    return exits[joint, player] / leaving, exits[joint, players + player] / leaving


@helper
def _preferred(game: Game, joint: int, other: int) -> bool:
    for player in range(game.chosen.shape[1]):
        own = game.preference[game.chosen[joint, player]]
        others = game.preference[game.chosen[other, player]]
        if own != others:
            return own < others
    return False


@subroutine
def start_from(game: Game, first: int, last: int, strategy: np.ndarray, sign: float) -> None:
    """Set a strategy to each player's first choice by the game's tie-breaking `preference`.

    That is for a `sign` of -1. With 1, each player takes the last choice instead.
    """
    for state in range(first, last):
        for player in range(game.chosen.shape[1]):
            low, high = game.first_action[state, player], game.first_action[state, player + 1]
            play_only(strategy, low, high, highest(game.preference, low, high, sign))


@subroutine
def settle(work: Work, first: int, last: int, strategy: np.ndarray, by_tie_rule: bool) -> bool:
    """Let players switch to best replies in turn, and return whether that ends in equilibrium."""
    players, content = work.game.chosen.shape[1], 0
    actions = action_range(work.game.first_action, first, last)
    before = work.replies.spare[BEFORE_REPLY]
    evaluate(work, first, last, strategy)
    for turn in range(_ROUNDS * players):
        player = turn % players
        copy(strategy, before, actions)
        if improve(work, first, last, strategy, player, TIE, False) < 0:
            return False
        if by_tie_rule:
            break_ties(work, first, last, strategy, player)
        content = 1 if _differ(strategy, before, actions) else content + 1
        if content == players:
            return True
    return False


@subroutine
def search_loop(work: Work, first: int, last: int, strategy: np.ndarray, most: float) -> bool:
    """Try each pure strategy in a loop of states, and return whether one is an equilibrium.

    It is left in `strategy`. Return False at once if there are over `most` strategies.
    """
    game = work.game
    count = 1.0
    for state in range(first, last):
        count = min(count * (game.first_joint[state + 1] - game.first_joint[state]), 2 * most)
    if last - first == 1 or count > most or count * (last - first) * (last - first) > _MOST_WORK:
        return False
    for number in range(int(count)):
        rest = number
        for state in range(last - 1, first - 1, -1):
            rest, joint = divmod(rest, game.first_joint[state + 1] - game.first_joint[state])
            joint += game.first_joint[state]
            play_joint(game.first_action[state], game.chosen[joint], strategy)
        evaluate(work, first, last, strategy)
        if is_equilibrium(work, first, last, strategy):
            return True
    return False


@helper
def _differ(one: np.ndarray, other: np.ndarray, indices: range) -> bool:
    different = False
    for k in indices:
        different |= one[k] != other[k]
    return different

"""Find and verify an equilibrium of a stochastic game at each of many parameter points."""

import numpy as np

from gamesweep.solvers.jit import helper, kernel
from gamesweep.solvers.stochastic.kernel.actions import weigh_actions
from gamesweep.solvers.stochastic.kernel.arrays import (
    PURE,
    UNSOLVED,
    Answers,
    Chain,
    Equations,
    Game,
    Path,
    Replies,
    Tables,
    Wanted,
)
from gamesweep.solvers.stochastic.kernel.chain import (
    action_range,
    collect_exits,
    copy,
    count_visits,
    evaluate,
    joint_chance,
)
from gamesweep.solvers.stochastic.kernel.logit import mix
from gamesweep.solvers.stochastic.kernel.pure import (
    differ,
    search_loop,
    search_state,
    settle,
    start_from,
)
from gamesweep.solvers.stochastic.kernel.replies import improve

_FEW_STRATEGIES, _LAST_RESORT_STRATEGIES = 1024.0, 100_000.0
"""How many pure strategies of a loop are tried one by one, before mixing and if that fails."""

_MOST_REGRET = 1e-9
_MOST_RELATIVE_REGRET = 1e-11
"""The most that a deviation may gain, as a share of the payoff, where payoffs exceed 100.

Their own rounding would soon exceed the absolute limit.
"""
_ROUNDING = 1e-14
"""When an equilibrium is verified, every gain above this share of the payoff is counted."""


@kernel
def solve_points(
    points: np.ndarray,
    numbers: np.ndarray,
    first_state: np.ndarray,
    game: Game,
    chain: Chain,
    replies: Replies,
    equations: Equations,
    path: Path,
    tables: Tables,
    wanted: Wanted,
    answers: Answers,
    searching: bool,
) -> None:
    """Solve the game once for each row of `points`, which holds its chances and payoffs.

    Each row is copied to `numbers`, of which the arrays in `game` are views. Unless `searching`,
    only evaluate `tables.strategy`. Play starts from `wanted.states[0]`.
    """
    for point in range(len(points)):
        for index in range(len(numbers)):
            numbers[index] = points[point, index]
        status, several, regret = PURE, False, 0.0
        for component in range(len(first_state) - 1):
            first, last = first_state[component], first_state[component + 1]
            if game.first_joint[first] == game.first_joint[last]:
                _end(game, tables, first)
                continue
            players = game.chosen.shape[1]
            collect_exits(game, chain.exits, first, last, tables.values, tables.strategy, players)
            if searching:
                found = _search_pure(game, chain, replies, first, last, tables)
                several |= found > 1
                if not found:
                    own = mix(game, chain, replies, equations, path, first, last, tables.strategy)
                    if own == UNSOLVED and search_loop(
                        game, chain, replies, first, last, tables.strategy, _LAST_RESORT_STRATEGIES
                    ):
                        own = PURE
                    status = max(status, own)
                if status >= UNSOLVED:
                    break
            _record(game, chain, replies, first, last, tables)
            most, certified = _certify(game, chain, replies, first, last, tables)
            regret = max(regret, most)
            if searching and not certified:
                status = UNSOLVED
                break
        answers.status[point] = status
        if status < UNSOLVED:
            answers.several[point], answers.regret[point] = several, regret
            _follow(game, chain, first_state, tables, wanted, answers, point)
            _keep(tables, wanted, answers, point)


@helper
def _end(game: Game, tables: Tables, state: int) -> None:
    players = game.chosen.shape[1]
    for player in range(players):
        payoff = game.payoff[state, player]
        tables.values[state, player] = tables.best[state, player] = payoff
        tables.values[state, players + player] = tables.best[state, players + player] = abs(payoff)


@helper
def _search_pure(
    game: Game, chain: Chain, replies: Replies, first: int, last: int, tables: Tables
) -> int:
    """Search the states `first` to `last - 1` for a pure equilibrium, and store it in `tables`.

    Return how many different ones were seen.
    """
    strategy, trial = tables.strategy, tables.trial
    actions = action_range(game.first_action, first, last)
    if last - first == 1:
        found, draws = search_state(game, chain.exits, first, strategy)
        if draws:
            copy(strategy, trial, actions)
            if settle(game, chain, replies, first, last, trial, draws):
                copy(trial, strategy, actions)
        return found
    found = 0
    for attempt in range(3):
        # The last attempt drops the tie rule, by which an indifferent player can unsettle others.
        by_tie_rule = attempt < 2
        if by_tie_rule or not found:
            start_from(game, first, last, trial, 1.0 if attempt == 1 else -1.0)
            if settle(game, chain, replies, first, last, trial, by_tie_rule):
                if not found:
                    copy(trial, strategy, actions)
                found = 2 if differ(trial, strategy, actions) else 1
    if not found and search_loop(game, chain, replies, first, last, strategy, _FEW_STRATEGIES):
        found = 1
    return found


@helper
def _record(
    game: Game, chain: Chain, replies: Replies, first: int, last: int, tables: Tables
) -> None:
    """Store the expected payoffs of the states `first` to `last - 1`, and of their actions."""
    players = game.chosen.shape[1]
    evaluate(game, chain, first, last, tables.strategy)
    for state in range(first, last):
        for player in range(players):
            value = tables.values[state, player] = chain.values[state - first, player]
            tables.values[state, players + player] = chain.values[state - first, players + player]
            weigh_actions(game, chain, replies, first, last, tables.strategy, state, player)
            low, high = game.first_action[state, player], game.first_action[state, player + 1]
            for action in range(low, high):
                tables.action_values[action] = value + replies.gain[action]


@helper
def _certify(
    game: Game, chain: Chain, replies: Replies, first: int, last: int, tables: Tables
) -> tuple[float, bool]:
    """Return the most that a player can gain by deviating, and whether that is negligible.

    Play starts in any of the states `first` to `last - 1`, and the player replies best there and in
    all states that follow.
    """
    players, regret, certified, stale = game.chosen.shape[1], 0.0, True, True
    collect_exits(game, chain.exits, first, last, tables.best, tables.strategy, np.int64(1))
    for player in range(players):
        if stale:
            copy(tables.strategy, tables.trial, action_range(game.first_action, first, last))
            evaluate(game, chain, first, last, tables.trial)
        rounds = improve(game, chain, replies, first, last, tables.trial, player, _ROUNDING)
        stale = rounds != 0
        for state in range(first, last):
            best = tables.best[state, player] = chain.values[state - first, player]
            tables.best[state, players + player] = chain.values[state - first, players + player]
            gain = best - tables.values[state, player] if rounds >= 0 else np.inf
            size = tables.values[state, players + player]
            certified &= gain <= max(_MOST_REGRET, _MOST_RELATIVE_REGRET * size)
            regret = max(regret, gain)
    return regret, certified


@helper
def _follow(
    game: Game,
    chain: Chain,
    first_state: np.ndarray,
    tables: Tables,
    wanted: Wanted,
    answers: Answers,
    point: int,
) -> None:
    """Store the chance of each way for the game to end, and its expected number of moves."""
    reached, steps, endless = tables.reached, 0.0, 0.0
    game.discount[0] = 1.0  # These are plain chances and counts.
    for state in range(len(reached)):
        reached[state] = 1.0 if state == wanted.states[0] else 0.0
    for component in range(len(first_state) - 2, -1, -1):
        first, last, entered = first_state[component], first_state[component + 1], False
        for state in range(first, last):
            entered |= reached[state] > 0
        if game.first_joint[first] == game.first_joint[last]:
            answers.endings[point, wanted.ending[first]] += reached[first]
        elif entered:
            collect_exits(game, chain.exits, first, last, tables.best, tables.strategy, np.int64(0))
            evaluate(game, chain, first, last, tables.strategy)
            count_visits(chain.matrix, last - first, reached[first:last])
            for state in range(first, last):
                steps += reached[state]
                if chain.closed[state - first]:
                    endless += reached[state]
                    answers.endings[point, wanted.ending[state]] += reached[state]
                _pass_on(game, tables, first, state)
    answers.endless[point], answers.steps[point] = endless, np.inf if endless > 0 else steps


@helper
def _pass_on(game: Game, tables: Tables, first: int, state: int) -> None:
    for joint in range(game.first_joint[state], game.first_joint[state + 1]):
        taken = tables.reached[state] * joint_chance(game.chosen, tables.strategy, joint, -1)
        if taken != 0:
            for outcome in range(game.first_outcome[joint], game.first_outcome[joint + 1]):
                if game.target[outcome] < first:
                    tables.reached[game.target[outcome]] += taken * game.chance[outcome]


@helper
def _keep(tables: Tables, wanted: Wanted, answers: Answers, point: int) -> None:
    for k in range(len(wanted.states)):
        for player in range(answers.values.shape[2]):
            answers.values[point, k, player] = tables.values[wanted.states[k], player]
    for k in range(len(wanted.actions)):
        answers.strategy[point, k] = tables.strategy[wanted.actions[k]]
        answers.action_values[point, k] = tables.action_values[wanted.actions[k]]

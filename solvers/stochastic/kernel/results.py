"""Copy the wanted results of a solved point to the answers, and follow its play from the start."""

import numpy as np

from gamesweep.solvers.jit import helper
from gamesweep.solvers.stochastic.kernel.arrays import Work
from gamesweep.solvers.stochastic.kernel.chain import (
    collect_exits,
    copy,
    count_visits,
    evaluate,
    joint_chance,
    joints,
    outcomes,
)


@helper
def follow(work: Work, point: int) -> None:
    """Store the chance of each way for the game to end, and its expected number of moves.

    These are plain chances and counts, so the game's discounts are overwritten with 1.
    """
    plan, game, chain, tables = work.plan, work.game, work.chain, work.tables
    wanted, answers = work.wanted, work.answers
    reached, first_state, steps, endless = tables.reached, plan.first_state, 0.0, 0.0
    if not plan.follows:
        copy(tables.strategy, tables.reported, range(len(tables.strategy)))
    for player in range(len(game.discount)):
        game.discount[player] = 1.0
    for state in range(len(reached)):
        reached[state] = 1.0 if state == wanted.states[0] else 0.0
    for component in range(len(first_state) - 2 if plan.follows else -1, -1, -1):
        first, last, entered = first_state[component], first_state[component + 1], False
        for state in range(first, last):
            entered |= reached[state] > 0
        if game.first_joint[first] == game.first_joint[last]:
            answers.endings[point, wanted.ending[first]] += reached[first]
        elif entered:
            collect_exits(game, chain.exits, first, last, tables.best, tables.strategy, np.int64(0))
            evaluate(work, first, last, tables.strategy)
            count_visits(chain.matrix, last - first, reached[first:last])
            for state in range(first, last):
                steps += reached[state]
                if chain.closed[state - first]:
                    endless += reached[state]
                    answers.endings[point, wanted.ending[state]] += reached[state]
                _pass_on(work, first, state)
    answers.endless[point], answers.steps[point] = endless, np.inf if endless > 0 else steps


@helper
def _pass_on(work: Work, first: int, state: int) -> None:
    game, tables = work.game, work.tables
    for joint in joints(game, state, state + 1):
        taken = tables.reached[state] * joint_chance(game.chosen, tables.strategy, joint, -1)
        if taken != 0:
            for outcome in outcomes(game, joint):
                if game.target[outcome] < first:
                    tables.reached[game.target[outcome]] += taken * game.chance[outcome]


@helper
def keep(work: Work, point: int) -> None:
    tables, wanted, answers = work.tables, work.wanted, work.answers
    for k in range(len(wanted.states)):
        for player in range(answers.values.shape[2]):
            answers.values[point, k, player] = tables.values[wanted.states[k], player]
    for k in range(len(wanted.actions)):
        answers.strategy[point, k] = tables.strategy[wanted.actions[k]]
        answers.action_values[point, k] = tables.action_values[wanted.actions[k]]

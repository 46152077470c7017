"""The equations that make mixing players indifferent, in the log odds of their actions."""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.stochastic.kernel.arrays import Equations, Work
from gamesweep.solvers.stochastic.kernel.chain import (
    add_moves,
    add_multiple,
    clear,
    count_visits,
    evaluate,
    index,
    joint_chance,
    joint_gain,
    joints,
)

CLASS, REFERENCE, STATE, PLAYER = range(4)
"""The columns of `Equations.unknowns`."""
GAIN, SIZE, SHARE = range(3)
"""The columns of `Equations.gains`."""


@subroutine
def number_unknowns(
    first_action: np.ndarray,
    equations: Equations,
    first: int,
    last: int,
    classes: np.ndarray,
    strategy: np.ndarray,
) -> int:
    """Number the unknowns of a mixed equilibrium, and return their count, or -1 if too many.

    Each unknown is the log odds of an action against the same player's likeliest action in that
    state, its *reference*. Interchangeable actions count as one. The references get the last rows
    of `system`.
    """
    count, spare_row = 0, len(equations.system) - 1
    for state in range(first, last):
        for player in range(first_action.shape[1] - 1):
            low, high = first_action[state, player], first_action[state, player + 1]
            reference, before = -1, count
            for action in range(low, high):
                equations.row[action] = equations.column[action] = -1
                likelier = reference < 0 or strategy[action] > strategy[reference]
                if classes[action] == action and likelier:
                    reference = action
            for action in range(low, high):
                if classes[action] == action and action != reference:
                    if count == len(equations.unknowns):
                        return -1
                    unknown = equations.unknowns[count]
                    unknown[CLASS], unknown[REFERENCE] = action, reference
                    unknown[STATE], unknown[PLAYER] = state, player
                    equations.row[action] = count
                    count += 1
                if classes[action] >= 0 and classes[action] != reference:
                    equations.column[action] = equations.row[classes[action]]
            if count > before:
                equations.row[reference] = spare_row
                spare_row -= 1
    return count


@subroutine
def linearize(work: Work, first: int, last: int, strategy: np.ndarray, count: int) -> None:
    """Compute each mixed action's payoff advantage over its player's likeliest action.

    The advantages go to `gains`, and their derivatives by the unknown log odds to `system`. An
    unknown acts on an advantage directly, if another player moves in the same state, and through
    the values of the states that follow.
    """
    equations = work.equations
    unknowns, system, gains = equations.unknowns, equations.system, equations.gains
    evaluate(work, first, last, strategy)
    for k in range(count):
        for row in (np.int64(k), np.int64(equations.row[unknowns[k, REFERENCE]])):
            clear(system[row, :count])
            clear(gains[row])
            clear(equations.arrivals[row, : last - first])
    for player in range(len(equations.effects)):
        clear(equations.effects[player, :count])
    for state in range(first, last):
        _add_state(work, first, last, strategy, state)
    for k in range(count):
        reference, visits = equations.row[unknowns[k, REFERENCE]], equations.arrivals[k]
        gains[k, GAIN] -= gains[reference, GAIN]
        gains[k, SIZE] += gains[reference, SIZE]
        add_multiple(system[k, :count], -1.0, system[reference])
        add_multiple(visits[: last - first], -1.0, equations.arrivals[reference])
        count_visits(work.chain.matrix, last - first, visits)
        state, player = unknowns[k, STATE], unknowns[k, PLAYER]
        for other in range(count):
            if unknowns[other, STATE] == state and unknowns[other, PLAYER] != player:
                system[k, other] -= gains[other, SHARE] * gains[k, GAIN]
            visited = visits[unknowns[other, STATE] - first]
            system[k, other] += visited * equations.effects[player, other]


@helper
def _add_state(work: Work, first: int, last: int, strategy: np.ndarray, state: int) -> None:
    game, equations = work.game, work.equations
    players = game.chosen.shape[1]
    for action in range(game.first_action[state, 0], game.first_action[state, players]):
        if equations.column[action] >= 0:
            equations.gains[equations.column[action], SHARE] += strategy[action]
    own = joints(game, state, state + 1)
    moves_on = game.first_outcome[own.start] < game.first_outcome[own.stop]
    for joint in own:
        chosen, weight = game.chosen[joint], joint_chance(game.chosen, strategy, joint, -1)
        for player in range(players if weight != 0 else 0):
            gain, size = joint_gain(work, first, last, state, joint, player)
            action = index(chosen[player])
            row, others = equations.row[action], weight / strategy[action]
            if row >= 0:
                equations.gains[row, GAIN] += others * gain
                equations.gains[row, SIZE] += others * size
                _add_by_unknown(equations, chosen, player, others * gain, equations.system[row])
            if moves_on:
                _add_by_unknown(equations, chosen, -1, weight * gain, equations.effects[player])
                if row >= 0:
                    add_moves(game, first, joint, others, equations.arrivals[row])


@helper
def _add_by_unknown(
    equations: Equations, chosen: np.ndarray, without: int, amount: float, row: np.ndarray
) -> None:
    """Add an amount to `row`, at the unknown of each player's action but that of `without`."""
    for player in range(len(chosen)):
        column = equations.column[index(chosen[player])]
        if column >= 0 and player != without:
            row[column] += amount


@subroutine
def solve_linear(system: np.ndarray, count: int, negligible: float, solved: np.ndarray) -> None:
    """Solve a linear system for two right-hand sides, stored after its `count` columns.

    An unknown whose pivot is negligible is set to 0, so that a continuum of solutions gives one.
    """
    rank = 0
    for column in range(count):
        top = rank
        for row in range(rank + 1, count):
            if abs(system[row, column]) > abs(system[top, column]):
                top = row
        has_pivot = abs(system[top, column]) > negligible
        solved[0, column] = solved[1, column] = 1.0 if has_pivot else 0.0
        if has_pivot:
            for other in range(column, count + 2):
                system[rank, other], system[top, other] = system[top, other], system[rank, other]
            for row in range(rank + 1, count):
                if system[row, column] != 0:
                    factor = -system[row, column] / system[rank, column]
                    add_multiple(system[row, column : count + 2], factor, system[rank, column:])
            rank += 1
    for column in range(count - 1, -1, -1):
        if solved[0, column] != 0:
            rank -= 1
            for side in range(2):
                rest = system[rank, count + side]
                for other in range(column + 1, count):
                    rest -= system[rank, other] * solved[side, other]
                solved[side, column] = rest / system[rank, column]

"""Compute expected payoffs under a fixed strategy, in states that can all reach each other.

States are eliminated as by Grassmann, Taksar and Heyman: a pivot is the sum of the chances of
moving on, and not 1 minus the chance of returning. Nothing is subtracted, so tiny chances keep
their digits, and a pivot is exactly 0 where play circles for ever.
"""

import numpy as np

from gamesweep.solvers.jit import helper, subroutine
from gamesweep.solvers.stochastic.kernel.arrays import ENDLESS_COST, Chain, Game, Work


@helper
def index(number: int) -> int:
    """Return an index unchanged, but known not to be negative, which saves a test at each use."""
    return number & 0xFFFF_FFFF_FFFF


@helper
def joint_chance(chosen: np.ndarray, strategy: np.ndarray, joint: int, without: int) -> float:
    """Return the chance that all players but `without` play their part of a joint action."""
    chance, joint = 1.0, index(joint)
    for player in range(chosen.shape[1]):
        if player != without:
            chance *= strategy[index(chosen[joint, player])]
            if chance == 0:
                break
    return chance


@helper
def action_range(first_action: np.ndarray, first: int, last: int) -> range:
    """Return the indices of all players' actions in the states `first` to `last - 1`."""
    return range(first_action[first, 0], first_action[last - 1, first_action.shape[1] - 1])


@helper
def joints(game: Game, first: int, last: int) -> range:
    """Return the indices of the joint actions in the states `first` to `last - 1`."""
    return range(index(game.first_joint[first]), game.first_joint[last])


@helper
def outcomes(game: Game, joint: int) -> range:
    return range(index(game.first_outcome[index(joint)]), game.first_outcome[index(joint) + 1])


@helper
def has_one_discount(discounts: np.ndarray) -> bool:
    is_shared = True
    for player in range(1, len(discounts)):
        is_shared &= discounts[player] == discounts[0]
    return is_shared


@subroutine
def collect_exits(
    game: Game,
    exits: np.ndarray,
    first: int,
    last: int,
    table: np.ndarray,
    strategy: np.ndarray,
    most_deviators: int | np.int64,
) -> None:
    """Compute each joint action's payoffs from leaving the states `first` to `last - 1`.

    `table` has the values of the states outside, and `exits` gets the results. A joint action is
    skipped if over `most_deviators` players take an action that `strategy` never plays.
    """
    players, discount = game.chosen.shape[1], game.discount[0]
    is_shared = has_one_discount(game.discount)
    discount = discount if is_shared else 1.0
    for joint in joints(game, first, last):
        deviators = 0
        for player in range(players if most_deviators < players else 0):
            deviators += strategy[game.chosen[joint, player]] == 0
        if deviators > most_deviators:
            continue
        collected = exits[joint, : 2 * players]
        clear(collected)
        leaving = 1 - discount
        for outcome in outcomes(game, joint):
            target = game.target[outcome]
            if target < first:
                chance = discount * game.chance[outcome]
                leaving += chance
                add_multiple(collected, chance, table[target])
        for column in range(0 if is_shared else 2 * players):
            collected[column] *= game.discount[column % players]
        exits[joint, 2 * players] = leaving
        if len(game.reward):
            for player in range(players):
                exits[joint, player] += game.reward[joint, player]
                exits[joint, players + player] += abs(game.reward[joint, player])


@subroutine
def evaluate(work: Work, first: int, last: int, strategy: np.ndarray) -> None:
    """Compute the players' expected payoffs under a strategy in the states `first` to `last - 1`.

    They go to `chain.values`. `collect_exits` must have filled `chain.exits` first.
    """
    game, chain = work.game, work.chain
    count, players = last - first, game.chosen.shape[1]
    matrix, values = chain.matrix, chain.values
    for k in range(count):
        _fill_row(work, first, count, k, strategy)
        for earlier in range(k):
            if matrix[k, earlier] != 0:
                factor = matrix[k, earlier] / matrix[earlier, earlier]
                matrix[k, earlier] = factor
                add_multiple(matrix[k, earlier + 1 : count], factor, matrix[earlier, earlier + 1 :])
                add_multiple(values[k], factor, values[earlier])
        pivot = values[k, 2 * players]
        for later in range(k + 1, count):
            pivot += matrix[k, later]
        chain.closed[k] = pivot == 0
        if pivot == 0:
            pivot = values[k, 2 * players] = 1.0
            for player in range(players):
                is_costly = values[k, players + player] > 0
                values[k, player] = -ENDLESS_COST if is_costly else game.payoff[first + k, player]
                values[k, players + player] = abs(values[k, player])
        matrix[k, k] = pivot
    _substitute(chain, count, players)


@helper
def add_multiple(row: np.ndarray, factor: float, other: np.ndarray) -> None:
    for column in range(len(row)):
        row[column] += factor * other[column]


@helper
def clear(row: np.ndarray) -> None:
    for column in range(len(row)):
        row[column] = 0.0


@helper
def copy(source: np.ndarray, destination: np.ndarray, indices: range) -> None:
    for k in range(index(indices.start), indices.stop):
        destination[k] = source[k]


@helper
def _fill_row(work: Work, first: int, count: int, k: int, strategy: np.ndarray) -> None:
    game, chain = work.game, work.chain
    clear(chain.matrix[k, :count])
    clear(chain.values[k])
    for joint in joints(game, first + k, first + k + 1):
        weight = joint_chance(game.chosen, strategy, joint, -1)
        if weight != 0:
            add_multiple(chain.values[k], weight, chain.exits[joint])
            add_moves(game, first, joint, weight, chain.matrix[k])


@helper
def add_moves(game: Game, first: int, joint: int, weight: float, row: np.ndarray) -> None:
    """Add to `row` a joint action's discounted chances of moving to each state from `first` up."""
    for outcome in outcomes(game, joint):
        if game.target[outcome] < first:
            break
        row[game.target[outcome] - first] += weight * game.discount[0] * game.chance[outcome]


@helper
def _substitute(chain: Chain, count: int, players: int) -> None:
    matrix, values, offsets = chain.matrix, chain.values, chain.offsets
    for k in range(count - 1, -1, -1):
        for column in range(2 * players):
            # A value is taken from the offset, and a size is added to the bound.
            lost = values[k, 2 * players] * values[count - 1, column]
            offset = values[k, column] + (-lost if column < players else lost)
            offsets[k, column] = offset if k < count - 1 else 0.0
        for later in range(k + 1, count):
            if matrix[k, later] != 0:
                add_multiple(values[k, : 2 * players], matrix[k, later], values[later])
                add_multiple(offsets[k], matrix[k, later], offsets[later])
        for column in range(2 * players):
            values[k, column] /= matrix[k, k]
            offsets[k, column] /= matrix[k, k]


@helper
def joint_gain(
    work: Work, first: int, last: int, state: int, joint: int, player: int
) -> tuple[float, float]:
    """Return what a player gains if the players once take a joint action instead of their strategy.

    Also return the magnitude of the terms summed, against which rounding is judged.
    """
    game, chain = work.game, work.chain
    players, k, end = index(game.chosen.shape[1]), index(state - first), index(last - first - 1)
    joint, player = index(joint), index(player)
    offset, bound = chain.offsets[k, player], chain.offsets[k, players + player]
    leaving = chain.exits[joint, 2 * players]
    gain = chain.exits[joint, player] - leaving * (chain.values[end, player] + offset)
    size = chain.exits[joint, players + player]
    size += leaving * (chain.values[end, players + player] + bound)
    for outcome in outcomes(game, joint):
        target = game.target[outcome] - first
        if target < 0:
            break
        if target != k:
            chance = game.discount[0] * game.chance[outcome]
            gain += chance * (chain.offsets[target, player] - offset)
            size += chance * (chain.offsets[target, players + player] + bound)
    return gain, size


@subroutine
def count_visits(matrix: np.ndarray, count: int, arrivals: np.ndarray) -> None:
    """Turn the chances of entering a Markov chain at each state into expected visits, in place.

    `matrix` holds the factors that `evaluate` left. For a state that stands for a loop which play
    never leaves, the result is the chance of circling there for ever.
    """
    for k in range(count):
        if arrivals[k] != 0:
            arrivals[k] /= matrix[k, k]
            add_multiple(arrivals[k + 1 : count], arrivals[k], matrix[k, k + 1 :])
    for k in range(count - 1, 0, -1):
        if arrivals[k] != 0:
            add_multiple(arrivals[:k], arrivals[k], matrix[k])

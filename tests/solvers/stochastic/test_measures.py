"""What a solution tells besides its payoffs: its table, and where play goes."""

import dataclasses
import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from examples.duel import Duel
from gamesweep import stochastic
from gamesweep.solvers.stochastic.markov import Chain, Entries
from tests.solvers.stochastic import games


def by_chance(start, moves):
    return games.Table(start, {state: {(None,): to} for state, to in moves.items()}, {}, 1)


def test_the_table_has_a_row_for_each_state_player_and_action():
    rows = stochastic.solve(Duel(Fraction(3, 10), Fraction(1, 2))).table()
    assert [list(row.values()) for row in rows] == [
        [0, 1, "fire", 1, 6 / 13, 6 / 13],
        [0, 1, "wait", 0, 3 / 13, 6 / 13],
        [1, 2, "fire", 1, 10 / 13, 10 / 13],
        [1, 2, "wait", 0, 7 / 13, 10 / 13],
    ]
    names = ["state", "player", "action", "chance", "action_value", "state_value"]
    assert list(pd.DataFrame(rows)) == names


class Stock(NamedTuple):
    fish: int
    player: str


@dataclasses.dataclass(frozen=True)
class Board:
    cell: tuple
    hand: frozenset


@pytest.mark.parametrize(
    ("state", "columns"),
    [
        (((3, 4), 0.5), {"state1_1": 3, "state1_2": 4, "state2": 0.5}),
        (Stock(7, "me"), {"fish": 7, "state_player": "me"}),
        (Board((1, 2), frozenset({10, 9})), {"cell_1": 1, "cell_2": 2, "hand": "{9, 10}"}),
    ],
)
def test_the_fields_of_a_state_become_columns_and_numbers_stay_numbers(state, columns):
    game = games.Table(state, {state: {(5,): [(1, "end")], ("pass",): [(1, "end")]}}, {}, 1)
    bids, passes = stochastic.solve(game).table()
    assert bids.items() >= {**columns, "action": "5", "action_number": 5}.items()
    assert (passes["action"], passes["action_number"]) == ("pass", None)


@pytest.mark.parametrize("goal", [10, 600])
def test_a_gamblers_ruin_has_its_textbook_chances_and_visits(goal):
    game = by_chance(3, {k: [(0.5, k - 1), (0.5, k + 1)] for k in range(1, goal)})
    solution = stochastic.solve(game)
    assert solution.chance_of_reaching(7) == pytest.approx(3 / 7)
    assert solution.chance_of_reaching(lambda k: k >= 6) == pytest.approx(3 / 6)
    assert (solution.chance_of_reaching(3), solution.chance_of_reaching(-1)) == (1, 0)
    assert solution.visits[5] == pytest.approx(2 * 3 * (goal - 5) / goal)
    assert solution.steps == pytest.approx(3 * (goal - 3))
    assert solution.long_run[goal] == solution.visits[goal] == pytest.approx(3 / goal)
    assert solution.endings == pytest.approx({0: 1 - 3 / goal, goal: 3 / goal})


def test_the_long_run_shares_out_each_endless_loop():
    moves = {
        "start": [(0.5, "start"), (0.25, "sun"), (0.125, "tick"), (0.125, "end")],
        "sun": [(0.9, "sun"), (0.1, "rain")],
        "rain": [(0.5, "sun"), (0.5, "rain")],
        "tick": [(1, "tock")],
        "tock": [(1, "tick")],
    }
    solution = stochastic.solve(by_chance("start", moves))
    shares = {"start": 0, "sun": 5 / 12, "rain": 1 / 12, "tick": 1 / 8, "tock": 1 / 8, "end": 1 / 4}
    assert solution.long_run == pytest.approx(shares)
    assert (solution.visits["start"], solution.visits["rain"]) == (2, math.inf)
    assert solution.chance_of_reaching("rain") == pytest.approx(0.5)


@pytest.mark.parametrize("count", [7, 900])
@pytest.mark.parametrize("leak", [0.1, 1e-30])
def test_a_chain_keeps_the_digits_of_tiny_chances(count, leak):
    rng = np.random.default_rng(0)
    row, column = np.repeat(np.arange(count), 2), np.empty(2 * count, int)
    column[::2], column[1::2] = np.roll(np.arange(count), 1), np.roll(np.arange(count), -3)
    leaving = leak * rng.random(count)
    chain = Chain(Entries(row, column, np.full(2 * count, 0.5)), leaving)
    assert chain.values(leaving) == pytest.approx(1, abs=1e-12)
    visits = chain.visits(np.eye(count)[0])
    assert visits @ leaving == pytest.approx(1, abs=1e-12)
    rewards = rng.random(count)
    assert visits @ rewards == pytest.approx(chain.values(rewards)[0], rel=1e-12)


def test_a_measure_gets_each_points_solution_and_the_rules_are_traced_once():
    def measure(solution):
        return solution.table(), solution.endings, solution.visits, solution.payoffs

    made, points = [], np.linspace(0.1, 0.9, 20)
    solver = stochastic.BatchSolver(lambda a: made.append(1) or Duel(a, 0.5), measure=measure)
    for a, found in zip(points, solver.solve({"a": points}).measured, strict=True):
        table, endings, *rest = measure(stochastic.solve(Duel(a, 0.5)))
        assert found == (table, pytest.approx(endings), *rest)
    assert len(made) == 2


def test_a_state_that_a_chance_of_0_puts_out_of_reach_counts_as_0():
    solution = stochastic.solve(by_chance(0, {0: [(1.0, "hit"), (0.0, "miss")]}))
    for by_state in solution.visits, solution.long_run, solution.endings:
        assert (by_state["hit"], by_state["miss"]) == (1, 0)

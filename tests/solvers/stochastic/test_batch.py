"""A batch gives each point the answer that it gets alone, whatever the rules do with it."""

import itertools

import numpy as np
import pytest

from examples.deadline import Deadline
from examples.duel import Duel
from gamesweep import InputError, stochastic
from gamesweep.solvers.stochastic import batch
from tests.solvers.stochastic import games

GRID = np.array(list(itertools.product([0, 0.25, 1 / 3, 0.9, 1], repeat=3)))


def assert_as_alone(solved, row, alone):
    assert solved.status[row] == alone.status
    assert solved.payoffs[row] == pytest.approx(alone.payoffs, rel=1e-14)
    assert solved.steps[row] == pytest.approx(alone.steps, rel=1e-14)
    assert solved.several[row] == alone.several


def test_rules_that_branch_and_chances_of_0_and_1_are_solved_as_alone():
    state = (0, 1, 2), 1
    solver = stochastic.BatchSolver(lambda x: games.Truel(*x), [state], lambda end: end[0])
    solved = solver.solve({"x": GRID})
    for row, x in enumerate(GRID.tolist()):
        alone = stochastic.solve(games.Truel(*x), exact=False, states=[state])
        assert_as_alone(solved, row, alone)
        played = {action: own[row] for action, own in solved.strategy(state)[1].items() if own[row]}
        assert played == alone.strategy(state)[1]
        worth = {action: own[row] for action, own in solved.action_values(state)[1].items()}
        assert worth == alone.action_values(state)[1]
        assert tuple(solved.values(state)[row]) == alone.values(state)
        assert solved.endless[row] == pytest.approx(sum(alone.endless.values()))
        for (alive, _), chance in (alone.endings | alone.endless).items():
            assert solved.endings[alive][row] == chance


def test_no_answer_depends_on_the_batch_or_on_what_was_traced_before(monkeypatch):
    points = dict(zip("abc", GRID[::2].T, strict=True))
    whole = stochastic.BatchSolver(games.Truel).solve(points)
    monkeypatch.setattr(batch, "_CHUNK_NUMBERS", 200)
    monkeypatch.setattr(batch, "_CACHED_NUMBERS", 10_000)
    solver = stochastic.BatchSolver(games.Truel)
    for rows in np.array_split(np.random.default_rng(0).permutation(len(whole)), 3):
        part = solver.solve({name: column[rows] for name, column in points.items()})
        assert np.array_equal(part.payoffs, whole.payoffs[rows])
        assert np.array_equal(part.steps, whole.steps[rows])


def test_mixing_at_one_point_leaves_nothing_behind_for_the_next():
    def quitting(discount):
        game = games.quitting()
        game.discount = discount
        return game

    discounts = [0.5, 1, 0.9, 0.99, 1, 0.999]
    solved = stochastic.BatchSolver(quitting).solve({"discount": discounts})
    for row, discount in enumerate(discounts):
        alone = stochastic.solve(quitting(discount))
        assert solved.status[row] == alone.status == ("mixed" if discount < 1 else "unsolved")
        assert np.array_equal(solved.payoffs[row], alone.payoffs or [np.nan] * 3, equal_nan=True)


def test_the_rules_are_read_once_for_each_way_through_them():
    made = []
    solver = stochastic.BatchSolver(lambda a, b: made.append(a) or Duel(max(a, b), b * b))
    for seed in range(2):
        solver.solve(dict(zip("ab", np.random.default_rng(seed).random((2, 500)), strict=True)))
    assert len(made) == 2 * 2  # Each way is read with floats, and then traced.


def test_parameters_that_are_not_floats_group_the_points():
    solver = stochastic.BatchSolver(
        lambda who, shots: Duel(1 / shots, {"bad": 0.1, "good": 1}[who])
    )
    solved = solver.solve({"who": ["bad", "good", "good"], "shots": [2, 2, 4]})
    assert solved.payoffs[:, 0] == pytest.approx([10 / 11, 1 / 2, 1 / 4])


def test_an_opening_is_a_first_turn_with_everyone_standing():
    points = {"a": [0.6], "b": [0.7], "c": [0.9]}
    truel, deadline = (stochastic.BatchSolver(own).solve(points) for own in (games.Truel, Deadline))
    assert [each[0] for each in truel.openings(2)] == ["((0, 1, 2), 2)", "1", 1]
    assert [each[0] for each in deadline.openings(2)] == ["((0, 1, 2), 2, 1)", "1", 1]


def test_a_mistake_at_a_later_point_names_that_point():
    with pytest.raises(InputError, match=r"at a=1.5, b=0.5: outcomes\(0, .* the chance -0.5"):
        stochastic.BatchSolver(Duel).solve({"a": [0.5, 0.7, 1.5], "b": [0.5] * 3})


def test_columns_of_unequal_length_are_refused():
    with pytest.raises(InputError, match=r"a \(2,\), b \(1,\)"):
        stochastic.BatchSolver(Duel).solve({"a": [0.5, 0.7], "b": [0.5]})

"""A tolerance is a promise: held against the exact solver, the default solve and a best reply."""

import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from gamesweep.solvers.bidding import compiled, exploitability, optimal_policy, solve
from gamesweep.solvers.bidding.game.budget import budget
from gamesweep.solvers.bidding.game.rules import Objective, Ties
from gamesweep.solvers.errors import InputError
from tests.solvers.bidding.test_agreement import RULES, name, random_position
from tests.solvers.bidding.test_compiled import opening


@pytest.mark.parametrize("rules", RULES, ids=name)
def test_the_bound_holds_against_the_exact_solver(rules):
    chance = random.Random(name(rules))
    for _ in range(12):
        game, tolerance = random_position(chance, rules), chance.choice([1e-3, 0.1, 30])
        exact, rough = solve(exact=True, **game), solve(exact=False, tolerance=tolerance, **game)
        assert abs(Fraction(rough.value) - exact.value) <= rough.error_bound <= tolerance, game
        for truth, found in zip(exact.upcards, rough.upcards, strict=True):
            errors = np.vectorize(Fraction)(found.payoffs) - np.array(truth.payoffs)
            assert np.abs(errors).max() <= rough.error_bound, game


@pytest.mark.parametrize("ties", Ties)
@pytest.mark.parametrize("objective", Objective)
def test_every_stored_value_is_within_its_bound_of_the_default_solve(objective, ties):
    fine = opening(7, objective, ties, leads=(0, 3), depth=7)
    truth = compiled.solve(fine).solved
    for tolerance in (1e-7, 1e-5, 1e-3, 0.3):
        problem = replace(fine, tolerance=tolerance)
        assert budget(problem, 5).in_singles == (tolerance >= 1e-3)
        layer = compiled.solve_layers(problem, 0)
        for left in range(1, 8):
            solved = compiled.solve_sets(problem, problem.prize_sets(left), layer).items()
            layer = {each[0]: compiled.unpack(compiled.pack(problem, *each)) for each in solved}
            for prizes, rough in layer.items():
                bound = rough.error + truth[prizes].error
                for table, expected in zip(rough.tables, truth[prizes].tables, strict=True):
                    np.testing.assert_allclose(table.astype(float), expected, rtol=0, atol=bound)
        assert compiled.Values(problem, layer).error_bound <= tolerance


@pytest.mark.parametrize("objective", Objective)
def test_a_best_reply_takes_at_most_twice_the_bound_from_the_mixes(objective):
    game = {"objective": objective, "ordering": [3, 5, 2, 1, 4]}
    policy = optimal_policy(exact=False, tolerance=1e-2, **game)
    bound = policy.upcard(policy.start, 3).error_bound
    assert 1e-9 < bound <= 1e-2
    assert exploitability(policy, **game) <= 2 * bound


def test_ranges_are_left_out_unless_the_answer_is_exact_anyway():
    assert solve(3, tolerance=1e-3).upcards[0].ranges == solve(3).upcards[0].ranges
    with pytest.raises(InputError, match="leave out the tolerance"):
        _ = solve(6, tolerance=1e-3).upcards[0].ranges

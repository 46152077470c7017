from fractions import Fraction

import numpy as np
import pytest

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.matrix import certified, solve
from gamesweep.solvers.matrix.certified import fall_back, solve_many
from gamesweep.solvers.matrix.exact import solve_exactly
from tests.solvers.matrix.oracles import KINDS, as_fractions, bounds, matrices, scipy_value

# Of kinds on which users have reported other solvers failing.
TROUBLESOME = [
    ([[0, 1, 0, -1], [-1, 0, 1, 1], [0, -1, 0, 1], [1, -1, -1, 0]], "0"),
    ([[-100, 0, 0, -100], [0, 0, 0, -100], [-100, 0, 0, 0], [0, 0, 0, -50]], "-100/3"),
    ([[4, 1], [1, 2]], "7/4"),
]


def allowed_gap(payoffs):
    return 1e-9 * max(1, np.abs(payoffs).max() / 100)


@pytest.mark.parametrize(("payoffs", "value"), TROUBLESOME)
def test_known_games_have_their_values(payoffs, value):
    exact, rounded = solve(payoffs), solve(payoffs, exact=False)
    assert exact.value == Fraction(value)
    assert bounds(payoffs, exact.strategy, exact.rival_strategy) == (exact.value, exact.value)
    assert abs(Fraction(rounded.value) - exact.value) <= rounded.error_bound < 1e-9


@pytest.mark.parametrize("kind", KINDS)
def test_exact_strategies_prove_their_value(kind):
    for payoffs in map(as_fractions, matrices(kind, 30, largest=6)):
        solved = solve_exactly(payoffs)
        assert sum(solved.strategy) == sum(solved.rival_strategy) == 1
        assert min(solved.strategy + solved.rival_strategy) >= 0
        assert bounds(payoffs, solved.strategy, solved.rival_strategy) == (solved.value,) * 2


@pytest.mark.parametrize("kind", KINDS)
def test_the_kernel_is_within_its_bound_of_the_exact_value(kind):
    for payoffs in matrices(kind, 60):
        solved = solve(payoffs)
        error = abs(Fraction(solved.value) - solve_exactly(as_fractions(payoffs)).value)
        assert error <= solved.error_bound < 1.01 * allowed_gap(payoffs)
        lower, upper = bounds(payoffs, solved.strategy, solved.rival_strategy)
        assert upper - lower < allowed_gap(payoffs)
        for mix in (solved.strategy, solved.rival_strategy):
            assert min(mix) >= 0
            assert sum(mix) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("kind", ["normal", "degenerate", "antisymmetric", "repeated", "one row"])
def test_the_kernel_agrees_with_scipy(kind):
    for payoffs in matrices(kind, 40, largest=25):
        assert solve(payoffs).value == pytest.approx(scipy_value(payoffs), abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_the_kernel_proves_nearly_every_game_without_a_fallback(kind, monkeypatch):
    """The fallbacks would hide a broken simplex method, at a thousand times the cost."""
    unproved = []
    monkeypatch.setattr(certified, "fall_back", lambda game: unproved.append(1) or fall_back(game))
    random = np.random.default_rng(0)
    solve_many(np.array([KINDS[kind](random, (7, 7)) for _ in range(500)], float))
    assert len(unproved) <= 5 * (kind in ("nearly tied", "badly scaled"))


@pytest.mark.parametrize("kind", KINDS)
def test_the_fallbacks_stand_in_for_the_kernel(kind):
    for payoffs in matrices(kind, 8, largest=6):
        exact = float(solve_exactly(as_fractions(payoffs)).value)
        assert fall_back(payoffs)[0] == pytest.approx(exact, abs=allowed_gap(payoffs), rel=0)


@pytest.mark.parametrize("count", [1, 7, 8, 9, 101])
def test_games_in_a_stack_do_not_disturb_each_other(count):
    random = np.random.default_rng(count)
    scales = 10.0 ** random.integers(-3, 3, (count, 1, 1))
    stack = random.integers(-2, 3, (count, 4, 5)) * scales
    exact = [float(solve_exactly(as_fractions(payoffs)).value) for payoffs in stack]
    assert solve_many(stack).value == pytest.approx(exact, abs=1e-9)


def test_the_answer_is_exact_unless_a_payoff_is_a_float():
    assert solve([["1/3", 0], [0, Fraction(1, 2)]]).value == Fraction(1, 5)
    assert solve(np.array([[4, 1], [1, 2]])).strategy == (Fraction(1, 4), Fraction(3, 4))
    assert isinstance(solve([[0.4, 0.1], [0.1, 0.2]]).value, float)
    assert solve([[0.4, 0.1], [0.1, 0.2]], exact=True).value == Fraction(7, 40)


@pytest.mark.parametrize(
    ("payoffs", "cause"),
    [
        ([], "empty"),
        ([[]], "empty"),
        ([1, 2], "not a list"),
        ("12", "not a list"),
        (None, "not a list"),
        ([[1, 2], [3]], "differ in length"),
        ([[1, float("nan")]], "not a number"),
        ([[1, float("inf")]], "not a number"),
        ([[1, "one"]], "not a number"),
        (np.zeros((2, 2, 2)), "not a number"),
        ([[1.7e308, -1.7e308]], "too large"),
    ],
)
def test_bad_payoffs_are_refused(payoffs, cause):
    with pytest.raises(InputError, match=cause):
        solve(payoffs)

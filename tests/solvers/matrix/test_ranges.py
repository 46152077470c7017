from fractions import Fraction

import numpy as np
import pytest

from gamesweep.solvers.matrix import exact
from gamesweep.solvers.matrix.certified import solve_many
from gamesweep.solvers.matrix.exact import solve_exactly
from gamesweep.solvers.matrix.ranges import probability_ranges
from tests.solvers.matrix.oracles import as_fractions, exact_ranges


def ranges_of(stack, error=0.0):
    solved = solve_many(stack)
    return np.stack(
        probability_ranges(stack, solved.strategy, solved.rival_strategy, error), axis=2
    )


@pytest.mark.parametrize("shape", [(1, 3), (3, 1), (2, 2), (3, 4), (4, 3), (4, 4)])
def test_ranges_of_degenerate_games_are_the_exact_ones_despite_round_off(shape):
    random = np.random.default_rng(shape)
    whole = random.integers(-1, 2, (30, *shape))
    truth = np.array([exact_ranges(game, solve_exactly(game).value) for game in whole.tolist()])
    assert shape[0] == 1 or (truth[:, :, 0] < truth[:, :, 1]).any()
    for scale, shift in [(1, 0), (1 / 3, 0.1), (1e6 / 7, -1e6), (1e-5, 0)]:
        error = 1e-14 * scale
        blurred = whole * scale + shift + random.uniform(-error, error, whole.shape)
        assert ranges_of(blurred, error) == pytest.approx(truth.astype(float), abs=1e-9)


def test_a_game_with_one_optimum_has_ranges_of_no_width():
    ranges = ranges_of(np.random.default_rng(0).normal(size=(500, 8, 8)), error=1e-12)
    assert (ranges[:, :, 0] == ranges[:, :, 1]).all()


@pytest.mark.parametrize("margin", ["1e-4", "1e-6", "1e-8"])
def test_a_row_that_is_only_just_worse_is_never_played(margin):
    less = Fraction(margin)
    payoffs = np.array([[[1, -1], [-1, 1], [-less, -less]]], float)
    assert ranges_of(payoffs)[0] == pytest.approx(
        np.array([[0.5] * 2, [0.5] * 2, [0, 0]]), abs=1e-9
    )


def test_many_degenerate_games_keep_their_own_ranges():
    """With a second row of (0, -t), the first needs a weight of t / (1 + t)."""
    t = np.arange(1, 301) / 50
    stack = np.array([[[0, 1], [0, -each]] for each in t])
    assert ranges_of(stack)[:, 0] == pytest.approx(np.column_stack([t / (1 + t), t**0]), abs=1e-9)


@pytest.mark.parametrize("shape", [(1, 2), (3, 1), (2, 3), (3, 3), (4, 4)])
def test_ranges_at_any_scale_hold_those_of_every_vertex(shape):
    random = np.random.default_rng(shape)
    for _ in range(40):
        scales = 10.0 ** random.choice([0, 3, 6, 9], 2)
        game = sum(random.integers(-1, 2, shape) * scale for scale in scales)
        fractions = as_fractions(game)
        truth = exact_ranges(fractions, solve_exactly(fractions).value)
        assert exact.exact_ranges(fractions) == truth
        (least, most), (true_least, true_most) = (
            ranges_of(game[None])[0].T,
            np.array(truth, float).T,
        )
        assert (least <= true_least + 1e-6).all(), game
        assert (most >= true_most - 1e-6).all(), game

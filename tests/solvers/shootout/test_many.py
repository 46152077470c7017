from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest

from gamesweep import InputError, shootout
from gamesweep.solvers.errors import TooLargeError
from gamesweep.solvers.shootout import many


@pytest.mark.parametrize(
    "rules", [{}, {"bullets": 2, "worth": "share"}, {"firing": "simultaneous"}, {"cover": 0.5}]
)
def test_each_row_is_the_exact_answer_to_that_fight(rules, monkeypatch):
    monkeypatch.setattr(many, "_POINTS_PER_BATCH", 10)
    x = np.array(list(product([0, 0.25, 0.4, 1], [0.1, 0.4], [0.4, 0.9, 1]))).reshape(4, 6, 3)
    solved = shootout.solve_many(x, **rules)
    for at in np.ndindex(4, 6):
        exact = shootout.solve(x[at].tolist(), **rules)
        assert (solved.status[at], solved.several[at]) == (exact.status, exact.several)
        assert solved.targets[at].tolist() == [opening.target for opening in exact.openings]
        for name in "payoffs", "wins", "survivals":
            assert getattr(solved, name)[at] == pytest.approx(getattr(exact, name), abs=1e-12)
        for name in "fire", "air_gain":
            wanted = [getattr(opening, name) for opening in exact.openings]
            assert getattr(solved, name)[at] == pytest.approx(wanted, abs=1e-12)
        assert solved.turns[at] == pytest.approx(exact.turns or np.nan, nan_ok=True)


@pytest.mark.parametrize("convert", [np.float64, np.float32, np.array, pd.DataFrame])
def test_a_short_decimal_means_the_number_that_was_typed(convert):
    typed = [["0.1", "0.9999", "0.3"]]
    given = convert(typed) if convert is np.array else convert(np.array(typed, float))
    points = many._points(many._read_array(given))
    assert points.exact(0) == tuple(map(Fraction, typed[0]))
    assert points.values.miss[points.picks[1, 0]] == 0.0001


def test_one_fight_and_no_fight_keep_their_shapes():
    assert shootout.solve_many(["1/3", "2/3", 1]).wins == pytest.approx([25 / 63, 8 / 21, 2 / 9])
    assert shootout.solve_many(np.empty((0, 4))).wins.shape == (0, 4)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (0.5, r"shape \(\)"),
        (np.zeros((4, 100)), "a row for each fight"),
        ([[0.5, 0.5], [0.5]], "differ in their number of seats"),
        ([[0.5, 0.5], [0.5, np.nan]], r"accuracies\[1, 1\] is nan"),
        ([[0.5, 30]], "from 0 to 1"),
        ([[0.5, "half"]], "not a number"),
        ([[0.5, None]], "not a number"),
        (np.ma.masked_equal([[0.5, 0.1]], 0.1), "masked"),
    ],
)
def test_bad_input_names_its_cause(given, message):
    with pytest.raises(InputError, match=message):
        shootout.solve_many(given)


@pytest.mark.parametrize(("seats", "rules"), [(16, {}), (4, {"firing": "random", "bullets": 30})])
def test_hours_of_work_are_refused(seats, rules):
    with pytest.raises(TooLargeError, match="fewer points"):
        shootout.solve_many(np.full((10_000, seats), 0.5), **rules)

import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamesweep import InputError
from gamesweep.pipeline.config.axes import number_axis, whole_axis, word_axis
from gamesweep.solvers.truel.rules import Air

fuzz = settings(max_examples=200, derandomize=True, deadline=None)
small = st.fractions(0, 2, max_denominator=6)


@pytest.mark.parametrize(
    "value",
    [
        {"from": 0.1, "to": 0.4, "step": 0.1},
        {"from": "10%", "to": "2/5", "count": 4},
        {"from": 0.1, "to": 0.45, "step": "1/10"},
        [0.4, "1/10", 0.2, "30%", 0.3],
    ],
)
def test_the_same_values_give_the_same_axis(value):
    axis = number_axis(value)
    assert list(axis) == [Fraction(n, 10) for n in range(1, 5)]
    assert axis.setting == {"from": 0.1, "to": 0.4, "step": 0.1}


def test_a_vast_axis_is_counted_and_indexed_without_being_built():
    axis = number_axis({"from": 0, "to": 1, "step": "1e-300"})
    assert axis.count == 10**300 + 1
    assert axis[10**299] == Fraction(1, 10)
    assert axis == number_axis({"from": 0, "to": 1, "count": 10**300 + 1})


def test_a_range_with_equal_ends_is_one_value():
    assert number_axis({"from": 1, "to": 1, "count": 5}) == number_axis(1)


@pytest.mark.parametrize(
    ("first", "last", "values"),
    [
        (0.001, 1, ["0.001", "0.01", "0.1", "1"]),
        ("1/27", "1/3", ["1/27", "1/9", "1/3"]),
        (0.01, 1, ["0.01", "0.0316227766016838", "0.1", "0.316227766016838", "1"]),
        ("1e-400", 1, ["1e-400", "1e-200", "1"]),
        (0.5, 0.5, ["0.5"]),
    ],
)
def test_a_log_axis_is_exact_wherever_it_is_rational(first, last, values):
    axis = number_axis({"from": first, "to": last, "count": len(values), "scale": "Log"})
    assert axis == number_axis(values)


def test_a_log_axis_is_numpys_to_rounding():
    axis = number_axis({"from": 3e-7, "to": 0.9, "count": 61, "scale": "log"})
    assert list(map(float, axis)) == pytest.approx(np.geomspace(3e-7, 0.9, 61), rel=1e-14, abs=0)
    assert list(whole_axis({"from": 1, "to": 8, "count": 4, "scale": "log"})) == [1, 2, 4, 8]
    with pytest.raises(InputError, match="not a whole number"):
        whole_axis({"from": 1, "to": 10, "count": 4, "scale": "log"})


def test_whole_numbers_step_by_one_and_words_come_once():
    assert list(whole_axis({"from": -1, "to": "2"})) == [-1, 0, 1, 2]
    assert word_axis(["FORBIDDEN", "allowed", "forbidden"], Air) == (Air.ALLOWED, Air.FORBIDDEN)
    with pytest.raises(InputError, match="whole number"):
        whole_axis({"from": 1, "to": 4, "count": 3})


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([], "empty"),
        ({"from": 1, "to": 0, "step": 0.1}, "empty"),
        ({"from": 0, "to": 1, "step": 0}, "step of 0"),
        ({"from": 0, "to": 1, "step": 5}, "5%"),
        ({"from": 0, "to": 1, "count": 1}, "both ends"),
        ({"from": 0, "to": 1, "count": 3, "scale": "log"}, "start above 0"),
        ({"from": 0.1, "to": 1, "step": 0.1, "scale": "log"}, "needs a count"),
        ({"from": 0.1, "to": 1, "count": 10**9, "scale": "log"}, "the most is 10,000"),
        ({"from": 0.1, "to": 1, "count": 3, "scale": "log10"}, "did you mean 'log'"),
        ({"from": 0, "to": 1}, "either step or count"),
        ({"from": 0, "to": 1, "step": 0.5, "count": 3}, "either step or count"),
        ({"from": 0, "to": 1, "stpe": 0.5}, "did you mean 'step'"),
    ],
)
def test_a_bad_axis_is_refused_with_its_cause(value, cause):
    with pytest.raises(InputError, match=cause):
        number_axis(value)


@fuzz
@given(st.lists(small, min_size=1, max_size=4), small)
def test_an_axis_survives_json_and_counts_as_a_list_would(values, bound):
    axis = number_axis(values)
    assert list(axis) == sorted(set(values))
    assert number_axis(json.loads(json.dumps(axis.setting))) == axis
    assert axis.count_below(bound) == sum(value < bound for value in axis)
    assert axis.count_below(bound, or_equal=True) == sum(value <= bound for value in axis)

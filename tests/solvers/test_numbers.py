from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamesweep import InputError
from gamesweep.solvers.numbers import (
    parse_chance,
    parse_number,
    parse_switch,
    parse_whole,
    parse_word,
    spell,
)
from gamesweep.solvers.truel.rules import Firing

fuzz = settings(max_examples=300, derandomize=True, deadline=None)


@pytest.mark.parametrize(
    "value",
    [
        *(0.3, Fraction(3, 10), Decimal("0.30"), np.float64(0.3), np.float32(0.3)),
        *("0.3", " .3 ", "+3e-1", "3E-1", "3/10", "3 / 10", "1.5/5", "30%", "30 %", "300/10%"),
    ],
    ids=repr,
)
def test_every_spelling_gives_the_exact_number(value):
    assert parse_number(value) == Fraction(3, 10)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("0,3", "decimal comma"),
        (30, '"30%" for a percentage'),
        ("130%", "give one from 0 to 1$"),
        (-0.1, "not a chance"),
        ("1/0", "divides by zero"),
        ("1e999999999", "out of range"),
        ("1e-999999999", "out of range"),
        (Decimal("1e999999999"), "out of range"),
        pytest.param("9" * 10**6, "too long", id="a million digits"),
        pytest.param(10**5000, "too many digits", id="a huge int"),
        *((value, "not a number") for value in (float("nan"), "inf", "", True, None, [1], "1/2/3")),
    ],
)
def test_a_bad_chance_is_refused_with_its_cause(value, cause):
    with pytest.raises(InputError, match=cause):
        parse_chance(value)


def test_whole_numbers_keep_to_their_bounds():
    assert [parse_whole(value, 1, 10**6) for value in ("4", 4.0, "1e6")] == [4, 4, 10**6]
    for value, cause in (4.5, "not a whole"), (0, "too small"), (14, "too large"):
        with pytest.raises(InputError, match=cause):
            parse_whole(value, 1, 13)


def test_words_and_switches_ignore_case_and_spaces():
    assert parse_word(" Random ", Firing) is Firing.RANDOM
    assert [parse_switch(value) for value in (True, "Yes", "FALSE ")] == [True, True, False]
    with pytest.raises(InputError, match="'simultanous': did you mean 'simultaneous'"):
        parse_word("simultanous", Firing)


@fuzz
@given(st.fractions())
def test_a_spelt_number_reads_back(number):
    assert parse_number(spell(number)) == number


@fuzz
@given(st.text("0123456789eE+-./%,_ ") | st.text() | st.floats() | st.decimals() | st.integers())
def test_any_input_gives_a_chance_or_a_short_message(value):
    try:
        outcome = parse_chance(value)
    except InputError as error:
        outcome = str(error)
    assert len(outcome) < 250 if isinstance(outcome, str) else 0 <= outcome <= 1

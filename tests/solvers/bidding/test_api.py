import itertools
import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamesweep.solvers import matrix
from gamesweep.solvers.bidding import optimal_policy, solve
from gamesweep.solvers.bidding.game.orders import all_orders, count_orders, nth_order
from gamesweep.solvers.errors import InputError

POSITION = {"mine": [1, 2, 3], "theirs": [1, 2, 4], "prizes": [1, 2, 4], "lead": 3}


def test_games_are_exact_up_to_five_cards_unless_asked():
    assert solve(5, ordering="ascending").exact
    assert not solve(6, ordering="ascending").exact
    assert solve(6, ordering="ascending", exact=True).exact
    assert not solve(2, exact=False).exact


@pytest.mark.parametrize(
    "spelling",
    [
        {"mine": "3, 1, 2", "theirs": "[4,2,1]", "prizes": "4 1 2", "lead": "+3"},
        {"mine": np.arange(1, 4), "theirs": {1, 2, 4}, "prizes": iter([1, 2, 4]), "lead": 3.0},
        {**POSITION, "cards": "3", "objective": " WIN ", "ordering": "Shuffled"},
    ],
)
def test_a_position_may_be_written_in_many_ways(spelling):
    assert solve(**spelling) == solve(**POSITION)


def test_an_order_may_be_listed_or_given_as_the_prizes():
    listed = solve(4, ordering=[4, 3, 2, 1], lead=1)
    assert listed == solve(ordering="4,3,2,1", lead=1) == solve(4, ordering="descending", lead=1)
    assert listed == solve(prizes=[4, 3, 2, 1], ordering="face-up", lead=1)
    assert [upcard.prize for upcard in listed.upcards] == [4]


def test_an_upcard_gives_the_value_once_it_is_turned_up():
    solution = solve(upcard=4, **POSITION)
    assert solution.value == Fraction(1, 3)
    assert solution.upcards == solve(**POSITION).upcards[-1:]


def test_a_pot_goes_with_the_next_prize_and_is_lost_after_the_last():
    last = {"prizes": [2], "pot": 5, "ties": "carry", "objective": "points"}
    assert solve(mine=[2], theirs=[1], **last).value == 7
    assert solve(mine=[1], theirs=[1], **last).value == 0


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ({}, "give the number of cards"),
        ({"cards": 0}, "cards: 0 is too small"),
        ({"cards": 2.5}, "not a whole number"),
        ({"cards": 10**9}, "too large"),
        ({"cards": 4, "objective": "pionts"}, "did you mean 'points'"),
        ({"cards": 4, "tie": "carry"}, "did you mean 'ties'"),
        ({"cards": 4, "ordering": "all"}, "sweep them"),
        ({"cards": 4, "ordering": "face-up"}, "give prizes"),
        ({"cards": 4, "ordering": [1, 2, 2, 4]}, "not a permutation"),
        ({"cards": 4, "ordering": [1, 2, 3]}, "not a permutation"),
        ({"cards": 4, "prizes": [1, 2]}, "2 prizes for 4 cards"),
        ({"cards": 4, "pot": 1}, "no pot when ties are discarded"),
        ({"cards": 4, "upcard": 5}, "choose from 1,2,3,4"),
        ({"cards": 4, "ordering": "ascending", "upcard": 2}, "choose from 1$"),
        ({"cards": 4, "exact": "maybe"}, "true, false"),
        ({"prizes": []}, "prizes: give from 1"),
        ({"prizes": 4}, "not a list"),
        ({"prizes": itertools.count()}, "prizes: give from 1"),
        ({"prizes": [1, 10**30]}, "too large"),
        ({"prizes": "1,000,2,000"}, "ambiguous"),
        ({"cards": 18}, "limit is an hour and 16 GB: .* force=True$"),
        ({"cards": 6, "tolerance": 0}, "tolerance: 0 is out of range"),
        ({"cards": 6, "tolerance": 1e-12}, "below the least error bound .* 8.8e-09 or more"),
        ({"prizes": "1,,2"}, "is not a card"),
        ({**POSITION, "theirs": None}, "both hands"),
        ({**POSITION, "prizes": None}, "prizes left"),
        ({**POSITION, "mine": [1, 2]}, "same number"),
        ({**POSITION, "mine": [1, 2, 2]}, "repeats a card"),
        ({"cards": 20}, "hours and .* GB"),
        ({"cards": 52, "ties": "carry", "exact": True}, "hours and .* GB"),
        ({"cards": 7, "exact": True}, "hours and .* GB"),
        ({"cards": 9, "ordering": "ascending", "exact": True}, "hours and .* GB"),
        ({"cards": 40, "ordering": "ascending", "force": True}, "at most 30"),
    ],
)
def test_bad_input_is_refused_with_its_cause(game, cause):
    with pytest.raises(InputError, match=cause):
        solve(**game)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(-1, 3), min_size=1, max_size=5).map(tuple))
def test_distinct_orders_are_listed_counted_and_picked_alike(deck):
    assert sorted(all_orders(deck)) == sorted(set(itertools.permutations(deck)))
    for length in range(len(deck) + 1):
        picked = [nth_order(deck, length, at) for at in range(count_orders(deck, length))]
        assert picked == sorted(set(itertools.permutations(deck, length)))


def test_an_exact_answer_loads_no_heavy_library():
    code = (
        "import sys, gamesweep.solvers.bidding, gamesweep.solvers.matrix;"
        "gamesweep.bidding.solve(3); gamesweep.solvers.matrix.solve([[1, 0], [0, 1]]);"
        "print(*{'numpy', 'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_answers_display_as_short_tables():
    def cells(answer):
        return re.sub(r"(<[^>]*>)+|-?\d\.\d+ ", " ", answer._repr_html_()).split()

    solution = solve(**POSITION)
    assert "(4/9)." in cells(solution)
    assert cells(solution)[-5:] == ["4", "(1/3)", "(1/3)", "(2/3)", "0"]
    assert cells(solution.upcards[-1])[-4:] == ["3", "0", "(-1/3)", "(2/3)"]
    assert optimal_policy(3)._repr_html_().count("<tr>") == 1 + 3
    assert cells(matrix.solve([[4, 1, 9], [1, 2, 9]]))[-5:] == ["2", "(3/4)", "(3/4)", "3", "0"]

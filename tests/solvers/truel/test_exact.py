from fractions import Fraction
from itertools import permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamesweep import InputError
from gamesweep.solvers.truel import evaluate, solve
from gamesweep.solvers.truel.rules import Firing, Lineup
from tests.solvers.truel.reference import BY_LOT, TRUELS, rules_of

CLASSIC = ["1/3", "2/3", 1]
chances = st.fractions(0, 1, max_denominator=12)
points = st.tuples(chances, chances, chances)
quickly = settings(max_examples=60, derandomize=True, deadline=None)


def criterion(x1, x2, x3):
    """The puzzle's published test: with x1 < x2 < x3, seat 1 fires where it is positive."""
    y1, y2, y3 = 1 - x1, 1 - x2, 1 - x3
    return y2 * (1 - y1 * y3) * (1 - y2 * y3) - x2 * (1 - y1 * y3) - y2 * x3 * (1 - y1 * y2)


@pytest.mark.parametrize("case", TRUELS.values(), ids=TRUELS)
def test_known_truels_come_out_exactly(case):
    solution = solve(case["x"], **rules_of(case))
    found = {
        "targets": solution.targets,
        "wins": list(map(str, solution.wins)),
        "air_gain": str(solution.air_gain),
        "equilibria": solution.equilibria,
    }
    assert case == case | {key: found[key] for key in found.keys() & case.keys()}


def test_seating_by_lot_gives_gardners_chances():
    means = dict.fromkeys(BY_LOT, 0)
    for seating in permutations(BY_LOT):
        for accuracy, win in zip(seating, solve(seating).wins, strict=True):
            means[accuracy] += win / 6
    assert means == BY_LOT


def test_killing_the_strongest_leaves_the_puzzles_weakest_one_chance_in_seven():
    chances_by_target = evaluate(CLASSIC, (3, 3, 2)).options[0]
    miss, hit = Fraction(2, 3), Fraction(1, 3)
    # Seat 3 never misses, so seat 1 gets no second turn while three stand.
    assert (chances_by_target[3] - miss * chances_by_target[0]) / hit == Fraction(1, 7)


def test_a_volley_may_leave_nobody():
    assert 1 - sum(solve(["1/2", "1/3", "1/6"], firing="simultaneous").wins) == Fraction(17, 182)


def test_the_published_criterion_gives_the_weakests_target():
    assert criterion(Fraction(1, 3), Fraction(2, 3), 1) == Fraction(-16, 27)
    axis = [Fraction(n, 40) for n in (1, 2, 4, 8, 12, 15, 20, 30, 40)]
    cases = [x for x in product(axis, repeat=3) if x[0] < x[1] < x[2]]
    fires = [solve(x).targets[0] == 3 for x in cases]
    assert fires == [criterion(*x) > 0 for x in cases]
    assert set(fires) == {True, False}


@quickly
@given(points, st.sampled_from(["allowed", "forbidden"]))
def test_in_fixed_order_the_two_best_fire_at_each_other(x, air):
    solution = solve(x, air=air)
    weak, middle, strong = solution.lineup.seats
    takes_the_air = air == "allowed" and solution.air_gain >= 0
    expected = {weak: 0 if takes_the_air else strong, middle: strong, strong: middle}
    assert dict(enumerate(solution.targets, 1)) == expected
    assert sum(solution.wins) == any(x)


@quickly
@given(points, st.sampled_from([Firing.RANDOM, Firing.SIMULTANEOUS]))
def test_without_turns_the_seats_are_alike_and_the_air_is_never_better(x, firing):
    solution, mirrored = solve(x, firing=firing), solve(x[::-1], firing=firing)
    flipped = {tuple(-target % 4 for target in reversed(way)) for way in mirrored.equilibria}
    assert set(solution.equilibria) == flipped
    assert solution.air_gain <= 0


def test_the_price_of_peace():
    assert solve(CLASSIC).peace_price == Fraction(2, 3)
    assert solve(CLASSIC, firing="random").peace_price == Fraction(3, 4)
    assert solve([0, 0, 0]).peace_price == 0


def test_nothing_is_said_of_a_forbidden_air():
    solution = solve(CLASSIC, air="forbidden")
    assert (solution.air_gain, solution.air_verdict, solution.peace_price) == (None, None, None)


def test_a_fight_that_ends_is_preferred_to_a_standoff():
    solution = solve([1, 1, 1])
    assert (0, 0, 0) in solution.equilibria
    assert solution.targets == (0, 3, 2)


def test_play_that_is_no_equilibrium_is_evaluated_as_given():
    play = evaluate(CLASSIC, (3, 3, 2))
    assert play.wins == solve(CLASSIC, air="forbidden").wins
    assert not play.is_equilibrium
    assert evaluate(CLASSIC, (0, 0, 0)).wins == (0, 0, 0)


def test_among_equals_the_earlier_seat_is_the_weaker():
    assert [Lineup.of(x) for x in [(1, 1, 1), (1, 1, 0), (1, 0, 0)]] == ["WMS", "MSW", "SWM"]
    assert [lineup for lineup in Lineup if lineup.cycle == "WMS"] == ["WMS", "MSW", "SWM"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve([0.5, 0.5]), "three accuracies"),
        (lambda: solve(0.5), "three accuracies"),
        (lambda: solve("111"), "three accuracies"),
        (lambda: solve([0.5, 1.5, 1]), "not a chance"),
        (lambda: solve([0.5, float("nan"), 1]), "not a number"),
        (lambda: solve(CLASSIC, firing="randon"), "did you mean 'random'"),
        (lambda: evaluate(CLASSIC, (1, 3, 2)), "seat 1 cannot fire at 1"),
        (lambda: evaluate(CLASSIC, (0, 3, 2), air="forbidden"), "forbidden"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_floats_that_were_meant_as_thirds_are_solved_as_given_with_a_hint():
    with pytest.warns(UserWarning, match='write "1/3" in quotes') as caught:
        solution = solve([1 / 3, 2 / 3, 1])
    assert [warning.filename for warning in caught] == [__file__]
    assert solution == solve(["0.3333333333333333", "0.6666666666666666", 1])


@pytest.mark.filterwarnings("error")
def test_other_floats_get_no_hint():
    assert solve([0.1, 0.7071067811865476, 1.0]).lineup == "WMS"


def test_a_notebook_shows_solutions_and_plays_as_tables():
    classic = ["1/3", "2/3", 1]
    shown = solve(classic)._repr_html_()
    assert "<td>1</td><td>weakest</td><td>the air</td><td>0.396825 (25/63)</td>" in shown
    assert "gains the weakest 0.084656 (16/189)" in shown
    assert "The reported one of" in solve([1, 1, 1], air="forbidden")._repr_html_()
    play = evaluate(classic, [3, 3, 2])._repr_html_()
    assert "is no equilibrium" in play
    assert "<td>0.312169 (59/189)</td><td>0.396825 (25/63)</td><td></td>" in play

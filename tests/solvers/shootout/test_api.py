from fractions import Fraction

import pytest

from gamesweep import InputError, shootout
from gamesweep.solvers.errors import TooLargeError
from gamesweep.solvers.shootout.game import Shootout
from gamesweep.solvers.shootout.inputs import read_rules, spell_rules
from gamesweep.solvers.shootout.simulation import turns_before_standoff

CLASSIC = ["1/3", "2/3", 1]


@pytest.mark.parametrize(
    ("x", "rules", "message"),
    [
        ([0.5], {}, "2 to 16 accuracies"),
        ([0.5] * 17, {}, "not 17"),
        ([0.5, 30], {}, "30%"),
        (CLASSIC, {"firing": "volley"}, "firing: unknown value"),
        (CLASSIC, {"bullets": [1, 2]}, "each of 3 seats, not 2"),
        (CLASSIC, {"bullets": -1}, "the least is 0"),
        (CLASSIC, {"bullets": "1,000"}, "ambiguous"),
        (CLASSIC, {"bullets": "1,unlimited,2"}, "for all seats or for none"),
        (CLASSIC, {"bullets": "unlimted"}, "did you mean 'unlimited'"),
        (CLASSIC, {"worth": [1, 2]}, "never rise"),
        (CLASSIC, {"worth": [1, -1]}, "below 0"),
        (CLASSIC, {"worth": "1e9"}, "scale them"),
        (CLASSIC, {"worth": "shared"}, "did you mean 'share'"),
        (CLASSIC, {"behaviour": "air", "air": "forbidden"}, "is not possible"),
        (CLASSIC, {"behaviour": {"best", "next"}}, "no order"),
        (CLASSIC, {"behavior": "best"}, "did you mean 'behaviour'"),
    ],
)
def test_bad_input_names_its_cause(x, rules, message):
    with pytest.raises(InputError, match=message):
        shootout.solve(x, **rules)


def test_each_rule_has_one_spelling_which_reads_back():
    rules = read_rules(3, bullets="[2, 2, 2]", worth="1 0.5 1/3 0.1", behaviour="Best next best")
    spelt = spell_rules(rules)
    assert (spelt["bullets"], spelt["worth"], spelt["behaviour"]) == (
        "2",
        "share",
        "best,next,best",
    )
    assert read_rules(3, **spelt) == rules


@pytest.mark.parametrize(
    ("options", "hint"),
    [({"exact": True}, "exact=False"), ({"firing": "random", "bullets": 3}, "fewer seats")],
)
def test_a_size_that_cannot_fit_is_refused_with_its_estimate(options, hint):
    with pytest.raises(TooLargeError, match=f"roughly .* hours and .* GB.*{hint}.*force=True"):
        shootout.solve([0.5] * 16, **options)


def test_the_default_solver_is_the_one_that_answers_in_seconds():
    assert isinstance(shootout.solve([0.5] * 4).wins[0], Fraction)
    large = shootout.solve([Fraction(n, 13) for n in range(1, 13)], air="forbidden")
    assert isinstance(large.wins[0], float)
    assert sum(large.wins) == pytest.approx(1)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("firing", ["fixed", "random"])
def test_a_policy_answers_for_its_moves_and_for_no_others(exact, firing):
    policy = shootout.solve(CLASSIC, bullets=[3, 2, 1], firing=firing, exact=exact).policy
    for move in policy:
        assert policy.aim(move.alive, move.seat, move.bullets) == move.aim
        assert sum(move.aim.values()) == 1
    for question in [
        ([1, 2, 3], 1, [4, 2, 1]),
        ([1, 2, 3], 3, [3, 2, 0]),
        ([1, 2, 3], 1),
        ([1, 4], 1, [1, 1, 1]),
        ([1], 1, [1, 0, 0]),
    ]:
        with pytest.raises(InputError, match="no play gives"):
            policy.aim(*question)


def test_a_simulation_repeats_with_its_seed_and_refuses_an_endless_one():
    assert shootout.simulate(CLASSIC, 50, seed=3) == shootout.simulate(CLASSIC, 50, seed=3)
    with pytest.raises(InputError, match="miss too often"):
        shootout.simulate(["1e-12"] * 3, 1)


def test_a_standoff_costs_a_simulation_only_the_turns_before_it():
    played = shootout.simulate([0.001, 0.5, 0.5], 30_000, worth="survive")
    assert (played.survivals, played.turns) == ((1, 1, 1), None)


@pytest.mark.parametrize("firing", ["fixed", "random", "simultaneous", "reshuffled", "lot"])
def test_the_turns_before_a_standoff_are_all_the_turns_if_none_comes(firing):
    x = [0.2, 0.7, 0.4, 1.0]
    fight = Shootout(x, (1, 3, 2, 4), read_rules(4, firing=firing))
    solution = shootout.solve(x, firing=firing, exact=False)
    turns = turns_before_standoff(fight, solution.policy._aims_in_floats)
    assert turns == pytest.approx(solution.turns)


def test_results_show_as_short_tables():
    solution = shootout.solve(CLASSIC)
    assert "<td>the air</td><td>0.396825</td>" in solution._repr_html_()
    assert "<td>2</td><td>seat 3</td>" in solution.policy._repr_html_()
    assert "every seat scripted" in shootout.solve(CLASSIC, behaviour="next")._repr_html_()
    assert "10 fights" in shootout.simulate(CLASSIC, 10)._repr_html_()

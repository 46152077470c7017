"""Explanations, later positions and the values of moves, against what the solvers report."""

from fractions import Fraction

import pytest

from gamesweep import InputError, shootout
from gamesweep.solvers.shootout.inputs import read_accuracies, read_rules
from gamesweep.solvers.shootout.survivors import Survivors
from gamesweep.solvers.shootout.values import PolicyValues
from tests.solvers.shootout.test_agreement import any_fight

FOUR = ["1/5", "7/10", "9/10", "3/5"]
ENGINE_RULES = [
    {"firing": "simultaneous", "worth": "share", "bullets": 2},
    {"firing": "reshuffled"},
    {"firing": "lot", "bullets": [1, 2, 1]},
    {"firing": "lot", "discount": "0.9"},
    {"lives": [2, 1, 1], "cover": [0, "1/2", 0], "firing": "simultaneous"},
    {"teams": [1, 2, 1], "discount": "1/2", "worth": "survive"},
    {"discount": "0.9", "behaviour": "air", "worth": "share"},
]
FIGHTS = [*map(any_fight, range(40)), *((FOUR[:3], rules) for rules in ENGINE_RULES)]


@pytest.mark.parametrize(("x", "rules"), FIGHTS)
def test_the_outcomes_of_each_choice_add_up_to_the_solver_s_payoff(x, rules):
    solution = shootout.solve(x, **rules)
    for seat, opening in enumerate(solution.openings, 1):
        for choice in shootout.explain(x, seat, **rules).choices if opening else ():
            assert choice.payoff == pytest.approx(opening.options[choice.target], abs=1e-14)
            assert sum(each.chance for each in choice.outcomes) == pytest.approx(1, abs=1e-14)
            if "discount" not in rules:
                mean = sum(each.chance * each.value for each in choice.outcomes)
                assert mean == pytest.approx(choice.payoff, abs=1e-14)


def test_a_value_is_that_of_the_fight_that_the_others_would_have_by_themselves():
    holding, firing = shootout.explain(FOUR, 1).choices
    assert (holding.target, firing.target) == (0, 3)
    assert [(each.hits, each.chance) for each in holding.outcomes] == [
        (((2, 3),), Fraction(700, 988)),
        (((3, 2),), Fraction(270, 988)),
        (((4, 1),), Fraction(18, 988)),
    ]
    after_2_hits_3 = shootout.solve([FOUR[3], FOUR[0], FOUR[1]])
    assert holding.outcomes[0].value == after_2_hits_3.payoffs[1]
    assert "seat 2 hits seat 3" in shootout.explain(FOUR, 1)._repr_html_()


@pytest.mark.parametrize(
    ("x", "rules"),
    [
        ([0.2, 0.7, 0.4, 0.6, 0.5], {}),
        (["1e-400", "2e-400", "3e-400"], {}),
        (FOUR, {"bullets": 260}),
    ],
)
def test_floats_explain_mixers_tiny_accuracies_and_long_fights(x, rules):
    opening = shootout.solve(x, exact=False, **rules).openings[1]
    for choice in shootout.explain(x, 2, exact=False, **rules).choices:
        assert isinstance(choice.payoff, float)
        assert choice.payoff == pytest.approx(opening.options[choice.target], rel=1e-12)


@pytest.mark.parametrize(
    "rules",
    [
        {"behaviour": "best,next,best,random", "worth": "share"},
        {"firing": "random", "worth": "3,2,1"},
        {"firing": "reshuffled", "air": "allowed,allowed,forbidden,allowed"},
        {"teams": "1,1,2,3", "cover": "0,0,1/2,0"},
        {"reach": "neighbours", "firing": "simultaneous"},
    ],
)
def test_a_later_position_has_the_moves_and_values_that_the_whole_fight_gives_it(rules):
    x, checked = read_accuracies(FOUR), read_rules(4, **rules)
    whole = PolicyValues(x, checked, shootout.solve(x, **rules).policy, is_exact=True).moves()
    survivors = Survivors.read("4,1,3", 4, rules)
    few = survivors.select(x)
    solution = shootout.api.solve_checked(few, survivors.rules, None, False)
    later = [
        (survivors.move(move), survivors.by_team(payoffs))
        for move, payoffs in PolicyValues(
            few, survivors.rules, solution.policy, is_exact=True
        ).moves()
    ]
    wanted = [(move, payoffs) for move, payoffs in whole if 2 not in move.alive]
    assert len(later) == len(wanted) > 5
    for (move, payoffs), (whole_move, whole_payoffs) in zip(later, wanted, strict=True):
        assert (move[:3], vars(move)) == (whole_move[:3], vars(whole_move))
        assert move.aim == pytest.approx(whole_move.aim)
        assert payoffs == pytest.approx(whole_payoffs)


@pytest.mark.parametrize(
    ("seat", "options", "message"),
    [
        (5, {}, "the most is 4"),
        (2, {"alive": [1, 3]}, "has fallen"),
        (2, {"bullets": [1, 0, 1, 1]}, "no bullet"),
        (1, {"alive": [1]}, "two or more"),
        (1, {"alive": [1, 2, 2]}, "each once"),
        (1, {"alive": [0, 1]}, "alive: .* the least is 1"),
        (1, {"alive": [1, 4], "teams": [1, 2, 2, 1]}, "one team"),
    ],
)
def test_a_question_without_meaning_is_refused(seat, options, message):
    with pytest.raises(InputError, match=message):
        shootout.explain(FOUR, seat, **options)

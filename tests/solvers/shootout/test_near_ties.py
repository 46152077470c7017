"""Near ties are decided exactly up to a fixed count of work, and marked beyond it."""

from fractions import Fraction

import pytest

from gamesweep.solvers import shootout
from gamesweep.solvers.shootout import cost, counts, exact, graph, integers
from gamesweep.solvers.shootout.inputs import read_accuracies, read_rules
from tests.solvers.shootout.test_agreement import any_fight

EQUALS = read_accuracies([0.9, 0.3, 0.1, 0.3])


def assert_integers_give_what_fractions_do(x, rules):
    ours = integers.solve(x, rules, graph.build(rules))
    theirs = exact.solve(x, rules, in_floats=True)
    assert ours == theirs
    assert list(ours.policy) == list(theirs.policy)


def test_integers_give_the_exact_solver_s_answer_to_the_last_digit():
    fights = [
        (x, rules) for x, rules in map(any_fight, range(160)) if rules["bullets"] != "unlimited"
    ]
    assert len(fights) > 60
    for x, rules in fights:
        assert_integers_give_what_fractions_do(tuple(x), read_rules(len(x), **rules))
    assert_integers_give_what_fractions_do(EQUALS, read_rules(4, bullets=[60, 60, 7, 60]))


def test_more_bullets_do_not_change_the_equilibrium_that_is_chosen():
    """Fractions give seat 2 a chance of 0.0235 with 300 bullets. Rounding gives it 0.3005."""
    few, many = (shootout.solve(EQUALS, bullets=n, exact=False) for n in (300, 1500))
    assert (few.settled, many.settled) == (True, True)
    assert few.wins[1] == pytest.approx(0.0235, abs=5e-5)
    assert many.wins == pytest.approx(few.wins, abs=1e-12)


def test_a_near_tie_among_many_seats_is_marked_as_unsettled():
    x = [Fraction(n, 13) for n in range(1, 11)]
    solution = shootout.solve([*x, "1/2", Fraction(1, 2) + Fraction(1, 10**25)], air="forbidden")
    assert (solution.status, solution.settled) == ("pure", False)
    assert "Rounding decided" in solution._repr_html_()


@pytest.mark.parametrize("seconds", [0, 3000])
def test_no_estimate_chooses_the_solver(seconds, monkeypatch):
    for name in "compiled", "exact":
        monkeypatch.setattr(cost, name, lambda *given: cost.Cost(seconds, 0))
    assert isinstance(shootout.solve(EQUALS).wins[0], Fraction)
    assert isinstance(shootout.solve([0.5] * 10, air="forbidden").wins[0], float)


def test_the_counts_are_those_of_version_1_of_the_results():
    """A change that fails this test changes published rows: raise the partition's version."""
    assert counts.kernel_steps(read_rules(5)) == 803
    assert counts.kernel_steps(read_rules(4, firing="random", bullets=3)) == 2500
    assert counts.can_settle(EQUALS, read_rules(4, bullets=10_000))
    fits = [counts.can_settle(EQUALS, read_rules(4, firing="random", bullets=n)) for n in (35, 36)]
    assert fits == [True, False]
    tenths = (Fraction(1, 10),)
    assert [counts.can_settle(tenths * n, read_rules(n)) for n in (10, 11)] == [True, False]

"""Both solvers against published values, an independent solver's, and the truel's."""

from fractions import Fraction
from itertools import product

import pytest

from gamesweep.solvers import shootout, truel

CLASSIC = ["1/3", "2/3", "1"]
FOUR = ["1/4", "1/2", "3/4", "1"]
TEXTBOOK = ["0.3", "0.8", "1"]

both = pytest.mark.parametrize("exact", [True, False])


def targets(solution):
    return [opening.target for opening in solution.openings]


@both
def test_the_seven_cooks_of_project_euler_481(exact):
    skills = [Fraction(n, 21) for n in (1, 1, 2, 3, 5, 8, 13)]
    found = shootout.solve(skills, air="forbidden", tiebreak="next", exact=exact)
    wins = [0.08965042, 0.20775702, 0.15291406, 0.14554098, 0.15905291, 0.10261412, 0.14247050]
    assert found.wins == pytest.approx(wins, abs=5e-9)
    assert found.turns == pytest.approx(42.28176050, abs=5e-9)


@both
def test_a_tie_between_victims_may_be_drawn(exact):
    found = shootout.solve(["50%", "99%", "99%"], air="forbidden", tiebreak="random", exact=exact)
    assert found.wins == pytest.approx([0.25375641, 0.49502475, 0.25121884], abs=5e-9)
    assert found.openings[0].aim == {2: 0.5, 3: 0.5}
    assert found.openings[0].target is None


@both
@pytest.mark.parametrize(
    ("x", "rules", "openings", "payoffs"),
    [
        (
            TEXTBOOK,
            {"bullets": 2, "worth": "survive", "behaviour": "best,strongest,strongest"},
            [0, 3, 2],
            "103/250 14/25 7/50",
        ),
        (TEXTBOOK, {"bullets": 2, "worth": "survive"}, None, "1 1 1"),
        (CLASSIC, {"bullets": 3}, [0, 3, 2], "31/81 88/243 2/9"),
        (CLASSIC, {"firing": "random", "bullets": [3, 2, 1]}, None, "337/1458 1759/4374 0"),
        (CLASSIC, {"worth": [1, 1, "7/10"]}, [0, 0, 0], "7/10 7/10 7/10"),
        ([1, 1, 1], {"bullets": 1, "worth": "share"}, None, "1/2 1/2 0"),
        (CLASSIC, {"behaviour": ["best", "random", "random"]}, None, "25/126 19/63 1/2"),
        (FOUR, {}, [4, 1, 4, 3], "25853/116480 117/280 405/1456 21/256"),
        (FOUR, {"firing": "random"}, None, "461/2100 304/945 13/60 1144/4725"),
    ],
)
def test_an_independent_exact_solver_agrees(x, rules, openings, payoffs, exact):
    found = shootout.solve(x, exact=exact, **rules)
    wanted = tuple(map(Fraction, payoffs.split()))
    assert found.payoffs == (wanted if exact else pytest.approx(wanted, abs=1e-14))
    assert found.status == "pure"
    assert found.regret <= (0 if exact else 1e-15)
    assert openings in (None, targets(found))


@both
def test_the_weakest_of_five_may_take_the_air(exact):
    found = shootout.solve(["1/5", "2/5", "3/5", "4/5", "1"], exact=exact)
    wins = [0.2788602513, 0.2148994225, 0.3165602600, 0.1585299863, 0.0311500800]
    assert targets(found) == [0, 5, 2, 5, 4]
    assert found.wins == pytest.approx(wins, abs=5e-11)


@both
def test_two_seats_mix_where_no_pure_play_is_an_equilibrium(exact):
    found = shootout.solve([0.2, 0.7, 0.4, 0.6, 0.5], exact=exact)
    fire = [1, 0.0831442098, 1, 0.4249546189, 1]
    wins = [0.1802936699, 0.1761315321, 0.2274560054, 0.1139022048, 0.3022165878]
    assert (found.status, targets(found)) == ("mixed", [3, 4, 1, 5, 3])
    assert [opening.fire for opening in found.openings] == pytest.approx(fire, abs=5e-11)
    assert found.wins == pytest.approx(wins, abs=5e-11)
    assert found.regret <= (0 if exact else 1e-15)


@pytest.mark.parametrize("firing", ["fixed", "random"])
@pytest.mark.parametrize("air", ["allowed", "forbidden"])
def test_three_seats_play_as_the_truel_does(firing, air):
    for x in product([0, "1/3", "1/2", 1], repeat=3):
        ours = shootout.solve(x, firing=firing, air=air)
        theirs = truel.solve(x, firing=firing, air=air)
        assert (tuple(targets(ours)), ours.wins) == (theirs.targets, theirs.wins), x


def test_a_standoff_has_no_number_of_turns():
    found = shootout.solve(CLASSIC, worth="survive")
    assert (found.turns, found.survivals, found.wins) == (None, (1, 1, 1), (0, 0, 0))
    assert found.several


def test_a_lone_shooter_weighs_its_shot_against_the_standoff():
    """One shot at a time, holding looks as good as firing: the next turn would do as well."""
    found = shootout.solve(CLASSIC, behaviour="air,air,best", worth=[1, 1, "1/2"])
    assert targets(found) == [0, 0, 2]
    assert found.openings[2].air_gain == Fraction(1, 2) - Fraction(2, 3)

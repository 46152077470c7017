"""The rules that the engine solves, against published values and an independent solver's."""

from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest

from gamesweep import InputError, shootout, truel
from gamesweep.solvers.errors import TooLargeError
from gamesweep.solvers.shootout.inputs import read_rules, spell_rules
from gamesweep.solvers.shootout.rules import RULES

CLASSIC = ["1/3", "2/3", "1"]
FOUR = ["0.3", "0.5", "0.7", "0.6"]

both = pytest.mark.parametrize("exact", [True, False])


def targets(solution):
    return [opening.target for opening in solution.openings]


@both
@pytest.mark.parametrize(
    ("x", "rules", "field", "wanted"),
    [
        # Grinstead and Snell, Introduction to Probability, section 11.2: three tanks.
        (
            ["1/2", "1/3", "1/6"],
            {"firing": "simultaneous", "behaviour": "strongest"},
            "wins",
            "25/91 5/26 40/91",
        ),
        # Group Russian roulette: each of n survives a volley with ((n - 2) / (n - 1)) ^ (n - 1).
        (
            [1, 1, 1, 1],
            {"firing": "simultaneous", "behaviour": "random", "bullets": 1},
            "survivals",
            "8/27 8/27 8/27 8/27",
        ),
        # A puzzle gives the first seat's 833/2000.
        (
            [1, 0.6, 0.3],
            {"firing": "reshuffled", "behaviour": "strongest"},
            "wins",
            "833/2000 0.25125 0.33225",
        ),
        # The "triple duel" puzzle.
        ([1, 1, "1/2"], {"firing": "lot"}, "wins", "1/4 1/4 1/2"),
        (CLASSIC, {"cover": [0, 0, "1/2"]}, "wins", "16/63 12/63 35/63"),
        # Khovanova, "A Truel", gives the moves of these bloodthirsty players.
        (
            CLASSIC,
            {"bullets": 1, "worth": "survive", "indifferent": "fire", "tiebreak": "random"},
            "payoffs",
            "5/6 5/6 1/3",
        ),
    ],
)
def test_known_fractions(x, rules, field, wanted, exact):
    found, wanted = shootout.solve(x, exact=exact, **rules), tuple(map(Fraction, wanted.split()))
    assert getattr(found, field) == (wanted if exact else pytest.approx(wanted, abs=1e-14))
    assert {type(number) for number in getattr(found, field)} == {Fraction if exact else float}
    assert (found.status, found.settled) == ("pure", exact or None)


@both
@pytest.mark.parametrize(
    ("x", "rules", "field", "wanted"),
    [
        ([1, 0.6, 0.3], {"firing": "reshuffled"}, "wins", [0.483, 0.2041666667, 0.3128333333]),
        (
            FOUR,
            {"teams": [1, 2, 2, 1]},
            "payoffs",
            [0.2947284672, 0.7052715328, 0.7052715328, 0.2947284672],
        ),
        (
            FOUR,
            {"reach": "neighbours"},
            "wins",
            [0.2726516548, 0.4199798843, 0.2649594412, 0.0424090197],
        ),
        (CLASSIC, {"discount": 0.9}, "payoffs", [0.2704609756, 0.2370731707, 0.13122]),
        ([0.3, 0.5], {"lives": [3, 2]}, "wins", [0.5350652988, 0.4649347012]),
    ],
)
def test_an_independent_solver_agrees(x, rules, field, wanted, exact):
    found = shootout.solve(x, exact=exact, **rules)
    assert getattr(found, field) == pytest.approx(wanted, abs=5e-11)


def test_a_volley_is_one_turn():
    tanks = shootout.solve(["1/2", "1/3", "1/6"], firing="simultaneous", behaviour="strongest")
    assert tanks.turns == pytest.approx(2.73626374, abs=5e-9)


def test_a_volley_with_two_equilibria_says_so():
    found = shootout.solve([0.8, 0.6, 0.4], firing="simultaneous")
    either = [0.4388348225, 0.0762071419, 0.1598649029], [0.2229381871, 0.3646520393, 0.0693980942]
    assert found.several
    assert any(found.wins == pytest.approx(wins, abs=5e-11) for wins in either)


def test_three_seats_firing_at_once_reach_an_equilibrium_of_the_truel():
    for x in product(["1/5", "1/2", "9/10"], repeat=3):
        ours = shootout.solve(x, firing="simultaneous")
        theirs = truel.solve(x, firing="simultaneous").equilibria
        assert tuple(targets(ours)) in theirs
        assert ours.wins == truel.evaluate(x, targets(ours), firing="simultaneous").wins


@pytest.mark.parametrize("bullets", ["unlimited", 3])
def test_an_order_by_lot_gives_the_mean_over_the_fixed_orders(bullets):
    wins, gains = np.zeros((2, 3), object)
    for order in permutations(range(3)):
        fixed = shootout.solve([CLASSIC[seat] for seat in order], bullets=bullets)
        wins[list(order)] += np.array(fixed.wins) / 6
        gains[order[0]] += fixed.openings[0].air_gain / 2
    found = shootout.solve(CLASSIC, firing="lot", bullets=bullets)
    assert list(found.wins) == list(wins)
    assert [opening.air_gain for opening in found.openings] == list(gains)


def test_cover_for_all_is_a_loss_of_accuracy():
    covered, poorer = shootout.solve(FOUR, cover="1/2"), shootout.solve([0.15, 0.25, 0.35, 0.3])
    assert (covered.wins, covered.turns) == (poorer.wins, poorer.turns)
    assert covered.openings == poorer.openings


def test_a_discount_leaves_the_chances_and_the_turns_plain():
    patient, hurried = shootout.solve(CLASSIC), shootout.solve(CLASSIC, discount=0.99)
    assert (hurried.wins, hurried.turns) == (patient.wins, patient.turns)
    assert hurried.payoffs[2] == Fraction(2, 9) * Fraction(99, 100) ** 5


def test_only_the_seats_that_are_allowed_the_air_may_take_it():
    found = shootout.solve(CLASSIC, air="forbidden,allowed,allowed")
    assert found.wins == shootout.solve(CLASSIC, air="forbidden").wins
    assert [opening.air_gain is None for opening in found.openings] == [True, False, False]
    assert targets(shootout.solve(CLASSIC, air="allowed,forbidden,forbidden")) == [0, 3, 2]


def test_a_seat_between_two_teammates_has_nobody_to_fire_at():
    found = shootout.solve(FOUR, teams="1,1,1,2", reach="neighbours", air="forbidden")
    assert targets(found)[:3] == [4, 0, 4]
    assert found.openings[1].air_gain is None
    assert found.wins[0] == found.wins[1] == 1 - found.wins[3] > min(found.survivals[:3])


def test_an_indifferent_seat_holds_or_fires_as_the_rule_says():
    holding, firing = (shootout.solve(CLASSIC, bullets=1, indifferent=i) for i in ("hold", "fire"))
    assert holding.openings[2].air_gain == firing.openings[2].air_gain == 0
    assert (targets(holding)[2], targets(firing)[2]) == (0, 2)


def test_very_poor_shots_keep_their_precision():
    x = ["1e-9", "2e-9", "3e-9"]
    exact, floats = (shootout.solve(x, lives=[1, 1, 2], exact=exact) for exact in (True, False))
    for ours, theirs in zip(floats.openings, exact.openings, strict=True):
        assert ours.options == pytest.approx(theirs.options, rel=1e-12)


@pytest.mark.parametrize("firing", ["fixed", "random", "simultaneous", "reshuffled", "lot"])
def test_a_policy_answers_for_each_of_its_moves(firing):
    policy = shootout.solve(CLASSIC, firing=firing, lives=[2, 1, 1], bullets=2).policy
    for move in policy:
        alive, seat, bullets, aim = move
        assert policy.aim(alive, seat, bullets, lives=move.lives, waiting=move.waiting) == aim
        assert sum(aim.values()) == pytest.approx(1)
    first = next(iter(policy))
    assert (first.lives, first.bullets) == ((2, 1, 1), (2, 2, 2))
    for question, message in [
        ({"lives": [3, 1, 1]}, "lives: give what each of 3 seats has left"),
        ({"lives": [1, 1, 1]}, "no play gives"),
        ({"waiting": None if first.waiting else [2, 3]}, "give `waiting` if"),
    ]:
        with pytest.raises(InputError, match=message):
            policy.aim(*first[:3], **{"waiting": first.waiting, **question})


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"lives": 0}, "lives: .* the least is 1"),
        ({"lives": [2, 1]}, "each of 3 seats, not 2"),
        ({"cover": 30}, 'cover: .*"30%"'),
        ({"reach": "neighbors"}, "did you mean 'neighbours'"),
        ({"teams": 2}, "a team's number for each of 3 seats"),
        ({"teams": [4, 4, 4]}, "one team"),
        ({"discount": 0}, "above 0"),
        ({"discount": 1.1}, "discount: .* not a chance"),
        ({"air": "allowed,forbidden,allowed", "behaviour": "best,air,best"}, "is not possible"),
    ],
)
def test_a_bad_rule_names_its_cause(rules, message):
    with pytest.raises(InputError, match=message):
        shootout.solve(CLASSIC, **rules)


def test_every_rule_has_one_spelling_and_its_default_keeps_the_kernels():
    defaults = {name: rule.default for name, rule in RULES.items()}
    plain = read_rules(3, **defaults | {"teams": "3 1 2", "lives": [1, 1, 1], "cover": "0%"})
    assert plain == read_rules(3)
    assert plain.has_kernel
    assert list(spell_rules(plain)) == list(RULES)[:6]
    rules = read_rules(3, teams=[7, 0, 7], cover="50% 1/3 0", lives="2,2,2", discount="9/10")
    added = {"lives": "2", "cover": "0.5,1/3,0", "teams": "1,2,1", "discount": "0.9"}
    assert spell_rules(rules) == spell_rules(plain) | added
    assert read_rules(3, **spell_rules(rules)) == rules


@pytest.mark.parametrize("rules", [{"firing": "simultaneous"}, {"firing": "lot"}, {"lives": 100}])
def test_a_fight_too_large_for_the_engine_is_refused_before_it_is_built(rules):
    with pytest.raises(TooLargeError, match="fewer seats"):
        shootout.solve([0.5] * 16, **rules)

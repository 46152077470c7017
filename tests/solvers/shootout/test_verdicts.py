"""The verdicts, held against plain enumeration and against the engine's certificate."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from gamesweep.solvers import shootout, stochastic
from gamesweep.solvers.shootout import counts, game, general
from gamesweep.solvers.shootout.inputs import read_accuracies, read_rules
from gamesweep.solvers.shootout.positions import all_turns
from gamesweep.solvers.shootout.rules import Behaviour, ranks
from gamesweep.solvers.shootout.verdicts import judge
from tests.solvers.shootout.enumeration import TooMany, drawn_equilibrium, pure_equilibria

ONE_BULLET = {"bullets": 1, "worth": "share"}
TIE_RULES = [
    {"tiebreak": tiebreak, "indifferent": indifferent}
    for tiebreak, indifferent in product(["strongest", "next", "random"], ["hold", "fire"])
]


def small_fight(seed, kind):
    """A fight that can be enumerated. Coarse accuracies give it ties, sure shots and duds."""
    dice = random.Random(seed)
    seats, steps = dice.choice([3, 3, 3, 4]), dice.choice([2, 3, 4, 5, 10, 100])
    x = tuple(Fraction(dice.randint(seed % 5 > 0, steps), steps) for _ in range(seats))
    scripts = ["best"] * 6 + ["strongest", "weakest", "next", "random", "air"]
    rules = {
        "firing": dice.choice(["fixed", "fixed", "random"]),
        "worth": dice.choice(["lone", "lone", "share", "share", "survive", "3,2,1"]),
        "behaviour": dice.choice(["best", "best", dice.choices(scripts, k=seats)]),
    }
    if "bullets" in kind:
        rules["bullets"] = dice.choice([1, 5 - seats, [dice.randint(0, 6 - seats) for _ in x]])
    added = {
        "firing": dice.choice(
            ["simultaneous", "lot", "reshuffled" if "bullets" in kind else "lot"]
        ),
        "lives": [2] + [1] * (seats - 1),
        "cover": dice.choices([0, 0, "1/2", 1], k=seats),
        "reach": "neighbours",
        "teams": [1, 2, *dice.choices([1, 2, 3], k=seats - 2)],
        "discount": "9/10",
    }
    return x, rules | dict(dice.sample(list(added.items()), 2 * ("engine" in kind)))


def verdicts(x, **rules):
    return [own and own.air_best for own in shootout.solve(x, **rules).openings]


def certified_gain(x, rules, policy, seat):
    """Play a policy in the description, check that nobody can do better, and return a gain."""
    fight = game.Shootout(list(map(float, x)), ranks(x), rules)

    def strategy(turn):
        chosen = [menu[0] if menu else None for menu in fight.actions(turn)]
        for seat in set(turn.shooters) & set(rules.seats):
            aim = policy._aim_at(turn.position, seat)
            if rules.behaviour[seat - 1] is Behaviour.BEST:
                chosen[seat - 1] = {(target,): chance for target, chance in aim.items()}
            else:
                assert aim == pytest.approx(fight.aim(chosen[seat - 1]))
        return chosen

    played = stochastic.evaluate(fight, strategy, states=all_turns(rules))
    assert played.regret < 1e-11
    return general.Play(fight, played.strategy, played.values).openings()[seat][2]


def assert_two_equilibria_disagree(x, rules, seat):
    least, most = (certified_gain(x, rules, own, seat) for own in judge.witnesses(x, rules, seat))
    assert least <= 0 < most


def check_against_enumeration(x, given):
    """Return the fight's verdicts, or none if it has too many equilibria to list."""
    rules, solved = read_rules(len(x), **given), shootout.solve(x, **given)
    try:
        listed = pure_equilibria(x, rules)
    except TooMany:
        listed = []
    is_listed = bool(listed)
    if rules.bullets and rules.firing != "simultaneous":
        listed += [drawn_equilibrium(x, rules, seed) for seed in range(3)]
    if solved.several is False:
        assert len({payoffs for payoffs, _ in listed}) <= 1
    found = []
    for seat, opening in enumerate(solved.openings or (), 1):
        if not opening or opening.air_gain is None or rules.behaviour[seat - 1] != "best":
            assert not opening or opening.air_best is None
            continue
        gains = [float(own[seat]) for _, own in listed]
        if opening.air_best in ("always", "never"):
            assert {gain > 0 for gain in gains} <= {opening.air_best == "always"}
        if opening.air_best == "depends":
            assert_two_equilibria_disagree(x, rules, seat)
            gains_by_it, does_not = shootout.explain(x, seat, **given).dissent.witnesses
            assert gains_by_it.holding - gains_by_it.firing > 1e-12
            assert does_not.holding - does_not.firing < 1e-12
            assert gains_by_it.moves != does_not.moves
        least, most = opening.air_gain_bounds or (-np.inf, np.inf)
        assert all(least - 1e-9 <= gain <= most + 1e-9 for gain in gains)
        found += [opening.air_best] * is_listed
    return found


@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 40), marks=pytest.mark.slow)])
def test_verdicts_agree_with_plain_enumeration(seeds):
    tally = Counter()
    for seed, kind in product(seeds, ["loops", "bullets", "engine", "engine, bullets"]):
        tally.update(check_against_enumeration(*small_fight(seed, kind)))
    assert min(tally["always"], tally["never"], tally["depends"]) > 0
    assert tally["open"] < 0.05 * tally.total()


def test_the_classic_puzzle_has_one_equilibrium():
    solved = shootout.solve(["1/3", "2/3", 1])
    assert [own.air_best for own in solved.openings] == ["always", "never", "never"]
    assert solved.openings[0].air_gain_bounds == (Fraction(16, 189),) * 2
    assert solved.several is False


@pytest.mark.parametrize("ties", TIE_RULES)
def test_an_indifferent_rival_decides_whether_holding_pays(ties):
    """Seat 1 gains 3/50 if seat 3 shoots seat 2, and loses 9/100 if it shoots seat 1."""
    solved = shootout.solve([0.3, 0.4, 1], **ONE_BULLET, **ties)
    assert [own.air_best for own in solved.openings] == ["depends", "never", "never"]
    assert solved.openings[0].air_gain_bounds == pytest.approx((-0.09, 0.06), abs=1e-12)
    assert solved.openings[0].air_gains_found == pytest.approx((-0.09, 0.06), abs=1e-12)
    assert solved.several


@pytest.mark.parametrize(
    "rules",
    [{}, {"worth": "share"}, {"bullets": 2}, {"discount": 0.9}, {"firing": "simultaneous"}],
)
def test_no_tie_rule_changes_a_verdict_or_contradicts_one(rules):
    grid = np.array(list(product([0, 0.25, 0.5, 0.75, 1], repeat=3)))
    solved = [shootout.solve_many(grid, **rules, **ties) for ties in TIE_RULES]
    for each in solved:
        both = (each.status != "unsolved") & (solved[0].status != "unsolved")
        assert (each.air_best[both] == solved[0].air_best[both]).all()
        assert (each.air_gain[each.air_best == "always"] > 0).all()
        assert (each.air_gain[each.air_best == "never"] <= 0).all()


def test_only_a_mixed_equilibrium_shows_that_a_verdict_depends():
    """Among good shots, a seat can mix just so that the next is indifferent, which keeps peace."""
    x, rules = read_accuracies([0.86, 0.87, 0.78]), read_rules(3, bullets=4)
    assert all(gains[3] > 0 for _, gains in pure_equilibria(x, rules))
    assert verdicts(x, bullets=4)[2] == "depends"
    assert_two_equilibria_disagree(x, rules, 3)


@pytest.mark.parametrize("bullets", ["unlimited", 3])
def test_a_difference_that_floats_lose_is_not_taken_for_a_tie(bullets):
    """Seat 3 shoots the better of its two rivals, and may shoot either if they are equal."""
    tiny = Fraction(1, 10**25)
    assert verdicts([0.3, 0.3, 0.5], bullets=bullets)[0] == "depends"
    near = ["0.3", Fraction(3, 10) + tiny, "0.5"]
    assert verdicts(near, bullets=bullets)[0] in ("always", "open")
    assert shootout.solve_many([near], bullets=bullets).air_best[0, 0] in ("always", "open")


@pytest.mark.parametrize("bullets", ["unlimited", 1])
def test_a_gain_of_exactly_0_is_never_and_a_tiny_one_is_not(bullets):
    x, rules = (["1/4", "1/3", 1], {}) if bullets != 1 else (["1/4", "1/2", 1], {"worth": "2,2"})
    rules |= {"bullets": bullets, "behaviour": "best,strongest,next" if bullets == 1 else "best"}
    assert shootout.solve(x, **rules).openings[0].air_gain == 0
    assert verdicts(x, **rules)[0] == "never"
    x[1] = Fraction(x[1]) + Fraction(1, 10**25)
    assert shootout.solve(x, **rules).openings[0].air_gain > 0
    assert verdicts(x, **rules)[0] in ("always", "open")


def test_a_search_that_is_cut_short_proves_nothing(monkeypatch):
    x = [0.3, 0.3, 0.5, 0.5]
    for rules in {}, {"discount": 0.99}:
        assert "never" in verdicts(x, **rules)
        with monkeypatch.context() as patch:
            patch.setattr(counts, "trials", lambda rules: 2)
            assert set(verdicts(x, **rules)) <= {"open", "depends"}


@pytest.mark.parametrize("rules", [{}, {"bullets": 2, "worth": "share"}, {"cover": 0.1}])
def test_a_batch_gives_each_fight_the_verdicts_of_a_single_question(rules):
    dice = np.random.default_rng(0)
    fights = np.vstack([dice.random((100, 4)), dice.integers(1, 6, (12, 4)) / 5])
    solved = shootout.solve_many(fights, **rules)
    for at in range(94, len(fights)):
        alone = shootout.solve(fights[at], exact=False, **rules)
        assert solved.air_best[at].tolist() == [
            own.air_best for own in alone.openings or [None] * 4
        ]
        assert solved.several[at] == alone.several


@pytest.mark.parametrize(
    ("seats", "rules", "most"),
    [(6, {}, 0.01), (3, {"bullets": 3}, 0.05), (4, {"bullets": 2, "worth": "share"}, 0.25)],
)
def test_few_sampled_verdicts_are_open(seats, rules, most):
    fights = np.random.default_rng(0).random((4000, seats))
    is_open = shootout.solve_many(fights, **rules).air_best == "open"
    assert max(is_open.mean(), is_open[range(len(fights)), fights.argmin(axis=1)].mean()) < most

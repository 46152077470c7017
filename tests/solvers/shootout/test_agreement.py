"""The compiled solver, the exact one and the simulation, held against each other."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from gamesweep.solvers import shootout
from gamesweep.solvers.rounded import RoundedPoints, Values
from gamesweep.solvers.shootout import compiled, counts
from gamesweep.solvers.shootout.inputs import read_rules
from gamesweep.solvers.shootout.kernel import newton, plain
from gamesweep.solvers.shootout.kernel.work import DOUBTFUL, MIXED, TIED, UNSOLVED

THREE_MIXERS = [0.4, 0.3, 0.4, 0.3, 0.6]
NO_EQUILIBRIUM = [0.59, 0.61, 0.67, 0.7, 0.79]


def any_fight(seed):
    """Coarse accuracies, so that most fights have ties, faces or both."""
    dice = random.Random(seed)
    seats, steps = dice.choice([2, 3, 3, 4, 4, 5]), dice.choice([1, 2, 3, 4, 10, 1000])
    x = [Fraction(dice.randint(0, steps), steps) for _ in range(seats)]
    air = dice.choice(["allowed", "allowed", "forbidden"])
    habits = (
        ["best"] * 3 + ["strongest", "weakest", "next", "random"] + ["air"] * (air == "allowed")
    )
    own_bullets = [dice.randint(0, 7 - seats) for _ in x]
    return x, {
        "firing": dice.choice(["fixed", "random"]),
        "air": air,
        "bullets": dice.choice(["unlimited", "unlimited", 1, own_bullets]),
        "worth": dice.choice(["lone", "lone", "share", "survive", "1,1/2", "3,3,1", "0"]),
        "behaviour": dice.choice(["best", dice.choices(habits, k=seats)]),
        "tiebreak": dice.choice(["strongest", "next", "random"]),
    }


def assert_solvers_agree(x, **rules):
    exact, floats = (shootout.solve(x, exact=exact, **rules) for exact in (True, False))
    assert (floats.status, floats.several) == (exact.status, exact.several)
    assert floats.settled == exact.settled
    for field in "payoffs", "wins", "survivals", "turns":
        ours, theirs = getattr(floats, field), getattr(exact, field)
        if theirs is None or (field == "turns" and theirs > 1e308):
            assert ours == (theirs and np.inf)
        else:
            assert ours == pytest.approx(theirs, rel=1e-9, abs=1e-12)
    for ours, theirs in zip(floats.policy or (), exact.policy or (), strict=True):
        assert ours.aim == pytest.approx(theirs.aim, abs=1e-9), theirs
    for ours, theirs in zip(floats.openings or (), exact.openings or (), strict=True):
        assert (ours is None) == (theirs is None)
        if theirs:
            assert ours.options == pytest.approx(theirs.options, abs=1e-12)
            assert ours.air_gain == pytest.approx(theirs.air_gain, abs=1e-12)
            assert np.sign(ours.air_gain or 0) == np.sign(theirs.air_gain or 0)
    return exact


def sample(points, seats):
    doubles = np.random.default_rng(seats).random(points * seats)
    return RoundedPoints(Values.of_doubles(doubles), np.arange(len(doubles)).reshape(seats, -1))


def test_every_move_is_the_same_under_any_rules():
    for seed in range(120):
        x, rules = any_fight(seed)
        assert_solvers_agree(x, **rules)


def test_mixed_equilibria_are_the_same_and_none_is_worse_than_its_certificate():
    points = sample(12_000, 5)
    flags = compiled.solve_points(points, read_rules(5)).flags
    mixed = np.flatnonzero(flags & (MIXED | UNSOLVED) == MIXED)
    assert len(mixed) >= 12
    for at in mixed[:12]:
        exact = assert_solvers_agree(points.exact(at))
        assert exact.status == "mixed"
        assert exact.regret < 1e-13


def test_of_several_pairs_of_mixers_the_exact_solver_s_is_chosen():
    exact = assert_solvers_agree([0.7, 0.5, 0.25, 0.5, 0.45])
    assert (exact.status, exact.several) == ("mixed", True)


def test_a_wrong_play_from_the_numerical_search_fails_the_certificate(monkeypatch):
    def search(fight, floats, table):
        fight["chances"] = 0.5
        return True

    monkeypatch.setattr(newton, "search", search)
    assert shootout.solve(THREE_MIXERS, exact=False).status == "unsolved"


@pytest.mark.slow
def test_a_mixer_stays_tied_in_larger_sets_though_its_chance_is_rounded():
    x = [Fraction(n, 20) for n in (12, 12, 13, 18, 17, 20)]
    point = RoundedPoints(Values.of_fractions(x), np.c_[0:6])
    (flags,) = compiled.solve_points(point, read_rules(6)).flags
    assert flags & (MIXED | UNSOLVED | DOUBTFUL) == MIXED


@pytest.mark.slow
def test_three_mixers_have_irrational_chances_so_the_exact_answer_is_in_floats():
    exact = assert_solvers_agree(THREE_MIXERS)
    assert sum(0 < opening.fire < 1 for opening in exact.openings) == 3
    assert isinstance(exact.wins[0], float)
    assert 0 < exact.regret < 1e-13
    for opening in exact.openings:
        best = max(opening.options.values())
        assert [opening.options[t] for t in opening.aim] == pytest.approx([best] * len(opening.aim))


@pytest.mark.slow
def test_a_point_without_an_equilibrium_shows_no_play():
    assert assert_solvers_agree(NO_EQUILIBRIUM) == shootout.Solution("unsolved")


def test_that_point_has_no_equilibrium_at_all():
    """Halve the cube of chances, and drop each box in which some seat would always change.

    A margin is linear in each chance, so its extremes over a box lie at the corners. What is left
    closes in on the standoff, which pays 0 and is no equilibrium.
    """
    x, seats = np.array(NO_EQUILIBRIUM), range(5)
    after_hit = np.array([payoffs_after_the_best_hit(NO_EQUILIBRIUM, seat) for seat in seats])
    kinds, corners = (np.array(list(product(range(n), repeat=5))) for n in (3, 2))
    low, high = 1.0 * (kinds == 1), 1.0 * (kinds > 0)
    for _ in range(60):
        hits = (low[:, None] + corners * (high - low)[:, None]) * x
        kept = high.any(axis=1)
        for i in seats:
            margin = 0
            for j in np.roll(seats, -i)[:0:-1]:
                gain = after_hit[j, i] - after_hit[i, i]
                margin = hits[..., j] * gain + (1 - hits[..., j]) * margin
            least, most = margin.min(axis=1), margin.max(axis=1)
            kept &= ~((least >= 0) & (most > 0) & (high[:, i] > 0))
            kept &= ~((most <= 0) & (least < 0) & (low[:, i] < 1))
        low, high = low[kept], high[kept]
        half = np.eye(5)[(high - low).argmax(axis=1)] * (high - low) / 2
        low, high = np.vstack([low, low + half]), np.vstack([high - half, high])
    assert 0 < high.max() < 0.001


def payoffs_after_the_best_hit(x, shooter):
    """Those who are left are solved as a fight of their own, which the next in turn opens."""
    outcomes = []
    for victim in set(range(len(x))) - {shooter}:
        left = [seat for seat in np.roll(range(len(x)), -shooter - 1) if seat != victim]
        outcomes.append(np.zeros(len(x)))
        outcomes[-1][left] = shootout.solve([x[seat] for seat in left]).payoffs
    return max(outcomes, key=lambda payoffs: payoffs[shooter])


@pytest.mark.parametrize(
    "rules", [{}, {"worth": "share"}, {"firing": "random", "worth": "3,1"}, {"air": "forbidden"}]
)
def test_the_short_way_for_plain_points_gives_what_the_long_way_does(rules, monkeypatch):
    points, checked = sample(3001, 5), read_rules(5, **rules)
    solved_alone, solve_in_lanes = [], plain.solve_points

    def counted(*arguments):
        solve_in_lanes(*arguments)
        solved_alone.append(np.mean(arguments[-1].flags & TIED == 0))

    monkeypatch.setattr(plain, "solve_points", counted)
    short = compiled.solve_points(points, checked)
    assert solved_alone[0] > 0.7
    monkeypatch.setattr(counts, "has_plain_points", lambda rules: False)
    for ours, theirs in zip(short, compiled.solve_points(points, checked), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-11, atol=1e-14)


def test_the_short_way_leaves_tied_victims_to_the_tiebreak():
    """Seats 2 and 3 are equals, so in random order seat 1 does not mind which of them falls."""
    points = sample(200, 3)
    points.picks[2] = points.picks[1]
    answers = compiled.solve_points(points, read_rules(3, firing="random", air="forbidden"))
    assert set(answers.target[:, 0]) == {3}


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "points"), [(5, 50_000), (7, 15_000)])
def test_few_random_points_are_unsolved_and_none_needs_fractions(seats, points):
    answers = compiled.solve_points(sample(points, seats), read_rules(seats))
    unsolved = answers.flags & UNSOLVED > 0
    assert unsolved.mean() < 0.002
    assert not (answers.flags & DOUBTFUL).any()
    assert answers.regret[~unsolved].max() < 1e-12


@pytest.mark.parametrize("rules", [{}, {"worth": "share"}, {"bullets": 2}, {"firing": "random"}])
def test_a_grid_of_ties_is_settled_without_fractions_and_as_they_would(rules):
    tenths = Values.of_fractions([Fraction(n, 10) for n in range(11)])
    points = RoundedPoints(tenths, np.indices([11] * 4).reshape(4, -1))
    answers = compiled.solve_points(points, read_rules(4, **rules))
    assert not (answers.flags & DOUBTFUL).any()
    for at in range(0, len(points), 733):
        exact = shootout.solve(points.exact(at), **rules)
        assert answers.target[at].tolist() == [opening.target for opening in exact.openings]
        assert answers.payoff[at] == pytest.approx(exact.payoffs, abs=1e-14)


@pytest.mark.parametrize(
    "x",
    [
        ["1/3", "1/2", Fraction(1, 2) + Fraction(1, 10**25)],
        ["1/3", Fraction(1, 2) + Fraction(1, 10**25), "1/2"],
        ["1e-400", "1e-400", "2e-400"],
        ["1/2", 1 - Fraction(1, 10**400), 1, "1e-20"],
        ["1/2", "1/2", Fraction(1, 61_803_398_874_989_489), "1/2"],
    ],
)
@pytest.mark.parametrize("bullets", ["unlimited", 2])
def test_what_floats_cannot_tell_apart_is_left_to_fractions(x, bullets):
    assert_solvers_agree(x, bullets=bullets, tiebreak="next", air="forbidden")


@pytest.mark.parametrize("seed", range(12))
def test_fights_played_shot_by_shot_come_out_as_solved(seed):
    x, rules = any_fight(1000 + seed) if seed else ([0.2, 0.7, 0.4, 0.6, 0.5], {})
    solved, played = shootout.solve(x, **rules), shootout.simulate(x, 4000, seed=seed, **rules)
    for field in "wins", "survivals":
        chances = np.array(getattr(solved, field), float)
        spread = np.sqrt(chances * (1 - chances) / 4000)
        assert (abs(getattr(played, field) - chances) <= 4 * spread).all()
    assert played.payoffs == pytest.approx(solved.payoffs, abs=4 * max(played.errors) + 1e-12)
    assert played.turns == pytest.approx(solved.turns and float(solved.turns), rel=0.06)

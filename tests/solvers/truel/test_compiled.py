"""The kernels against the exact solver, with which they share no algorithm."""

import random
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest

from gamesweep.solvers.rounded import RoundedPoints, Values
from gamesweep.solvers.truel import compiled, evaluate, threshold
from gamesweep.solvers.truel.exact import Truel
from gamesweep.solvers.truel.rules import FIRINGS, Air, Firing, Lineup, Rules, Verdict

every_rule = pytest.mark.parametrize(
    "rules", [Rules(*pair) for pair in product(FIRINGS, Air)], ids=lambda r: f"{r.firing}-{r.air}"
)
TINY = Fraction(1, 10**12)


def assert_agreement(points, rules):
    values = [Fraction(x) for point in points for x in point]
    rounded = RoundedPoints(Values.of_fractions(values), np.arange(len(values)).reshape(-1, 3).T)
    answers = compiled.solve(rounded, rules)
    found = compiled.all_equilibria(rounded, rules)
    rows = zip(found.targets.T.tolist(), found.wins.T, found.chosen, strict=True)
    assert not answers.doubtful.any()
    for at, point in enumerate(points):
        truel = Truel(rounded.exact(at), rules)
        exact = truel.solve()
        assert tuple(answers.targets[:, at]) == exact.targets, point
        assert list(Lineup)[answers.lineup[at]] == exact.lineup, point
        assert_twelve_digits(answers.wins[:, at], exact.wins)
        if rules.air is Air.ALLOWED:
            assert list(Verdict)[answers.air_verdict[at]] == exact.air_verdict, point
            assert Verdict.of(answers.air_gain[at]) == exact.air_verdict, point
            assert abs(answers.air_gain[at] - exact.air_gain) < 1e-14, point
            assert_twelve_digits([answers.peace_price[at]], [exact.peace_price])
        for equilibrium in exact.equilibria:
            targets, wins, chosen = next(rows)
            assert (tuple(targets), chosen) == (equilibrium, equilibrium == exact.targets), point
            assert_twelve_digits(wins, truel.wins(equilibrium))
    assert next(rows, None) is None


def assert_twelve_digits(found, exact):
    assert list(found) == pytest.approx(list(map(float, exact)), rel=1e-13, abs=0)


def random_points(seed, count):
    """Tame, poor and sure shots together, with many ties."""
    draw = random.Random(seed)

    def accuracy():
        small = Fraction(draw.randint(1, 9), 10 ** draw.randint(1, 12))
        return draw.choice([small, 1 - small, Fraction(draw.randint(0, 24), 24)])

    pools = ([accuracy() for _ in range(5)] for _ in range(count))
    return [draw.choices(pool, k=3) for pool in pools]


@every_rule
def test_a_grid_with_ties_zeros_and_ones(rules):
    assert_agreement(list(product([0, "1/5", "1/2", "2/3", 1], repeat=3)), rules)


@every_rule
def test_the_poorest_and_the_surest_shots_keep_twelve_digits(rules):
    assert_agreement(list(product([TINY, 3 * TINY, 1 - 2 * TINY, 1 - TINY], repeat=3)), rules)


def test_the_air_gain_keeps_its_digits_against_two_nearly_sure_shots():
    point, rules = (Fraction(1, 2), 1 - 2 * TINY, 1 - TINY), Rules(Firing.RANDOM)
    answers = compiled.solve(RoundedPoints(Values.of_fractions(point), np.c_[0:3]), rules)
    assert_twelve_digits(answers.air_gain, [Truel(point, rules).solve().air_gain])


@every_rule
@pytest.mark.parametrize("count", [80, pytest.param(2000, marks=pytest.mark.slow)])
def test_random_points(rules, count):
    assert_agreement(random_points(seed=count, count=count), rules)


@pytest.mark.parametrize("cycle", ["WMS", "WSM"])
@pytest.mark.parametrize("hair", [0, Fraction(1, 10**14), Fraction(1, 10**25)], ids=float)
def test_points_on_and_beside_the_frontier(cycle, hair):
    pairs = [(Fraction(3, 8), 1), (Fraction(1, 3), Fraction(6, 7)), (TINY, TINY + 5 * TINY**2 / 2)]
    points = []
    for (middle, strong), side in product(pairs, {hair, -hair}):
        weak = threshold(cycle, middle, Fraction(strong)) * (1 + side)
        assert weak > 0
        points += permutations([weak, middle, strong])
    assert_agreement(points, Rules())


@pytest.mark.parametrize("hair", [0, Fraction(1, 10**25), -Fraction(1, 10**25)], ids=float)
def test_points_where_a_volleys_target_changes(hair):
    """While the weakest alone fires at the strongest, this middle does not mind whom he hits."""
    weak, strong = Fraction(1, 5), Fraction(3, 10)
    middle = weak**2 * strong / (strong - weak - weak * strong * (1 - weak))
    point = weak, middle + hair, strong
    chances = evaluate(point, (3, 3, 2), firing="simultaneous").options[1]
    assert weak < middle < strong
    assert (chances[1] == chances[3]) == (hair == 0)
    assert_agreement(list(permutations(point)), Rules(Firing.SIMULTANEOUS))


@every_rule
def test_accuracies_that_round_to_the_same_double_keep_their_ranks(rules):
    third = Fraction(1, 3)
    values = [third, Fraction("0.3333333333333333"), third + TINY**2]
    assert_agreement([*permutations(values), *permutations([1, 1 - TINY**2, third])], rules)


@every_rule
def test_accuracies_too_small_for_doubles_go_to_the_exact_solver(rules):
    assert_agreement([("1e-200", "2e-200", "1/2"), (0, "1e-400", 0), ("1e-29", "1e-29", 0)], rules)


@every_rule
def test_faces_and_ties_are_decided_without_the_exact_solver(rules, monkeypatch):
    settled = []
    monkeypatch.setattr(compiled, "Truel", lambda *call: settled.append(1) or Truel(*call))
    side = 41
    values = Values.of_fractions([Fraction(n, side - 1) for n in range(side)])
    rounded = RoundedPoints(values, np.indices((side,) * 3).reshape(3, -1))
    assert len(compiled.all_equilibria(rounded, rules).chosen) >= side**3
    assert len(settled) < side**2 / 3

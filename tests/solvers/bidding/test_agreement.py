"""The compiled solver against the exact one, with which it shares no algorithm."""

import itertools
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from gamesweep.solvers.bidding import Position, compiled, solve
from gamesweep.solvers.bidding.estimates.reach import next_positions
from gamesweep.solvers.bidding.exact import ExactValues
from gamesweep.solvers.bidding.game.orders import all_orders
from gamesweep.solvers.bidding.game.problem import Problem
from gamesweep.solvers.bidding.game.rules import Negative, Objective, Rules, Ties
from tests.solvers.matrix.oracles import bounds, exact_ranges

RULES = [Rules(*each) for each in itertools.product(Objective, Ties, (False, True))]
LOWEST = [replace(rules, negative=Negative.LOWEST) for rules in RULES]


def name(rules):
    lowest = "-lowest" * (rules.negative is Negative.LOWEST)
    return f"{rules.objective}-{rules.ties}-{'face-up' if rules.face_up else 'shuffled'}{lowest}"


def assert_agree(**game):
    exact, rounded = solve(exact=True, **game), solve(exact=False, **game)
    largest = max(abs(payoff) for each in exact.upcards for row in each.payoffs for payoff in row)
    assert abs(Fraction(rounded.value) - exact.value) <= rounded.error_bound, game
    for truth, found in zip(exact.upcards, rounded.upcards, strict=True):
        errors = np.vectorize(Fraction)(found.payoffs) - np.array(truth.payoffs)
        assert np.abs(errors).max() <= rounded.error_bound, game
        proved = bounds(truth.payoffs, found.strategy, found.rival_strategy)
        assert proved == pytest.approx((truth.value,) * 2, abs=1e-9 * max(1, largest / 100)), game
    return exact, rounded


@pytest.mark.parametrize("ordering", ["shuffled", "ascending", "descending"])
@pytest.mark.parametrize("ties", Ties)
@pytest.mark.parametrize("objective", Objective)
def test_openings_agree_up_to_five_cards(objective, ties, ordering):
    for cards in range(1, 6):
        _, rounded = assert_agree(cards=cards, objective=objective, ties=ties, ordering=ordering)
        assert rounded.error_bound < 1e-9


def random_position(chance, rules):
    cards = chance.choice([1, 2, 3, 3, 4, 4, 5 if rules.face_up else 3])
    prizes = chance.choice([range(1, 14), range(-3, 4), range(3), [1, 2, 1000, 10**6, -999]])
    return {
        "mine": chance.sample(range(1, 8), cards),
        "theirs": chance.sample(range(1, 8), cards),
        "prizes": chance.choices(prizes, k=cards),
        "lead": chance.choice([0, chance.randint(-8, 8), chance.randint(-40, 40)]),
        "pot": chance.randint(-3, 6) if rules.ties is Ties.CARRY else 0,
        "objective": rules.objective,
        "ties": rules.ties,
        "negative": rules.negative,
        "ordering": "face-up" if rules.face_up else "shuffled",
    }


@pytest.mark.parametrize("rules", RULES, ids=name)
def test_random_positions_agree_and_so_do_their_ranges(rules):
    chance = random.Random(name(rules))
    for _ in range(20):
        game = random_position(chance, rules)
        exact, rounded = assert_agree(**game)
        truth = exact.upcards[0]
        if len(game["mine"]) < 5 and max(map(abs, game["prizes"])) < 100:
            ranges = np.array(exact_ranges(truth.payoffs, truth.value), float)
            assert np.array(truth.ranges) == pytest.approx(ranges, abs=1e-9), game
            assert np.array(rounded.upcards[0].ranges) == pytest.approx(ranges, abs=1e-9), game


@pytest.mark.parametrize(
    ("rules", "deck"),
    [
        *itertools.product(RULES, [(1, 2, 3, 4), (-2, 0, 3, 3)]),
        *((r, (-4, -1, 2, 3)) for r in LOWEST),
    ],
    ids=lambda each: name(each) if isinstance(each, Rules) else str(each),
)
def test_every_position_of_games_solved_together_agrees(rules, deck):
    hand, leads = (1, 2, 3, 4), (-1, 4)
    decks = tuple(all_orders(deck)[::5]) if rules.face_up else (deck,)
    values = compiled.solve(Problem(rules, hand, hand, decks, leads, depth=4))
    exact = ExactValues(rules)
    positions = [Position(hand, hand, order, lead) for order in decks for lead in leads]
    for _ in hand:
        errors = [Fraction(values.value(each)) - exact.value(each) for each in positions]
        assert max(map(abs, errors)) <= values.error_bound < 1e-9
        positions = next_positions(positions, rules)


def test_the_exact_solver_counts_each_copy_of_a_repeated_prize():
    game = {"mine": [1, 2, 3], "theirs": [1, 2, 4], "objective": "points", "ties": "carry"}
    solution = solve(prizes=[5, 1, 1], **game)
    low, high = solution.upcards
    assert (low.prize, high.prize) == (1, 5)
    assert low.value != high.value
    assert solution.value == (2 * low.value + high.value) / 3


ILL_SCALED = [
    {"prizes": [10**7, 10**7, 10**7 + 1, 10**7 + 1], "objective": "points"},
    {
        **{"mine": [1, 3, 4, 6], "theirs": [1, 2, 5, 6], "prizes": [1, 10**3, 10**6, 10**9]},
        **{"objective": "points", "ties": "carry", "ordering": "descending"},
        **{"lead": -1, "pot": 10**9},
    },
]


def test_ranges_are_true_at_any_scale():
    chance, games = random.Random(0), list(ILL_SCALED)
    for rules in chance.choices([each for each in RULES if each.objective == "points"], k=40):
        game = random_position(chance, rules)
        scales = chance.choices([1, 10**3, 10**7, 10**9 - 2], k=2)
        prizes = [chance.choice(scales) + chance.randrange(2) for _ in game["prizes"]]
        games += [game | {"prizes": prizes}] * (len(prizes) < 5)
    for game in games:
        exact, rounded = solve(exact=True, **game), solve(exact=False, **game)
        for truth, found in zip(exact.upcards, rounded.upcards, strict=True):
            ranges = np.array(exact_ranges(truth.payoffs, truth.value), float)
            assert np.array_equal(truth.ranges, ranges), game
            assert ((np.array(found.ranges) - ranges) * [1, -1] < 1e-6).all(), game

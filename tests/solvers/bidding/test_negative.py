"""The rule of Hol's der Geier: the lower bid takes a negative prize."""

import random

import numpy as np
import pytest

from gamesweep.solvers.bidding import Position, exploitability, optimal_policy, sampled_cost, solve
from tests.solvers.bidding.test_agreement import LOWEST, assert_agree, name, random_position


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    ("prize", "pot", "margin"),
    [(-5, 0, 5), (5, 0, 5), (-5, 7, 2), (3, -7, 4), (-5, 5, 0)],
)
def test_the_sign_of_the_whole_stake_decides_who_takes_it(prize, pot, margin, exact):
    game = {"mine": [2], "theirs": [1], "prizes": [prize], "pot": pot, "ties": "carry"}
    assert solve(**game, objective="points", negative="lowest", exact=exact).value == margin
    assert solve(**game, objective="points", exact=exact).value == prize + pot


def test_a_tied_negative_prize_is_carried_with_its_sign():
    rules = solve(prizes=[-5, 3], ties="carry", negative="lowest").rules
    assert Position((1, 2), (1, 2), (-5, 3)).after(-5, 1, 1, rules).pot == -5


def test_with_ties_discarded_it_is_the_usual_game_of_the_absolute_prizes():
    """Seven cards are too many for the exact solver, and enough for every shortcut of the other."""
    boxed = solve(prizes=[-5, -3, -1, 2, 4, 6, 7], lead=2, negative="lowest")
    assert boxed.value == pytest.approx(solve(7, lead=2).value, abs=1e-8)
    assert boxed.value != pytest.approx(solve(prizes=boxed.position.prizes, lead=2).value, abs=1e-3)


@pytest.mark.parametrize("rules", LOWEST, ids=name)
def test_both_solvers_agree_on_random_positions(rules):
    chance = random.Random(name(rules))
    for _ in range(8):
        game = random_position(chance, rules)
        assert_agree(**game | {"prizes": [chance.randint(-6, 4) for _ in game["prizes"]]})


@pytest.mark.parametrize("objective", ["win", "points"])
def test_lookups_playouts_and_best_replies_follow_the_rule(objective):
    game = {"prizes": [-4, -1, 2, 3], "ties": "carry", "negative": "lowest", "objective": objective}
    optimal, exact = optimal_policy(exact=False, **game), optimal_policy(exact=True, **game)
    positions, answers = optimal.sample(90, explore=1)
    cards, deck = np.arange(1, 5), np.array(game["prizes"])
    for mine, theirs, left, prize, lead, pot, value in zip(*positions, answers.value, strict=True):
        position = Position(cards[mine], cards[theirs], deck[left], lead, pot)
        assert value == pytest.approx(exact.upcard(position, prize).value, abs=1e-9)
    assert exploitability(exact, **game) < 1e-9
    usual = optimal_policy(**game | {"negative": "highest"})
    assert exploitability(usual, **game) >= sampled_cost(usual, optimal, games=100).low > 0.1

"""The description, as the reference for the kernels. The engine shares no algorithm with them."""

import dataclasses
import math

import numpy as np
import pytest

from gamesweep.solvers import shootout, stochastic
from gamesweep.solvers.shootout import counts, exact, game, general
from gamesweep.solvers.shootout.inputs import read_accuracies, read_rules
from gamesweep.solvers.shootout.positions import all_turns
from gamesweep.solvers.shootout.rules import Behaviour, ranks
from tests.solvers.shootout.fights import any_rules, kernel_rules

TWO_MIXERS, THREE_MIXERS = [0.2, 0.7, 0.4, 0.6, 0.5], [0.4, 0.3, 0.4, 0.3, 0.6]


def assert_the_description_certifies(x, given):
    """Play the kernels' policy in the description, and look for any seat's better reply."""
    found, rules = shootout.solve(x, exact=False, **given), read_rules(len(x), **given)
    if found.status == "unsolved":
        return
    fight = game.Shootout(list(map(float, x)), ranks(x), rules)

    def strategy(turn):
        chosen = [None] * len(x)
        for seat in set(turn.shooters) & set(rules.seats):
            aim = found.policy.aim(turn.position.alive, seat, turn.position.bullets)
            chooses = rules.behaviour[seat - 1] is Behaviour.BEST
            chosen[seat - 1] = {(t,): c for t, c in aim.items()} if chooses else tuple(aim)
        return chosen

    played = stochastic.evaluate(fight, strategy, states=all_turns(rules))
    assert played.regret < 1e-12
    assert found.payoffs == pytest.approx(played.payoffs, abs=1e-12)
    assert (math.inf if found.turns is None else found.turns) == pytest.approx(played.steps - 1)
    play = general.Play(fight, played.strategy, played.values)
    endings = [*played.endings.items(), *played.endless.items()]
    wins, survivals = play.chances((turn.position.alive, chance) for turn, chance in endings)
    assert (*found.wins, *found.survivals) == pytest.approx((*wins, *survivals), abs=1e-12)
    for seat, (_, options, air_gain) in play.openings().items():
        assert found.openings[seat - 1].options == pytest.approx(options, abs=1e-12)
        assert found.openings[seat - 1].air_gain == pytest.approx(air_gain, abs=1e-12)


def test_the_description_certifies_the_kernels_under_all_their_rules():
    for seed in range(100):
        assert_the_description_certifies(*kernel_rules(seed))


@pytest.mark.parametrize("x", [TWO_MIXERS, THREE_MIXERS])
def test_the_description_certifies_the_kernels_mixed_equilibria(x):
    assert shootout.solve(x, exact=False).status == "mixed"
    assert_the_description_certifies(x, {})


def test_with_limited_bullets_the_engine_makes_every_move_that_the_exact_solver_does():
    """Only one equilibrium obeys the tie rules there."""
    fights = [fight for fight in map(kernel_rules, range(60)) if fight[1]["bullets"] != "unlimited"]
    assert len(fights) > 20
    for x, given in fights:
        theirs = exact.solve(read_accuracies(x), read_rules(len(x), **given))
        ours = general.solve(read_accuracies(x), read_rules(len(x), **given), exact=True)
        assert dataclasses.replace(ours, several=theirs.several) == theirs
        assert list(ours.policy) == list(theirs.policy)


@pytest.mark.parametrize("seed", range(16))
def test_fights_played_shot_by_shot_come_out_as_the_engine_says(seed):
    x, rules = any_rules(100 + seed)
    solved, played = shootout.solve(x, **rules), shootout.simulate(x, 2000, seed=seed, **rules)
    for field in "wins", "survivals":
        chances = np.array(getattr(solved, field), float)
        spread = np.sqrt(chances * (1 - chances) / 2000)
        assert (abs(getattr(played, field) - chances) <= 4 * spread + 1e-12).all()
    assert played.payoffs == pytest.approx(solved.payoffs, abs=4 * max(played.errors) + 1e-12)
    assert played.turns == (solved.turns and pytest.approx(float(solved.turns), rel=0.1))


@pytest.mark.parametrize("firing", ["fixed", "random", "simultaneous", "reshuffled", "lot"])
@pytest.mark.parametrize("given", [{}, {"lives": [2, 1, 3, 1]}, {"bullets": 2}])
def test_the_count_of_states_that_limits_a_fight_is_near_the_true_one(firing, given):
    rules = read_rules(4, firing=firing, **given)
    assert 0.5 < counts.engine_states(rules) / len(all_turns(rules)) < 2

"""What an answer means: loops, ties, fractions and the certificate."""

import math
from fractions import Fraction

import pytest

from examples.duel import Duel
from examples.pig import Pig
from gamesweep import InputError, stochastic
from tests.solvers.stochastic import games
from tests.solvers.stochastic.games import Table

HALF = Fraction(1, 2)


def alone(moves, payoffs):
    """A game of one player, who starts in the first state."""
    joints = {state: {(action,): to for action, to in own.items()} for state, own in moves.items()}
    return Table(next(iter(moves)), joints, {state: [x] for state, x in payoffs.items()}, 1)


def test_fractions_in_give_fractions_out():
    solution = stochastic.solve(Duel(Fraction(3, 10), HALF))
    assert solution.payoffs == (Fraction(6, 13), Fraction(7, 13))
    assert solution.endings == {("won", 0): Fraction(6, 13), ("won", 1): Fraction(7, 13)}
    assert (solution.steps, solution.regret, solution.several) == (Fraction(34, 13), 0, False)
    assert solution.action_values(0) == ({"fire": Fraction(6, 13), "wait": Fraction(3, 13)}, {})
    assert "payoffs=[0.461538 (6/13), 0.538462 (7/13)]" in repr(solution)


def test_fractions_see_a_gain_that_floats_take_for_a_tie():
    moves = {"start": {"first": [(1, "less")], "second": [(1, "more")]}}
    game = alone(moves, {"less": 1, "more": 1 + Fraction(1, 10**30)})
    assert stochastic.solve(game, exact=False).strategy("start") == ({"first": 1},)
    assert stochastic.solve(game).strategy("start") == ({"second": 1},)


def test_fractions_that_grow_too_long_give_way_to_floats_unless_asked_for():
    tiny = Fraction(1, 7**2000)
    moves = {k: {"go": [(HALF + tiny, k + 1), (HALF - tiny, "out")]} for k in range(3)}
    game = alone(moves, {3: 1})
    assert not stochastic.solve(game).exact
    assert stochastic.solve(game, exact=True).payoffs == ((HALF + tiny) ** 3,)


def test_the_quitting_game_is_unsolved():
    solution = stochastic.solve(games.quitting())
    assert (solution.status, solution.payoffs, solution.regret) == ("unsolved", None, None)
    assert stochastic.equilibria(games.quitting()) == []
    with pytest.raises(InputError, match="no equilibrium was found"):
        solution.strategy(())


def test_the_quitting_game_with_a_discount_has_its_symmetric_equilibrium():
    game = games.quitting()
    game.discount = 0.99
    solution = stochastic.solve(game)
    (quits,) = {round(mix["quit"], 12) for mix in solution.strategy(())}
    # Quitting pays 1 unless the player before quits too.
    assert solution.payoffs == pytest.approx([0.99 * (1 - quits)] * 3, abs=1e-11)
    assert 0 < quits < 1


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("prize", "payoff"), [(-1, 0), (1, 1)])
@pytest.mark.parametrize("states", [1, 2])
def test_circling_for_ever_is_an_option_of_its_own(exact, order, prize, payoff, states):
    moves = {
        k: dict([("leave", [(1, "out")]), ("stay", [(1, (k + 1) % states)])][::order])
        for k in range(states)
    }
    game = alone(moves, {"out": prize})
    solution = stochastic.solve(game, exact=exact)
    assert solution.payoffs == (payoff,)
    assert (solution.endless, solution.steps == math.inf) == (({0: 1}, True), ({}, False))[payoff]
    wrong = ("leave", "stay")[payoff]
    assert stochastic.evaluate(game, lambda state: [wrong], exact=exact).regret == 1


def test_a_gain_too_small_for_one_step_is_found_when_it_adds_up():
    moves = {
        "start": {"enter": [(1, "a")]},
        "a": {"quit": [(1, "half")], "go": [(1, "b")], "back": [(HALF, "start"), (HALF, "none")]},
        "b": {"quit": [(1, "half")], "try": [(1e-17, "prize"), (1.0, "a")]},
    }
    game = alone(moves, {"half": 0.5, "prize": 1})
    assert stochastic.evaluate(game, lambda state: ["quit"]).regret == pytest.approx(0.5)
    assert stochastic.solve(game).payoffs == pytest.approx((1,))


@pytest.mark.parametrize("scale", [1e-5, 1e-12, 1e-40])
def test_tiny_chances_keep_their_digits(scale):
    x = [Fraction(scale) * k for k in (3, 8, 5)]
    floats, exact = stochastic.solve(games.Truel(*map(float, x))), stochastic.solve(games.Truel(*x))
    assert exact.exact
    assert floats.payoffs == pytest.approx(exact.payoffs, abs=1e-14)
    assert floats.steps == pytest.approx(exact.steps, rel=1e-13)


def test_regret_adds_up_over_the_states_of_a_play():
    moves = {k: {"stop": [(1, ("at", k))], "go": [(1, k + 1)]} for k in range(3)}
    game = alone(moves, {("at", 0): 0, ("at", 1): 1, ("at", 2): 2, 3: 5})
    assert stochastic.evaluate(game, lambda state: ["stop"], exact=False).regret == 5


@pytest.mark.parametrize("scale", [1e-20, 1e12])
def test_the_unit_of_the_payoffs_does_not_matter(scale):
    game, scaled = games.random_one_shot((3, 3, 2), 3), games.random_one_shot((3, 3, 2), 3)
    scaled.paid = {state: [x * scale for x in own] for state, own in game.paid.items()}
    expected = [x * scale for x in stochastic.solve(game).payoffs]
    assert stochastic.solve(scaled).payoffs == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize(
    ("preference", "played"),
    [
        (None, {"b": 1}),
        ([0, 2, 1, 3], {"c": 1}),
        ([0, 2, 1, 1], {"c": HALF, "d": HALF}),
    ],
)
def test_ties_go_to_the_earlier_or_the_preferred_actions(loop, preference, played):
    again = "between" if loop else "start"
    choices = {name: [(HALF, name), (HALF, again)] for name in "abcd"}
    game = alone({"start": choices, "between": {"on": [(1, "start")]}}, dict.fromkeys("bcd", 1))
    if preference:
        game.preference = lambda state: [preference if state == "start" else [0]]
    solution = stochastic.solve(game)
    assert (solution.status, solution.several) == ("pure", False)
    assert solution.strategy("start") == (played,)


def test_rounding_does_not_break_a_tie():
    moves = {"start": {"first": [(1, "less")], "second": [(1, "more")]}}
    game = alone(moves, {"less": 0.3, "more": 0.1 + 0.2})
    assert stochastic.solve(game).strategy("start") == ({"first": 1},)
    assert len(stochastic.equilibria(game)) == 2


def test_states_that_no_play_reaches_are_solved_on_request():
    with pytest.raises(InputError, match=r"passing states=\[\('won', 1\)\]"):
        stochastic.solve(Duel(1, 0)).values(("won", 1))
    assert stochastic.solve(Duel(1, 0), states=[("won", 1)]).values(("won", 1)) == (0, 1)


def test_a_simulated_standoff_is_recognized_and_paid():
    game = alone({0: {"on": [(1, 1)]}, 1: {"on": [(1, 0)]}}, {0: 3, 1: 3})
    played = stochastic.simulate(game, {}, 100, max_steps=10**9)
    assert (played.payoffs, played.steps, played.endings) == ((3,), math.inf, {})
    assert sum(played.unfinished.values()) == 1


def test_the_seed_decides_a_simulation():
    first, again, other = (
        stochastic.simulate(Pig(10), lambda state: ["roll", "roll"], 50, seed) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_large_loop_in_which_every_action_ties_is_not_circled_for_ever():
    ring = {k: {"back": [(1, (k - 1) % 150)], "on": [(1, (k + 1) % 150)]} for k in range(150)}
    ring[75]["leave"] = [(1, "out")]
    solution = stochastic.solve(alone(ring, {"out": 1.0}))
    assert {solution.values(k) for k in ring} == {(1,)}


def test_a_small_loop_is_searched_for_a_pure_equilibrium_that_best_replies_miss():
    for seed in (21, 161):
        game = games.random_loops(seed, players=2 + seed % 2, states=2 + seed % 3)
        solution = stochastic.solve(game)
        assert (solution.status, solution.exact) == ("pure", True)
        assert solution.payoffs in [found.payoffs for found in stochastic.equilibria(game)]

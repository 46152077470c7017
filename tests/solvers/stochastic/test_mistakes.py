"""A mistake in a game gets a message that names its place."""

import math
import re

import pytest

from examples.duel import Duel
from examples.goofspiel import Goofspiel
from gamesweep import InputError, stochastic
from gamesweep.solvers.errors import TooLargeError


def duel(**members):
    game = Duel(0.3, 0.5)
    vars(game).update(members)
    return game


def when_waiting(outcomes):
    """A duel with these outcomes where the second player waits."""
    right = Duel(0.3, 0.5).outcomes
    return duel(outcomes=lambda s, chosen: outcomes if chosen[1] == "wait" else right(s, chosen))


WAITING = "outcomes(1, (None, 'wait'))"
MISTAKES = {
    f"{WAITING} gave chances that sum to 0.9": when_waiting([(0.5, 0), (0.4, 1)]),
    f"{WAITING} gave chances that sum to 0": when_waiting([]),
    f"{WAITING} gave the chance -0.5": when_waiting([(1.5, 0), (-0.5, 1)]),
    f"{WAITING} gave the chance nan": when_waiting([(math.nan, 0)]),
    f"{WAITING} is [0], which is not hashable": when_waiting([(1, [0])]),
    f"{WAITING} gave (('won', 0), 1): give a list of pairs": when_waiting([(("won", 0), 1)]),
    f"{WAITING} gave {{0: 1}}: give a list of pairs": when_waiting({0: 1}),
    f"{WAITING} gave None": when_waiting(None),
    f"{WAITING} gave 1: give a list of pairs": when_waiting((1, 0)),
    "start is a method": duel(start=lambda: 0),
    "a method reward, which the solver would ignore": duel(reward=lambda s, chosen: [1, 0]),
    "a method preferences, which the solver would ignore": duel(preferences=lambda s: [(1, 0), ()]),
    "start is [0], which is not hashable": duel(start=[0]),
    "actions(0) gave [('fire',)]: give one sequence": duel(actions=lambda s: [("fire",)]),
    "actions(0) gave a player 'fire'": duel(actions=lambda s: ("fire", "wait")),
    "actions(0) gave a player {'fire'}": duel(actions=lambda s: [{"fire"}, ()]),
    "actions(0) gave a player the same action twice": duel(actions=lambda s: [[1, 1], ()]),
    "actions(0) gave an action that is not hashable": duel(actions=lambda s: [[[1]], ()]),
    "gave [1, 0, 0]: give one number for each of the 2": duel(payoffs=lambda s: [1, 0, 0]),
    "gave None: give one number for each of the 2": duel(payoffs=lambda s: None),
    "gave ['1', '0']: give one number": duel(payoffs=lambda s: ["1", "0"]),
    "gave [inf, 0]: give finite numbers": duel(payoffs=lambda s: [math.inf, 0]),
    "payoffs(0) gave [True, 0] and payoffs(1) gave": duel(payoffs=lambda s: [s == 0, 0]),
    "repeated without end: give the game a discount": duel(rewards=lambda s, chosen: [1, 0]),
    "gave [nan, 0]: give finite": duel(rewards=lambda s, chosen: [math.nan, 0], discount=0.5),
    "preference(0) gave [[0], []]": duel(preference=lambda s: [[0], []]),
    "discount is 1.5": duel(discount=1.5),
    "players is ('a', 'b')": duel(players=("a", "b")),
    "Duel is a class": Duel,
    "dict is not a game, since it lacks players": {},
}


@pytest.mark.parametrize(("message", "game"), MISTAKES.items(), ids=range(len(MISTAKES)))
def test_a_mistake_is_named(message, game):
    with pytest.raises(InputError, match=re.escape(message)):
        stochastic.solve(game)


def test_an_exception_in_the_rules_says_where_it_was_raised():
    with pytest.raises(KeyError) as raised:
        stochastic.solve(duel(outcomes=lambda state, chosen: {}[state]))
    assert raised.value.__notes__ == ["The game raised this in outcomes(0, ('fire', None))."]


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ({0: ["fire", None]}, "strategy(1) gave None"),
        (lambda state: ["fier"] * 2, "the action 'fier': choose from ('fire', 'wait')"),
        (lambda state: [{"fire": 0.5}] * 2, "gave chances that sum to 0.5"),
        ("fire", "give a function or a dict"),
    ],
)
def test_a_mistake_in_a_strategy_is_named(strategy, message):
    with pytest.raises(InputError, match=re.escape(message)):
        stochastic.evaluate(duel(), strategy)
    with pytest.raises(InputError, match=re.escape(message)):
        stochastic.simulate(duel(), strategy, 100)


def test_exact_answers_need_exact_numbers():
    with pytest.raises(InputError, match=r"write Fraction\("):
        stochastic.solve(duel(), exact=True)


def walk(start, step):
    """A game in which chance alone moves."""
    return duel(start=start, actions=lambda s: [(), ()], outcomes=lambda s, chosen: [(1, step(s))])


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (walk(0, lambda n: n + 1), {"max_states": 1000}, "more than 1,000 states.* is 1000"),
        (walk("", lambda history: history + "step" * 99), {}, r"more than 1,\d+ states"),
        (walk((), lambda history: (history,)), {}, r"more than [\d,]{3,6} states"),
        (Goofspiel(9, 13), {}, "10,604,499,373 joint actions"),
    ],
)
def test_a_game_that_is_too_large_is_refused_with_the_count(game, options, message):
    with pytest.raises(TooLargeError, match=message):
        stochastic.solve(game, **options)


def test_too_many_pure_strategies_are_refused():
    with pytest.raises(TooLargeError, match="find one equilibrium with solve"):
        stochastic.equilibria(Goofspiel(3, 4))

"""Textbook games: their answers, the choice among their equilibria, and what `several` says."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from examples.duel import Duel
from gamesweep import InputError, stochastic
from gamesweep.solvers.stochastic import enumeration
from tests.solvers.stochastic import games
from tests.solvers.stochastic.games import Table
from tests.solvers.stochastic.textbook import Attrition, Bargaining, Chips, Dilemma, Grid


def test_a_symmetric_zero_sum_game_is_even_at_every_discount():
    discounts = [0.5, 0.9, 0.99892, 0.999, 0.9999, 0.99997, 1.0]
    solved = stochastic.BatchSolver(Chips).solve({"discount": discounts})
    assert solved.payoffs == pytest.approx(np.zeros((7, 2)), abs=1e-9)
    assert set(solved.several) == {False}


@pytest.mark.parametrize("exact", [False, True])
def test_the_grid_has_russell_and_norvigs_values(exact):
    solution = stochastic.solve(Grid(), exact=exact)
    bottom = [float(solution.values((x, 1))[0]) for x in range(1, 5)]
    assert bottom == pytest.approx([0.705, 0.655, 0.611, 0.388], abs=5e-4)
    assert (solution.exact, solution.several) == (exact, False)
    stuck = stochastic.evaluate(Grid(), lambda cell: [(-1, 0)], exact=exact)
    assert (stuck.payoffs, stuck.regret) == ((-math.inf,), math.inf)


def test_a_large_grid_without_a_discount_satisfies_bellmans_equation():
    game = Grid(40, 30, 0.01)
    solution = stochastic.solve(game)
    for cell in set(solution.states) - set(game.exits):
        after = (game.outcomes(cell, [move]) for move in game.actions(cell)[0])
        best = max(sum(p * solution.values(to)[0] for p, to in own) for own in after)
        assert solution.values(cell)[0] == pytest.approx(best - 0.01, abs=1e-11)
    assert solution.payoffs[0] == pytest.approx(1 - 0.01 * solution.steps, abs=1e-3)


def rewarding(rewards, leaves=1):
    """One player goes round two states, with these rewards. The second has a way out."""
    ahead = [(leaves * Fraction(1, 2), "out"), (1 - leaves * Fraction(1, 2), 0)]
    game = Table(0, {0: {("on",): [(1, 1)]}, 1: {("on",): [(1, 0)], ("try",): ahead}}, {}, 1)
    game.rewards = lambda state, chosen: [rewards[state] if chosen == ("on",) else rewards[2]]
    return game


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("rewards", "payoff"), [((1, -2, 0), 2), ((0, 0, -1), 0), ((0, 0, 3), 6), ((-1, 0, -5), -12)]
)
def test_rewards_need_no_discount_if_circling_costs_or_is_free(rewards, payoff, exact):
    assert stochastic.solve(rewarding(rewards), exact=exact).payoffs == (payoff,)


@pytest.mark.parametrize(
    "game", [rewarding((2, -1, 0)), rewarding((1, -1, 0)), rewarding((-1, -1, -1), 0)]
)
def test_rewards_without_a_bound_or_a_way_out_need_a_discount(game):
    with pytest.raises(InputError, match="give the game a discount"):
        stochastic.solve(game)


@pytest.mark.parametrize("exact", [False, True])
def test_the_more_patient_bargainer_gets_rubinsteins_share(exact):
    # A round has two steps. The first claim is (1 - 1/4) / (1 - 1/4 * 16/25), the second 3/7.
    discount, claims = (Fraction(4, 5), Fraction(1, 2)), [Fraction(k, 28) for k in (5, 12, 25, 27)]
    game = Bargaining(discount, claims)
    solution = stochastic.solve(game, exact=exact)
    assert solution.payoffs == pytest.approx((4 / 5 * 25 / 28, 1 / 2 * 3 / 28))
    assert solution.exact == exact
    assert stochastic.simulate(game, solution.strategy, 2).payoffs == pytest.approx(
        solution.payoffs
    )


def test_each_player_discounts_in_a_game_without_loops():
    game = Table(0, {0: {(None, None): [(1, 1)]}, 1: {(None, None): [(1, 2)]}}, {2: [1, 1]})
    game.discount = 0.5, 0.25
    assert stochastic.solve(game).payoffs == (0.25, 0.0625)


@pytest.mark.parametrize("discount", [Fraction(9, 10), Fraction(999, 1000)])
def test_bargaining_with_23_states_has_its_equilibria_listed(discount):
    game = Bargaining(discount, [Fraction(k, 11) for k in range(1, 11)])
    found = stochastic.equilibria(game)
    assert len(found[0].states) == 23
    assert all(stochastic.evaluate(game, one.strategy).regret == 0 for one in found)
    # Both can claim k/11 if the other would not wait for it, and would wait sooner than get less.
    for k in range(1, 11):
        holds = 11 - k >= discount**2 * k and (k == 10 or 10 - k <= discount**2 * k)
        claimed = ({Fraction(k, 11): 1}, {}), ({}, {Fraction(k, 11): 1})
        assert holds == any(
            (x.strategy((0, None)), x.strategy((1, None))) == claimed for x in found
        )


def small_game(seed):
    game = games.random_loops(seed, players=2 + seed % 2, states=2 + seed % 2)
    game.discount = [1, 1, Fraction(9, 10)][seed % 3]
    return game


def test_bounds_rule_out_no_equilibrium_and_several_never_misleads(monkeypatch):
    verdicts = []
    for seed in range(45):
        game = small_game(seed)
        solution, is_small = stochastic.solve(game), math.prod(map(len, game.moves.values())) <= 100
        listed = stochastic.equilibria(game) if is_small or solution.several is not None else []
        if is_small:
            with monkeypatch.context() as patch:
                patch.setattr(enumeration, "_FEW_STRATEGIES", 100)
                assert [x.table() for x in stochastic.equilibria(game)] == [
                    x.table() for x in listed
                ]
        payoffs = {one.payoffs for one in listed}
        if solution.several is False:
            assert all(one == pytest.approx(solution.payoffs) for one in payoffs)
        if solution.several and solution.status == "pure" and len(payoffs) < 2:
            assert any(0 < row["chance"] < 1 for row in solution.table())
        verdicts.append(solution.several)
    assert min(map(verdicts.count, (True, False, None))) > 3


@pytest.mark.parametrize("memory", [1, 2, 3])
def test_the_dilemma_with_memory_has_several_equilibria(memory):
    solution = stochastic.solve(Dilemma(memory))
    assert (solution.payoffs, solution.several) == (pytest.approx((10, 10)), True)


def entry(fight):
    """An entrant stays out or enters, and then the incumbent fights or yields."""
    moves = {
        "start": {("out", None): [(1, "alone")], ("in", None): [(1, "entered")]},
        "entered": {(None, "fight"): [(1, "war")], (None, "yield"): [(1, "peace")]},
    }
    return Table("start", moves, {"alone": [0, 2], "war": [-1, fight], "peace": [1, 1]})


@pytest.mark.parametrize(
    ("game", "several"),
    [
        (stochastic.from_arrays([[[3, 0], [5, 1]], [[3, 5], [0, 1]]]), False),
        (stochastic.from_arrays([[1, -1], [-1, 1]]), False),
        (stochastic.from_arrays([[[2, 0], [0, 1]], [[1, 0], [0, 2]]]), True),
        (stochastic.from_arrays([[[1, 0], [0, 0]], [[1, 0], [0, 0]]]), True),
        (stochastic.from_arrays([np.eye(2), np.eye(2)]), None),
        (stochastic.from_arrays([[[1e13], [1e13]], [[1], [2]]]), True),
        (stochastic.from_arrays([[[1e6], [1e6]], [[1], [1 + 1e-6]]]), True),
        (Duel(0.3, 0.5), False),
        (Attrition(), True),
        (entry(0), False),
        (entry(1), True),
    ],
)
def test_several_is_true_with_a_witness_and_false_with_a_proof(game, several):
    assert stochastic.solve(game).several is several


def test_large_opposed_payoffs_hide_no_difference_in_a_third_players():
    first = np.array([[1, -1], [-1, 1]] * 2)[..., None] * 1e17
    third = np.array([[0, 0], [0, 0], [1, 1], [1, 1]])[..., None]
    solution = stochastic.solve(stochastic.from_arrays([first, -first, third]))
    assert solution.payoffs[2] == 0
    assert solution.several is not False


@pytest.mark.parametrize("discount", [0.5, 0.999])
def test_the_big_match_is_worth_a_half(discount):
    """Blackwell and Ferguson's game. After the second row, its payoff repeats for ever."""
    paid = [np.eye(2), np.zeros((1, 1)), np.ones((1, 1))]
    moves = [np.eye(3)[[[0, 0], [1, 2]]], np.eye(3)[[[1]]], np.eye(3)[[[2]]]]
    solution = stochastic.solve(
        stochastic.from_arrays([[x, -x] for x in paid], moves, discount=discount)
    )
    assert solution.payoffs[0] * (1 - discount) == pytest.approx(1 / 2, abs=1e-12)
    assert solution.strategy(0)[0][0] == pytest.approx(1 / (2 - discount), abs=1e-12)
    assert solution.long_run == pytest.approx({0: 0, 1: 1 / 2, 2: 1 / 2})


@pytest.mark.parametrize("discount", [0.95, 1])
@pytest.mark.parametrize(
    "options", [{"select": "logit"}, {"guess": {"on": [{"fight": 0.7, "quit": 0.3}] * 2}}]
)
def test_the_logit_path_or_a_guess_finds_the_symmetric_war_of_attrition(options, discount):
    solution = stochastic.solve(Attrition(4, discount), **options)
    assert [mix["quit"] for mix in solution.strategy("on")] == pytest.approx([1 / 5] * 2, abs=1e-12)
    assert solution.payoffs == pytest.approx((0, 0), abs=1e-12)


@pytest.mark.parametrize("memory", [1, 3])
def test_a_guess_that_is_an_equilibrium_is_kept(memory):
    game = Dilemma(memory)
    solution = stochastic.solve(game, guess=lambda rounds: [int(rounds != game.start)] * 2)
    assert (solution.status, solution.payoffs) == ("pure", pytest.approx((30, 30)))


def test_a_guess_may_leave_out_states_and_players():
    assert stochastic.solve(entry(1), guess={"entered": [None, "yield"]}).payoffs == (1, 1)
    assert stochastic.solve(Attrition(), guess={"on": [None, "fight"]}).payoffs == (0, 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"select": "best"}, 'give "logit"'),
        ({"guess": "quit"}, "give a function or a dict"),
        ({"guess": {"no": ["quit"] * 2}}, "no state of the game"),
        ({"guess": {"on": ["flee"] * 2}}, "the action 'flee'"),
        ({"guess": {"on": [np.array([0.5, 0.5])] * 2}}, "a dict of actions and their chances"),
    ],
)
def test_a_bad_choice_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        stochastic.solve(Attrition(), **options)


def test_arrays_are_the_game_that_their_rules_describe():
    rules = games.RandomDiscounted(3, (2, 3), 1)
    joints = list(itertools.product(range(2), range(3)))
    rewards = np.array([[rules.rewards(s, j) for j in joints] for s in range(3)])
    chances = np.array([[[p for p, _ in rules.outcomes(s, j)] for j in joints] for s in range(3)])
    arrays = rewards.transpose(0, 2, 1).reshape(3, 2, 2, 3), chances.reshape(3, 2, 3, 3)
    game = stochastic.from_arrays(*arrays, discount=0.9)
    assert stochastic.solve(game).table() == stochastic.solve(rules).table()
    played = [stochastic.simulate(one, lambda s: [1, 2], 20, max_steps=9) for one in (game, rules)]
    assert played[0] == played[1]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ((np.ones((2, 3, 2, 2)), np.ones((2, 2, 2, 2)) / 2), r"rewards\[0\] has the shape"),
        ((np.ones((2, 2, 2, 2)), np.ones((3, 2, 2, 2)) / 2), "axis 0, the state"),
        ((np.ones((2, 2, 2, 3)), np.ones((2, 2, 2, 2)) / 2), "axis 1 is player 1's action"),
        ((np.ones((2, 2, 2, 2)), np.ones((2, 2, 2, 3)) / 3), "axis 2 is the next state"),
        (([[[1, 2]]], [[[1], [0.9]]]), r"transitions\[0\]\[1\] has the chances \[0.9\]"),
        (([[[1, np.nan]]], [[[1], [1]]]), r"rewards\[0\]\[0, 1\] is nan"),
        (([[[1, 2], [3]]], [[[1], [1]]]), "rows are equally long"),
    ],
)
def test_a_mistake_in_arrays_is_named(arrays, message):
    with pytest.raises(InputError, match=message):
        stochastic.from_arrays(*arrays, discount=0.9)

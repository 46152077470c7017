"""Loops that the kernel hands over: their equilibria, their certificate, and stopping them."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from benchmarks import random_games
from examples.duopoly import Duopoly
from examples.soccer import Soccer
from gamesweep import stochastic
from gamesweep.solvers import matrix
from gamesweep.solvers.stochastic import compiled
from gamesweep.solvers.stochastic.large import search
from tests.solvers.stochastic import games, peers
from tests.solvers.stochastic.test_agreement import exactly
from tests.solvers.stochastic.test_solve import alone
from tests.support.processes import ROOT


@pytest.fixture
def handed_over(monkeypatch):
    """Treat every loop of several states as large."""
    monkeypatch.setattr(compiled, "_MOST_STATES_WITHOUT_DISCOUNT", 1)


def assert_solved(arrays, **options):
    game = stochastic.from_arrays(arrays.rewards, arrays.transitions, discount=arrays.discount)
    solution = stochastic.solve(game, **options)
    values, regret = random_games.check(arrays, solution.strategy)
    assert regret <= max(1e-9, 1e-11 * abs(values).max())
    assert np.array([solution.values(k) for k in range(len(values))]) == pytest.approx(values)


def test_assorted_games_pass_an_independent_check():
    for seed in range(80):
        assert_solved(random_games.assorted(seed))


def test_assorted_games_pass_it_without_the_kernel(handed_over):
    for seed in range(151, 190):
        assert_solved(random_games.assorted(seed))


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"select": "logit"}])
def test_many_more_assorted_games_pass_it(options):
    for seed in range(1001, 1100 if options else 2000):
        assert_solved(random_games.assorted(seed), **options)


@pytest.mark.parametrize("shape", [(64, 2, 4, 0), (20, 3, 3, 0), (10, 4, 4, 1), (64, 2, 4, 1, 3)])
def test_sgamesolvers_kind_of_game_is_solved(shape):
    assert_solved(random_games.generic(*shape))


@pytest.mark.parametrize(("shape", "cost"), [((4, 2, 4, 7, 1), 1e30), ((30, 2, 4, 1, 3), 1e12)])
def test_a_huge_cost_on_forbidden_actions_changes_no_equilibrium(shape, cost, monkeypatch):
    monkeypatch.setattr(search, "_PATHS", 1)  # A failure then takes seconds.
    arrays = random_games.generic(*shape)
    for rewards in arrays.rewards:
        rewards[0, 2] = rewards[1, :, 0] = -cost
    assert_solved(arrays)


@pytest.mark.slow
def test_games_whose_stage_iteration_circles_or_creeps_are_solved():
    assert_solved(random_games.assorted(3540))
    assert stochastic.solve(Duopoly(levels=50)).status == "mixed"


def test_play_is_followed_in_the_reported_equilibrium_and_not_in_the_second(handed_over):
    meet = {(0, 0): [(1, "near")], (0, 1): [(1, "apart")], (1, 0): [(1, "apart")], (1, 1): [(1, 0)]}
    ring = {k: {(None, None): [(0.5, 1 - k), (0.5, "far")]} for k in (0, 1)}
    solution = stochastic.solve(
        games.Table("start", {"start": meet, **ring}, {"near": [2, 1], "far": [1, 2]})
    )
    assert (solution.payoffs, solution.several) == ((2, 1), True)
    assert (solution.endings, solution.steps) == ({"near": 1}, 1)


def test_a_player_with_small_stakes_is_not_taken_for_the_rival_of_one_with_large(handed_over):
    rewards = [np.array([[[1e13], [1e13]], [[1.0], [2.0]]])] * 2
    game = stochastic.from_arrays(rewards, np.full((2, 2, 1, 2), 0.5), discount=0.9)
    assert stochastic.solve(game).several is not False


def test_the_path_alone_solves_a_game_with_few_successors(monkeypatch):
    monkeypatch.setattr(search.Stages, "iterate", lambda *_: iter(()))
    assert_solved(random_games.generic(18, 2, 4, 0, 3))


def test_a_state_with_too_many_actions_for_the_kernel_is_solved(monkeypatch):
    monkeypatch.setattr(compiled, "_MOST_UNKNOWNS", 1)
    for key, mixes in list(peers.GAMBIT_LOGIT.items())[::3]:
        assert stochastic.solve(games.random_one_shot(*key)).status == "mixed"
        found = stochastic.solve(games.random_one_shot(*key), select="logit").strategy("start")
        for ours, theirs in zip(found, mixes, strict=True):
            assert ours == pytest.approx({k: x for k, x in enumerate(theirs) if x}, abs=1e-6)


def test_the_independent_check_sees_a_bad_strategy():
    arrays = random_games.generic(3, 2, 2, 0)
    play = stochastic.evaluate(stochastic.from_arrays(*arrays[:2], discount=0.95), lambda _: [0, 0])
    assert random_games.check(arrays, play.strategy)[1] == pytest.approx(play.regret)
    assert play.regret > 0.1


@pytest.mark.parametrize("key", peers.SGAMESOLVER_SAME)
def test_both_logit_paths_end_at_the_same_equilibrium(key, request):
    by_kernel = stochastic.solve(games.RandomDiscounted(*key), select="logit")
    request.getfixturevalue("handed_over")
    by_numpy = stochastic.solve(games.RandomDiscounted(*key), select="logit")
    assert by_numpy.payoffs == pytest.approx(by_kernel.payoffs, abs=1e-10)


def test_soccer_has_the_value_of_shapleys_iteration():
    solution = stochastic.solve(Soccer(5, 4, 0.9))
    assert (len(solution.states), solution.several) == (762, False)
    assert solution.payoffs[0] == pytest.approx(0.196635996397, abs=1e-12)


@pytest.mark.parametrize("by_newton", [True, False])
def test_patient_soccer_players_get_the_value_of_each_states_matrix_game(by_newton, monkeypatch):
    if not by_newton:
        monkeypatch.setattr(search.opposed, "_by_newton", lambda *_: None)
    monkeypatch.setattr(search.Search, "_by_stages", None)
    game = Soccer(4, 3, 0.999 if by_newton else 0.8)
    solution = stochastic.solve(game)
    for state in solution.states[:200:11]:
        if menu := game.actions(state):
            after = [[game.outcomes(state, (one, other)) for other in menu[1]] for one in menu[0]]
            stage = [[sum(p * solution.values(to)[0] for p, to in x) for x in row] for row in after]
            value = game.discount * matrix.solve(stage).value
            assert solution.values(state)[0] == pytest.approx(value, abs=1e-11)


def test_a_batch_of_duopolies_has_the_answers_of_single_ones():
    points = {"cost": [1.0, 0.4], "decay": [0.1, 0.5], "levels": [8, 8]}
    solved = stochastic.BatchSolver(Duopoly).solve(points)
    single = stochastic.solve(Duopoly(0.4, 0.5, 8))
    assert set(solved.status) <= {"pure", "mixed"}
    assert (tuple(solved.payoffs[1]), solved.several[1]) == (single.payoffs, single.several)
    played = stochastic.simulate(Duopoly(0.4, 0.5, 8), single.strategy, 200, max_steps=120)
    assert played.payoffs[0] == pytest.approx(single.payoffs[0], abs=4 * played.errors[0])


@pytest.mark.parametrize("seed", range(40))
def test_what_is_certified_without_a_discount_holds_in_fractions(seed, handed_over):
    game = games.random_loops(seed, players=2 + seed % 2, states=2 + seed % 4)
    solution = stochastic.solve(game, exact=False)
    if solution.status != "unsolved":
        play = stochastic.evaluate(game, exactly(solution), exact=True)
        assert play.regret < 1e-12
        assert solution.payoffs == pytest.approx(play.payoffs, abs=1e-12)

    def last_actions(state):
        return [actions[-1] if actions else None for actions in game.actions(state)]

    floats, exact = (stochastic.evaluate(game, last_actions, exact=x) for x in (False, True))
    for result in ("payoffs", "regret", "steps", "endings", "endless"):
        assert getattr(floats, result) == pytest.approx(getattr(exact, result), abs=1e-12)


@pytest.mark.parametrize("states", [400, 1500])
def test_a_tiny_gain_is_found_among_the_ties_of_a_large_loop(states):
    """Quitting pays as much as one more step does, but going round and round wins the prize."""
    ring = {k: {"quit": [(1, "half")], "on": [(1, (k + 1) % states)]} for k in range(states)}
    ring[states // 2]["on"] = [(1e-40, "prize"), (1.0, states // 2 + 1)]
    game = alone(ring, {"half": 0.5, "prize": 1})
    assert stochastic.evaluate(game, lambda state: ["quit"]).regret == pytest.approx(0.5)
    assert stochastic.solve(game).payoffs == pytest.approx((1,))


def test_a_prize_that_takes_1e50_steps_of_a_walk_is_found(handed_over):
    line = {
        k: {"quit": [(1, "half")], "on": [(0.1, k + 1), (0.9, max(k - 1, 0))]} for k in range(55)
    }
    assert stochastic.solve(alone(line, {"half": 0.5, 55: 1})).payoffs == pytest.approx((1,))


def test_a_loop_of_many_states_with_many_moves_is_solved_by_iteration():
    steps = {"near": (1, 7, 100), "far": (-1, 31, 977)}
    moves = {
        k: {name: [(1 / 3, (k * 7 + x) % 2000) for x in own] for name, own in steps.items()}
        for k in range(2000)
    }
    game = alone(moves, {})
    game.discount, game.rewards = 0.9, lambda k, chosen: [k % 7 * (chosen == ("far",)) or 2]
    solution = stochastic.solve(game)
    for k in solution.states[::31]:
        worth = [
            game.rewards(k, (name,))[0] + 0.9 * sum(p * solution.values(to)[0] for p, to in own)
            for name, own in moves[k].items()
        ]
        assert solution.values(k)[0] == pytest.approx(max(worth), abs=1e-11)


@pytest.mark.slow
def test_a_long_solve_shows_progress_and_stops_at_ctrl_c():
    stochastic.solve(Soccer(3, 2))  # It fills the cache of compiled code.
    script = (
        "from benchmarks.random_games import generic; from gamesweep import stochastic;"
        "game = stochastic.from_arrays(*generic(600, 2, 4, 0, 3)[:2], discount=0.95);"
        "stochastic.solve(game, select='logit')"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=ROOT, stderr=subprocess.PIPE
    ) as child:
        try:
            shown = b""
            while b"logit path" not in shown and child.poll() is None:
                shown += child.stderr.read1()
            child.send_signal(signal.SIGINT)
            began = time.monotonic()
            assert b"KeyboardInterrupt" in child.communicate(timeout=20)[1]
            assert b"Solving a loop of 600 states" in shown
            assert time.monotonic() - began < 10
        finally:
            child.kill()

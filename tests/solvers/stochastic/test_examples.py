"""The games in `examples/`."""

import runpy
import sys
from fractions import Fraction

import pytest

from examples.deadline import Deadline
from examples.goofspiel import Goofspiel
from examples.pig import Pig
from gamesweep.solvers import stochastic
from tests.support.processes import ROOT


@pytest.mark.parametrize("file", sorted((ROOT / "examples").glob("*.py")), ids=lambda f: f.name)
def test_each_runs_as_a_script(file, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [file.name])
    runpy.run_path(str(file), run_name="__main__")
    assert capsys.readouterr().out.startswith(("Solution(status=pure", "Solution(status=mixed"))


def test_the_first_player_wins_piglet_to_2_with_4_in_7():
    # Piglet is Neller and Presser's game. The value is from an independent solver.
    assert stochastic.solve(Pig(2, faces=(0, 1))).payoffs[0] == pytest.approx(4 / 7, abs=1e-15)


def test_pig_has_the_values_of_value_iteration():
    goal = 9
    wins = {(i, j, k): 0 for i in range(goal) for j in range(goal) for k in range(goal - i)}
    for _ in range(60):
        for i, j, k in reversed(wins):
            roll = 1 - wins[j, i, 0] + sum(wins.get((i, j, k + face), 1) for face in range(2, 7))
            wins[i, j, k] = max(roll / 6, 1 - wins[j, i + k, 0])
    solution = stochastic.solve(Pig(goal))
    for state in set(solution.states) - {0, 1}:
        assert solution.values(state)[state[0]] == pytest.approx(wins[state[1:]], abs=1e-12)


def test_the_weakest_holds_until_the_deadline_forces_the_others_to_fire():
    game = Deadline(*map(Fraction, ["0.6", "0.7", "0.9"]))
    solution = stochastic.solve(game)
    assert float(solution.payoffs[0]) == pytest.approx(0.646023, abs=5e-7)
    assert solution.strategy(game.start)[0] == {"air": 1}


def test_three_bidders_have_an_equilibrium_that_holds_in_floats_too():
    solution = stochastic.solve(Goofspiel(3, 4))
    assert (solution.exact, solution.several, solution.steps) == (True, True, 4)
    play = stochastic.evaluate(Goofspiel(3, 4), solution.strategy, exact=False)
    assert (play.payoffs, play.regret) == (solution.payoffs, 0)

"""With an empty kernel cache a small job compiles nothing, and gives the compiled answer."""

import os
import subprocess
import sys

import pytest

JOBS = """
import contextlib, pickle, sys
import numpy as np
from gamesweep import shootout, stochastic
from gamesweep.pipeline.sweeps import GAMES
from gamesweep.solvers import compiling, jit
from examples.duel import Duel

jit._Interpreter.seconds_left = 600

def rows(game, section):
    partitions = [each for each in GAMES[game].plan(section) if hasattr(each, "block")]
    return [{n: t.to_pydict() for n, t in each.rows(each.block(0)).items()} for each in partitions]

with compiling.only_compiled(True) if sys.argv[1] == "compiled" else contextlib.nullcontext():
    every = {"firing": ["fixed", "random", "simultaneous"], "air": ["allowed", "forbidden"]}
    print(rows("truel", {"accuracy": [0, 0.3, "2/3", 1], "all_equilibria": True, **every}))
    print(rows("truel", {"sample": {"points": 32}, **every}))
    for x in np.random.default_rng(0).random((4, 3)).round(2).tolist():
        answer = shootout.solve(x, firing="simultaneous", exact=False)
        print(answer.payoffs, answer.openings, answer.regret)
    print(stochastic.BatchSolver(Duel).solve({"a": [0.3, 1], "b": [0.5, 0]}).payoffs.tolist())
"""


@pytest.mark.slow
def test_small_jobs_give_the_same_bits_without_the_compiler(tmp_path):
    def printed(how, **variables):
        command = [sys.executable, "-c", JOBS, how]
        return subprocess.check_output(command, env=os.environ | variables, text=True)

    assert printed("interpreted", NUMBA_CACHE_DIR=str(tmp_path)) == printed("compiled")
    assert not list(tmp_path.rglob("*solvers*"))

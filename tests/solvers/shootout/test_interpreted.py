"""The kernels give the same bits as plain Python, which runs them for small jobs."""

import os
import subprocess
import sys

import pytest

QUESTIONS = """
from gamesweep import shootout
for x, rules in [
    ([0.3, 0.3, 0.5, 1], {}),
    ([0.4, 0.3, 0.4, 0.3, 0.6], {}),
    ([0, 0.5, 0.5], {"firing": "random", "worth": "share", "behaviour": "best,best,weakest"}),
    ([0.86, 0.87, 0.78], {"bullets": 3}),
    ([0.5, 0.5, 1, 0.2], {"bullets": [2, 1, 1, 0], "firing": "random", "worth": "share"}),
]:
    solved = shootout.solve(x, exact=False, **rules)
    print(solved, solved.openings)
"""
ONLY_COMPILED = f"""
from gamesweep.solvers import compiling
with compiling.only_compiled(may_compile=True):
    exec({QUESTIONS!r})
"""
INTERRUPTED = """
from gamesweep import shootout
from gamesweep.solvers import jit
jit._Interpreter.seconds_left = 0.05
fights = [[a / 5, 0.4, 0.4, 0.6, b / 5] for a in range(1, 6) for b in range(1, 6)]
first, second = (shootout.solve_many(fights) for _ in range(2))
assert jit._Interpreter.seconds_left <= 0
assert repr(vars(first)) == repr(vars(second))
"""


def printed(script, **variables):
    command = [sys.executable, "-W", "error", "-c", script]
    return subprocess.check_output(command, env=os.environ | variables, text=True)


def test_interpreted_kernels_give_the_same_answers_without_a_warning():
    assert printed(QUESTIONS, NUMBA_DISABLE_JIT="1") == printed(ONLY_COMPILED) != ""


@pytest.mark.slow
def test_an_interpreted_run_whose_time_is_up_leaves_no_trace(tmp_path):
    printed(INTERRUPTED, NUMBA_CACHE_DIR=str(tmp_path))

"""A Numba newer than the tested one compiles the kernels' helpers as ordinary functions."""

import json
import os
import subprocess
import sys

import numba
import pytest

from gamesweep.solvers import jit, shootout

SOLVE_AS_A_NEWER_NUMBA = """
import json, sys
from gamesweep.solvers import shootout
from gamesweep.solvers import jit

jit._NEWEST_TESTED = (0, 0)
from gamesweep.solvers.shootout.kernel import work

assert not isinstance(work.compare, jit._Dispatcher)
x, rules = json.loads(sys.argv[1])
print(json.dumps(shootout.solve(x, exact=False, **rules).wins))
"""


@pytest.mark.parametrize("is_newer", [False, True])
@pytest.mark.parametrize("decorate", [jit.helper, jit.subroutine])
def test_only_a_tested_numba_has_its_internals_used(decorate, is_newer, monkeypatch):
    major, minor = numba.version_info.short
    monkeypatch.setattr(jit, "_NEWEST_TESTED", (major, minor - is_newer))
    halve = decorate(lambda number: number / 2)
    assert isinstance(halve, jit._Dispatcher) != is_newer
    assert numba.njit(lambda number: halve(number) + halve(3))(4.0) == 3.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("x", "rules"), [([0.9, 0.3, 0.1, 0.3], {"bullets": 3}), ([0.2, 0.7, 0.4, 0.6, 0.5], {})]
)
def test_the_kernels_give_the_exact_answer_under_a_newer_numba(x, rules, tmp_path):
    command = [sys.executable, "-c", SOLVE_AS_A_NEWER_NUMBA, json.dumps([x, rules])]
    empty_cache = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    wins = json.loads(subprocess.check_output(command, env=empty_cache))
    assert wins == pytest.approx(shootout.solve(x, exact=True, **rules).wins, rel=1e-12)

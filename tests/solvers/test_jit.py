"""The kernels' cache, tried with real processes on a copy of the solvers."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import solvers

CALLEE = """
from solvers.jit import helper

@helper
def number():
    return {}
"""
CALLER = """
from solvers.callee import number
from solvers.jit import kernel

@kernel
def answer():
    return number()
"""
ASK = "from solvers.caller import answer; print(answer(), len(answer.stats.cache_hits))"


@pytest.fixture
def copy(tmp_path):
    (tmp_path / "solvers").mkdir()
    shutil.copy(Path(solvers.__file__).with_name("jit.py"), tmp_path / "solvers")
    (tmp_path / "solvers/__init__.py").touch()
    (tmp_path / "solvers/callee.py").write_text(CALLEE.format(1))
    (tmp_path / "solvers/caller.py").write_text(CALLER)
    return tmp_path


def ask(copy, cache="cache", processes=1):
    """What each process computes, and whether it came from the cache."""
    env = {**os.environ, "NUMBA_CACHE_DIR": str(copy / cache), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", ASK]
    started = [
        subprocess.Popen(command, cwd=copy, env=env, stdout=subprocess.PIPE, text=True)
        for _ in range(processes)
    ]
    return [tuple(map(int, process.communicate()[0].split())) for process in started]


def test_an_edit_to_a_function_in_another_file_is_noticed(copy):
    assert [answer for answer, _ in ask(copy, processes=3)] == [1, 1, 1]
    assert ask(copy) == [(1, True)]
    (copy / "solvers/callee.py").write_text(CALLEE.format(2))
    assert ask(copy) == [(2, False)]
    assert not list((copy / "solvers").rglob("*.nb*"))


def test_kernels_run_where_no_cache_can_be_written(copy):
    (copy / "file").touch()
    assert ask(copy, cache="file/cache") == [(1, False)]

"""The kernels' cache, tried with real processes on a copy of the solvers."""

import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gamesweep import solvers

pytestmark = pytest.mark.slow

CALLEE = """
from gamesweep.solvers.jit import helper

@helper
def number():
    return {}
"""
CALLER = """
from gamesweep.solvers.jit import kernel
from . import callee

@kernel
def answer():
    return callee.number()
"""
ASK = "from gamesweep.solvers.caller import answer; print(answer(), len(answer.stats.cache_hits))"


@pytest.fixture
def copy(tmp_path):
    (tmp_path / "gamesweep/solvers").mkdir(parents=True)
    (tmp_path / "gamesweep/__init__.py").touch()
    for name in ("jit.py", "identity.py", "compiling.py"):
        shutil.copy(Path(solvers.__file__).with_name(name), tmp_path / "gamesweep/solvers")
    (tmp_path / "gamesweep/solvers/__init__.py").touch()
    (tmp_path / "gamesweep/solvers/callee.py").write_text(CALLEE.format(1))
    (tmp_path / "gamesweep/solvers/caller.py").write_text(CALLER)
    return tmp_path


def ask(copy, cache="cache", processes=1, env=(), **options):
    """What each process computes, and whether it came from the cache."""
    env = {
        **os.environ,
        **dict(env),
        "NUMBA_CACHE_DIR": str(copy / cache),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    command = [sys.executable, "-c", ASK]
    started = [
        subprocess.Popen(command, cwd=copy, env=env, stdout=subprocess.PIPE, text=True, **options)
        for _ in range(processes)
    ]
    return [tuple(map(int, process.communicate()[0].split())) for process in started]


def test_an_edit_to_a_function_in_another_file_is_noticed(copy):
    assert [answer for answer, _ in ask(copy, processes=3)] == [1, 1, 1]
    assert ask(copy) == [(1, True)]
    (copy / "gamesweep/solvers/callee.py").write_text(CALLEE.format(2))
    assert ask(copy) == [(2, False)]
    assert {path.suffix for path in (copy / "gamesweep/solvers").iterdir()} == {".py"}


def test_kernels_run_where_no_cache_can_be_written(copy):
    (copy / "file").touch()
    assert ask(copy, cache="file/cache") == [(1, False)]


def test_kernels_run_where_the_caches_disk_is_full(copy):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert ask(copy, preexec_fn=limit) == [(1, False)]
    assert cached(copy) == []


def cached(copy):
    return [path for path in (copy / "cache").rglob("*") if path.is_file()]


def test_a_damaged_file_costs_one_compile(copy):
    ask(copy)
    (file,) = cached(copy)
    whole = file.read_bytes()
    code = whole.index(b"\x7fELF") + 100 if b"\x7fELF" in whole else len(whole) // 2
    for damaged in (whole[:50], whole[:code] + bytes([whole[code] ^ 1]) + whole[code + 1 :]):
        file.write_bytes(damaged)
        assert ask(copy) == [(1, False)]
    assert ask(copy) == [(1, True)]


def test_processors_that_share_a_cache_share_no_file(copy):
    ask(copy)
    (ours,) = cached(copy)
    content = ours.read_bytes()
    assert ask(copy, env={"NUMBA_CPU_NAME": "generic"}) == [(1, False)]
    assert (len(cached(copy)), ours.read_bytes()) == (2, content)


def test_a_constant_imported_through_other_modules_is_noticed(copy):
    (copy / "gamesweep/solvers/deep").mkdir()
    (copy / "gamesweep/solvers/deep/__init__.py").write_text("from .values import N")
    (copy / "gamesweep/solvers/callee.py").write_text(
        "from gamesweep.solvers.deep import N" + CALLEE.format("N")
    )
    for value in (3, 4):
        (copy / "gamesweep/solvers/deep/values.py").write_text(f"N = {value}")
        assert ask(copy) == [(value, False)]
    (copy / "gamesweep/solvers/unrelated.py").write_text("N = 5")
    (copy / "gamesweep/solvers/__init__.py").write_text("from . import unrelated")
    assert ask(copy) == [(4, True)]


def test_only_kernels_unused_for_a_month_are_pruned(copy):
    def compile_version(number):
        before = set(cached(copy))
        (copy / "gamesweep/solvers/callee.py").write_text(CALLEE.format(number))
        ask(copy)
        return set(cached(copy)) - before

    (unused,), (used,) = compile_version(1), compile_version(2)
    notes = used.with_name("notes.txt")
    notes.touch()
    for file in (unused, used, notes):
        os.utime(file, (time.time() - 31 * 24 * 3600,) * 2)
    assert ask(copy) == [(2, True)]
    (new,) = compile_version(3)
    assert set(cached(copy)) == {used, notes, new}
    assert not unused.parent.exists()


def test_of_several_processes_one_compiles_and_says_so(copy, capfd):
    assert sorted(ask(copy, processes=3)) == [(1, False), (1, True), (1, True)]
    assert capfd.readouterr().err.count("Compiling") == 1


COUNTING = """
import numpy as np
from gamesweep.solvers import jit
from . import callee

jit._Interpreter.seconds_left = 0.2

@jit.interpretable
@jit.kernel
def count(times, total):
    for _ in range(times):
        total[0] += callee.number()

def answer():
    count({}, total := np.zeros(1, int))
    return total[0]
"""


@pytest.mark.parametrize(("times", "files"), [(100, 0), (10**9, 1)])
def test_a_small_job_is_interpreted_and_a_long_one_starts_again_compiled(copy, times, files):
    (copy / "gamesweep/solvers/caller.py").write_text(COUNTING.format(times))
    source = ASK.replace("len(answer.stats.cache_hits)", "0")
    env = os.environ | {"NUMBA_CACHE_DIR": str(copy / "cache")}
    assert (
        subprocess.check_output([sys.executable, "-c", source], cwd=copy, env=env).split()[0]
        == b"%d" % times
    )
    assert len(cached(copy)) == files

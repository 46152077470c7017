"""A function's processes end with their run, and a stuck or crashed one ends only itself."""

import os
import re
import signal
import subprocess
import sys
import time

import psutil
import pytest

import gamesweep
from tests.pipeline.sweeps.function.test_sweep import sweep
from tests.support.processes import wait_until

pytestmark = pytest.mark.slow


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_crash_after_a_fork_names_its_point_and_leaves_no_process(tmp_path):
    def crash(n):
        if n == 2:
            if not (pid := os.fork()):
                time.sleep(600)
            (tmp_path / str(pid)).touch()
            os._exit(7)
        return n

    before = set(psutil.Process().children())
    with pytest.raises(gamesweep.RunError, match=r"process ended \(exit code 7\) at n=2"):
        sweep(crash, {"n": range(9)}, tmp_path / "out")
    assert set(psutil.Process().children()) <= before
    wait_until(lambda: not any(is_alive(int(file.name)) for file in tmp_path.glob("[0-9]*")))


SCRIPT = """
import os, re, subprocess, gamesweep

def stuck(n):
    programs = [subprocess.Popen(["sleep", "600"], start_new_session=own) for own in (False, True)]
    with open("pids", "w") as file:
        print(os.getpid(), *(each.pid for each in programs), file=file)
    return re.match("(a+)+b", "a" * 99)  # It holds the GIL.

gamesweep.sweep(stuck, {"n": 1}, "out", workers=1)
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_script_leaves_neither_a_busy_child_nor_its_programs(tmp_path, number):
    (tmp_path / "script.py").write_text(SCRIPT)
    file = tmp_path / "pids"
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path) as script:
        wait_until(lambda: file.exists() and file.read_text().endswith("\n"))
        script.send_signal(number)
        wait_until(lambda: not any(map(is_alive, map(int, file.read_text().split()))))


@pytest.mark.parametrize("batch", [False, True])
def test_a_stuck_point_is_a_failure_and_the_others_go_on(tmp_path, batch):
    def model(n):
        if 3 in (n if batch else [n]):
            re.match("(a+)+b", "a" * 99)
        return 2 * n

    results = sweep(model, {"n": range(6)}, tmp_path, batch=batch, timeout=1, errors="record")
    rows = results.sql("select value, error from results order by n").to_pydict()
    assert rows["value"] == [0, 2, 4, None, 8, 10]
    assert rows["error"][3] == "TimeoutError: The point took over 1 s."


def test_a_function_that_leaks_gets_a_fresh_process(tmp_path):
    leaked = []

    def leak(n):
        leaked.append(b"x" * 200_000_000)
        time.sleep(0.06)  # The memory is measured at most every 0.05 s.
        return len(leaked)

    counts = sweep(leak, {"n": range(10)}, tmp_path).sql("select value from results")[0]
    assert len(counts) == 10
    assert max(counts.to_pylist()) <= 5

"""What a benchmark reports, and how it measures a whole `gamesweep` process."""

import contextlib
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

GAMESWEEP = str(Path(sys.executable).with_name("gamesweep"))


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    target: str = ""
    met: bool | None = None
    """None where there is no target, or the row was left out."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    core_seconds: float
    peak_memory: int
    """Resident bytes of the process and its children together, sampled 20 times a second."""
    stdout: str


def run_gamesweep(*arguments: object, env: dict[str, str] | None = None) -> Usage:
    return run_process(GAMESWEEP, *arguments, env=env)


def run_process(*command: object, env: dict[str, str] | None = None) -> Usage:
    """Run a command to its end. A failure raises, with what the command said."""
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start, spent, peak = time.perf_counter(), _spent_by_children(), 0
        process = subprocess.Popen(list(map(str, command)), stdout=stdout, stderr=stderr, env=env)
        while process.poll() is None:
            peak = max(peak, _resident(process.pid))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{stderr.read()}")
        return Usage(seconds, _spent_by_children() - spent, peak, stdout.read())


def _spent_by_children() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def _resident(pid: int) -> int:
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            total += process.memory_info().rss
    return total

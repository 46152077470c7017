"""What a benchmark reports, and how it measures a whole `gamesweep` process."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil
from distributed import Client

GAMESWEEP = str(Path(sys.executable).with_name("gamesweep"))
CORES = 2
_LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")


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
    bytes_moved: int
    """Read from files and written to them, whether or not the disk was touched. Linux only."""


def truel_config(folder: Path, *counts: int) -> Path:
    """Write the config of a grid with so many evenly spaced accuracies for each seat."""
    config = folder / f"truel-{'-'.join(map(str, counts))}.toml"
    axes = (f'x{i} = {{ from = "1/{n}", to = 1, step = "1/{n}" }}' for i, n in enumerate(counts, 1))
    config.write_text("\n".join(["[truel]", *axes]))
    return config


def run_gamesweep(*arguments: object, env: dict[str, str] | None = None) -> Usage:
    return run_process(GAMESWEEP, *arguments, env=env)


def run_process(*command: object, env: dict[str, str] | None = None) -> Usage:
    """Run a command to its end. A failure raises, with what the command said."""
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start, spent, peak = time.perf_counter(), _spent_by_children(), 0
        moved = _moved()
        process = subprocess.Popen(list(map(str, command)), stdout=stdout, stderr=stderr, env=env)
        while process.poll() is None:
            peak = max(peak, _resident(process.pid))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{stderr.read()}")
        return Usage(seconds, _spent_by_children() - spent, peak, stdout.read(), _moved() - moved)


@contextlib.contextmanager
def started(*command: object) -> Iterator[subprocess.Popen[bytes]]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_on(process: subprocess.Popen[bytes]) -> None:
    """Pause for a moment, unless the process has ended."""
    if process.poll() is not None:
        raise RuntimeError(f"{process.args!r} ended with {process.returncode}")
    time.sleep(0.02)


@contextlib.contextmanager
def separate_cluster(file: Path, workers: int, threads: int) -> Iterator[subprocess.Popen[bytes]]:
    """A scheduler, which is given back, and workers, each a process of its own on loopback."""
    dask, joined = (sys.executable, "-m", "dask"), ("--scheduler-file", file, *_LOOPBACK)
    with contextlib.ExitStack() as stack:
        scheduler = stack.enter_context(started(*dask, "scheduler", "--port", 0, *joined))
        while not (file.exists() and file.read_text().endswith("}")):
            wait_on(scheduler)
        for _ in range(workers):
            stack.enter_context(
                started(*dask, "worker", "--no-nanny", "--nthreads", threads, *joined)
            )
        with Client(scheduler_file=str(file)) as client:
            client.wait_for_workers(workers, timeout=60)
        yield scheduler


def _spent_by_children() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def _moved() -> int:
    """The counters of a child that has ended are added to its parent's."""
    if not psutil.LINUX:
        return 0
    counters = psutil.Process().io_counters()
    return int(counters.read_chars + counters.write_chars)


def _resident(pid: int) -> int:
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            total += process.memory_info().rss
    return total

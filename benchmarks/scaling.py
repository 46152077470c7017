"""What the pipeline itself costs: its start, a task, a stage, and its memory as a plan grows."""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from unittest import mock

import psutil
import pyarrow as pa

import gamesweep
from benchmarks.rows import (
    CORES,
    GAMESWEEP,
    Row,
    run_gamesweep,
    run_process,
    separate_cluster,
    started,
    truel_config,
    wait_on,
)
from gamesweep.pipeline.config import Config
from gamesweep.pipeline.execution import local, scheduler
from gamesweep.pipeline.execution.sweep import Sweep
from gamesweep.pipeline.plan import Estimate, Partition, Table, Task, Workspace
from gamesweep.pipeline.store.directory import Directory
from gamesweep.pipeline.sweeps import GAMES

_FLAT = 1.25


def measure(quick: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run_gamesweep("run", truel_config(folder, 1, 1, 1), "--out", folder / "compile")
        yield _start_up(folder)
        yield from _overheads(folder, 200 if quick else 2000)
        yield from _flat_memory(folder, 10 if quick else 100)
        yield _first_task(folder)


def _start_up(folder: Path) -> Row:
    usage = run_gamesweep("run", truel_config(folder, 1, 1, 1), "--out", folder / "point")
    (attempt,) = gamesweep.open_results(folder / "point").record.attempts
    return Row(
        "a run of one point, whole process",
        f"{usage.seconds:.2f} s, of which {attempt.seconds - attempt.task_seconds:.2f} s to import "
        f"Dask, load the kernels and run the cluster, and {attempt.task_seconds:.2f} s in tasks",
    )


@dataclass(frozen=True)
class _Idle(Partition):
    """A partition whose tasks do nothing."""

    depth: int
    width: int
    name = "idle"
    tables = (Table("idle", "", pa.schema([]), pa.schema({"n": pa.int8()})),)

    settings: ClassVar[dict[str, int]] = {}

    def estimate(self) -> Estimate:
        return Estimate(1, self.depth * self.width + 1, 1, 0, 0)

    def stages(self, part: int, workspace: Workspace) -> Iterator[Sequence[Task]]:
        for stage in range(self.depth):
            needs = ("0",) if stage else ()
            yield [Task(str(index), lambda *_: 0, 0, needs) for index in range(self.width)]
        yield [Task("publish", lambda space: space.publish({"idle": pa.table({"n": [0]})}), 1)]


def _overheads(folder: Path, tasks: int) -> Iterator[Row]:
    def milliseconds(idle: _Idle) -> float:
        out = Directory(Path(tempfile.mkdtemp(dir=folder)))
        sweep = Sweep(Config("idle", {}, [idle]), GAMES, out, local.ThisMachine(CORES))
        attempt = sweep.run(overwrite=False, force=False, progress=False)
        assert attempt is not None
        return 1000 * attempt.task_seconds / attempt.tasks

    milliseconds(_Idle(1, 1))
    yield Row("a task, among many that do nothing", f"{milliseconds(_Idle(1, tasks)):.1f} ms")
    stage = milliseconds(_Idle(tasks, 1))
    with mock.patch.object(scheduler, "send_without_delay", autospec=True):
        batched = milliseconds(_Idle(tasks // 10, 1))
    yield Row(
        "a stage of one task, with the wait for the next",
        f"{stage:.1f} ms, against {batched:.1f} ms with Dask's own batching of messages",
        "less",
        stage < batched,
    )
    bare, loaded = (
        min(run_process(sys.executable, "-c", f"import {module}").seconds for _ in range(3))
        for module in ("distributed", "distributed.dashboard.scheduler")
    )
    yield Row("the dashboard, which is loaded only when visited", f"{loaded - bare:.2f} s")


def _flat_memory(folder: Path, side: int) -> Iterator[Row]:
    small, large = (_peaks(folder, truel_config(folder, n, 100, 1000)) for n in (side, 10 * side))
    for role in small:
        yield Row(
            f"the {role}'s peak memory, from {side * 1e5:.0e} to {side * 1e6:.0e} truel points",
            f"{small[role] / 1e6:.0f} to {large[role] / 1e6:.0f} MB",
            f"flat: at most {_FLAT} times",
            large[role] <= _FLAT * small[role],
        )


def _peaks(folder: Path, config: Path) -> dict[str, int]:
    """With a scheduler and a worker in processes of their own, so that each can be measured."""
    file, out = config.with_suffix(".json"), folder / "peaks"
    run = (GAMESWEEP, "run", config, "--out", out, "--scheduler", file)
    with separate_cluster(file, 1, CORES) as server, started(*run) as client:
        peaks = {"client": 0, "scheduler": 0}
        while client.poll() is None:
            for role, process in (("client", client), ("scheduler", server)):
                peaks[role] = max(peaks[role], psutil.Process(process.pid).memory_info().rss)
            time.sleep(0.05)
    if client.returncode or not gamesweep.open_results(out).complete:
        raise RuntimeError(f"{run} failed")
    shutil.rmtree(out)
    return peaks


def _first_task(folder: Path) -> Row:
    config, out = truel_config(folder, 1000, 1000, 10_000), folder / "vast"
    began = time.perf_counter()
    with started(GAMESWEEP, "run", config, "--out", out, "--workers", CORES, "--force") as run:
        while not any(out.glob("truel/*/*/*.parquet")):
            wait_on(run)
        seconds = time.perf_counter() - began
    return Row(
        "a plan of 1e+10 truel points, from the command to the end of its first task",
        f"{seconds:.1f} s",
        "within 10 s",
        seconds < 10,
    )

"""A separately started `dask scheduler`, with worker processes."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import gamesweep
from gamesweep.pipeline.execution.sweep import Sweep
from gamesweep.pipeline.store.directory import Directory
from gamesweep.pipeline.sweeps import GAMES
from tests.support.processes import ROOT, free_ports, wait_until
from tests.support.runs import ALL_GAMES, assert_same_tables, assert_toy_rows
from tests.support.servers import tls_settings

pytestmark = pytest.mark.slow


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def scheduler(processes):
    return processes.scheduler()


@pytest.fixture
def run(processes, scheduler, out):
    return lambda config: processes.gamesweep(
        "run", config, "--out", out, "--scheduler", scheduler.address
    )


def test_one_core_two_cores_and_two_worker_processes_give_equal_tables(
    tmp_path, processes, scheduler, all_games
):
    gamesweep.run(ALL_GAMES, tmp_path / "one", workers=1)
    assert_same_tables(tmp_path / "one", all_games)
    workers = [processes.worker(scheduler) for _ in range(2)]
    results = gamesweep.run(ALL_GAMES, tmp_path / "external", scheduler=scheduler.file)
    assert_same_tables(tmp_path / "external", all_games)
    assert results.record.attempts[0].cores == 2
    assert [process.poll() for process in (scheduler, *workers)] == [None] * 3


@pytest.mark.parametrize("saves", [False, True])
def test_a_killed_worker_costs_only_its_tasks(
    out, processes, scheduler, run, toy_config, desk, saves
):
    workers = {w.pid: w for w in (processes.worker(scheduler), processes.worker(scheduler))}
    desk.order("hold", "1-0-2.0")
    client = run(toy_config(parts=1, layers=4, width=4, saves=saves, pause=0.05))
    victim = wait_until(lambda: dict(desk.calls_with_pids()).get("1-0-2.0"))
    workers[victim].end()
    desk.lift("hold", "1-0-2.0")
    client.ends_with(0)
    assert_toy_rows(gamesweep.open_results(out), 5, offset=256)
    repeated = {task for task in desk.calls() if desk.calls().count(task) > 1}
    assert "1-0-2.0" in repeated
    if saves:
        assert repeated == {"1-0-2.0"}


def test_a_task_that_kills_every_worker_is_named(processes, out, toy_config, desk):
    scheduler = processes.scheduler(env={"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"})
    processes.worker(scheduler)
    desk.order("crash", "1-0-top")
    with pytest.raises(
        gamesweep.RunError, match=r"(?s)'top' of toy/base=1.*worker that ran it died"
    ):
        gamesweep.run(toy_config(parts=1), out, scheduler=scheduler.address)


def test_a_killed_scheduler_ends_the_run_clearly(out, processes, scheduler, run, toy_config, desk):
    processes.worker(scheduler)
    config = toy_config(parts=3)
    desk.order("hold", "1-1-top")
    client = run(config)
    wait_until(lambda: "1-1-top" in desk.calls())
    scheduler.end()
    assert "scheduler was lost" in client.ends_with(1)
    desk.lift("hold", "1-1-top")
    assert_toy_rows(gamesweep.run(config, out), 15)
    assert desk.calls().count("1-0-top") == 1


def test_a_task_that_outlives_its_run_cannot_write_into_the_next(
    out, processes, scheduler, run, toy_config, desk
):
    worker = processes.worker(scheduler)
    desk.order("hold", "1-0-top")
    client = run(toy_config(parts=1))
    wait_until(desk.calls)
    client.end()
    gamesweep.run(toy_config(parts=1, rows=3, desk=""), out, overwrite=True)
    desk.lift("hold", "1-0-top")
    gamesweep.run(toy_config(), out.with_name("after it"), scheduler=scheduler.address)
    assert worker.poll() is None
    assert_toy_rows(gamesweep.open_results(out), 3)


def test_it_says_that_there_are_no_workers_until_one_comes(processes, scheduler, run, toy_config):
    client = run(toy_config())
    client.wait_for("no workers")
    processes.worker(scheduler)
    assert "1 worker with 1 core" in client.ends_with(0)


@pytest.mark.parametrize("late", [False, True])
def test_a_worker_with_other_solver_code_is_named_and_computes_nothing(
    tmp_path, processes, scheduler, run, toy_config, desk, late
):
    other = tmp_path / "other"
    shutil.copytree(ROOT / "gamesweep", other / "gamesweep")
    with (other / "gamesweep/solvers/errors.py").open("a") as file:
        file.write("# another version\n")
    processes.worker(scheduler)
    config = toy_config(parts=20)
    if late:
        desk.order("hold", "1-0-top")
        client = run(config)
        wait_until(desk.calls)
    stranger = processes.worker(scheduler, env={"PYTHONPATH": f"{other}:{ROOT}"})
    said = (client if late else run(config)).ends_with(1)
    address = stranger.output.partition("Start worker at:")[2].split()[0]
    assert f"worker at {address}" in said
    assert "differs from this machine's in gamesweep/solvers/errors.py." in said
    assert stranger.pid not in dict(desk.calls_with_pids()).values()


def test_a_worker_that_sees_another_folder_is_named(processes, scheduler, toy_config, desk):
    """As on a node with a disk of its own, the path means another place to each process."""
    processes.worker(scheduler, cwd=desk.folder)
    sweep = Sweep.of(toy_config(), GAMES, "unused", (), scheduler=scheduler.address)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(processes.folder)
        with pytest.raises(gamesweep.RunError, match=r"worker at tcp.*does not see the client's"):
            replace(sweep, folder=Directory(Path("out"))).run(False, False, False)
    assert desk.calls() == []
    assert not (desk.folder / "out").exists()


def test_dasks_own_tls_settings_are_honoured(tmp_path, out, processes, toy_config):
    env = tls_settings(tmp_path)
    scheduler = processes.scheduler("--protocol", "tls", env=env)
    processes.worker(scheduler, "--protocol", "tls", env=env)
    assert scheduler.address.startswith("tls://")
    command = ["run", toy_config(), "--out", out, "--scheduler", scheduler.file]
    assert "TLS" in processes.gamesweep(*command).ends_with(1)
    processes.gamesweep(*command, env=env).ends_with(0)
    assert_toy_rows(gamesweep.open_results(out), 10)


def test_a_scheduler_that_is_not_there_ends_the_run_clearly(out, cli, toy_config):
    import dask.config

    address = f"tcp://127.0.0.1:{free_ports(1)[0]}"
    with dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        outcome = cli("run", toy_config(), "--out", out, "--scheduler", address)
    assert outcome.code == 1
    assert f"Cannot reach the scheduler at {address}" in outcome.err


WITHOUT_GAMESWEEP = ("--preload", "import sys; sys.modules['gamesweep'] = None")


@pytest.mark.parametrize("late", [False, True])
def test_a_worker_without_gamesweep_is_named(processes, scheduler, run, toy_config, desk, late):
    # With a task to take, the late worker could die of it before the client has examined it.
    config = toy_config(parts=1)
    if late:
        processes.worker(scheduler)
        desk.order("hold", "1-0-top")
        client = run(config)
        wait_until(lambda: "1-0-top" in desk.calls())
    processes.worker(scheduler, *WITHOUT_GAMESWEEP)
    assert "cannot import this gamesweep" in (client if late else run(config)).ends_with(1)


def test_a_scheduler_without_gamesweep_is_named(out, processes, toy_config):
    scheduler = processes.scheduler(*WITHOUT_GAMESWEEP)
    processes.worker(scheduler)
    with pytest.raises(gamesweep.RunError, match="scheduler cannot import this gamesweep"):
        gamesweep.run(toy_config(), out, scheduler=scheduler.address)

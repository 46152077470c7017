import asyncio
import os
import re
import signal
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from distributed import Client, Security, rpc
from distributed.comm.core import FatalCommClosedError

import gamesweep
from gamesweep.pipeline.execution.slurm import Slurm
from tests.support.processes import Processes, wait_until
from tests.support.runs import ALL_GAMES, assert_same_tables, assert_toy_rows, write_config
from tests.support.servers import program, slurm, start_slurm, tls_settings

CLUSTER = {"queue": "debug", "cores": 1, "memory": "1GB", "jobs": 2, "host": "127.0.0.1"}


@pytest.fixture(scope="module")
def env():
    # Munge wants its socket in a short path that everyone may enter.
    with tempfile.TemporaryDirectory() as home, Processes(Path(home)) as daemons:
        env = start_slurm(daemons)
        yield env
        slurm(env, "scancel", "--me")
        queue_empties(env)


def queue_empties(env):
    wait_until(lambda: not slurm(env, "squeue", "--noheader"), "the jobs to end")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "it's 100% out"


@pytest.mark.servers
def test_a_sweep_of_all_games_through_slurm(tmp_path, out, processes, env, cli, all_games):
    config = write_config(tmp_path / "both.toml", ALL_GAMES | {"cluster": CLUSTER})
    processes.gamesweep("run", config, "--out", out, env=env).ends_with(0)
    queue_empties(env)
    assert_same_tables(out, all_games)
    assert any("Start worker" in log.read_text() for log in out.glob("_run/logs/*"))
    assert gamesweep.open_results(out).record.config == ALL_GAMES
    assert "Nothing was left" in cli("run", config, "--out", out, "--workers", 1).out


@pytest.mark.servers
def test_a_client_without_the_runs_key_is_refused(tmp_path, out, processes, env, toy_config, desk):
    keys = tmp_path / "the user's keys"
    desk.order("hold", "1-0-top")
    env = env | {"DASK_JOBQUEUE__SLURM__SHARED_TEMP_DIRECTORY": str(keys)}
    run = processes.gamesweep("run", toy_config(CLUSTER | {"jobs": 1}), "--out", out, env=env)
    wait_until(lambda: desk.calls() or run.poll() is not None)
    (key,) = keys.glob("*/*")
    assert (key.stat().st_mode & 0o777, key.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    (job,) = slurm(env, "squeue", "--noheader", "--format=%A")
    script = " ".join(slurm(env, "scontrol", "write", "batch_script", job, "-"))
    scheduler = re.search(r"tls://(\S+)", script)[1]
    owner = Security(True, **dict.fromkeys(["tls_ca_file", "tls_client_cert"], str(key)))
    with Client(f"tls://{scheduler}", security=owner) as client:
        (worker,) = client.nthreads()

    async def greet(address, security):
        options = security.get_connection_args("client")
        async with rpc(address, timeout=1, connection_args=options) as server:
            return await server.identity()

    for place in scheduler, worker.removeprefix("tls://"):
        assert asyncio.run(greet(f"tls://{place}", owner))
        for scheme, stranger in ("tcp", Security()), ("tls", Security.temporary()):
            with pytest.raises((OSError, FatalCommClosedError)):
                asyncio.run(greet(f"{scheme}://{place}", stranger))
    secret = key.read_text().splitlines()[1]
    desk.lift("hold", "1-0-top")
    said = run.ends_with(0)
    queue_empties(env)
    stored = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert secret not in script + said + stored.decode("latin1")
    assert not list(keys.iterdir())


@pytest.mark.servers
def test_jobs_are_replaced_after_their_walltime_and_after_pre_emption(
    out, processes, env, toy_config, desk
):
    cluster = CLUSTER | {"jobs": 1, "walltime": "00:01:00"}
    config = toy_config(cluster, parts=1, layers=2)
    desk.order("hold", "1-0-top")
    client = processes.gamesweep("run", config, "--out", out, env=env)

    def workers_reach(count):
        def enough():
            assert client.poll() is None, client.output
            return len({p for task, p in desk.calls_with_pids() if task == "1-0-top"}) == count

        wait_until(enough, f"worker {count}")

    workers_reach(1)
    slurm(env, "scancel", "--me")
    workers_reach(2)
    workers_reach(3)
    desk.lift("hold", "1-0-top")
    client.ends_with(0)
    queue_empties(env)
    assert_toy_rows(gamesweep.open_results(out), 5, offset=4)


@pytest.mark.servers
def test_an_interrupt_cancels_queued_jobs_too(out, processes, env, toy_config, desk):
    desk.order("hold", "1-0-top")
    client = processes.gamesweep("run", toy_config(CLUSTER | {"jobs": 4}), "--out", out, env=env)
    wait_until(lambda: "1-0-top" in desk.calls())
    assert "PENDING" in slurm(env, "squeue", "--format=%T")
    client.send_signal(signal.SIGINT)
    client.ends_with(130)
    assert "PENDING" not in slurm(env, "squeue", "--format=%T")
    queue_empties(env)


@pytest.mark.servers
def test_workers_under_tls_end_by_themselves_after_a_kill(
    tmp_path, out, processes, env, toy_config, desk
):
    config = toy_config(CLUSTER | {"jobs": 1}, parts=500, pause=0.2)
    client = processes.gamesweep("run", config, "--out", out, env=env | tls_settings(tmp_path))
    wait_until(lambda: desk.calls() or client.poll() is not None)
    assert client.poll() is None, client.output
    client.end()
    queue_empties(env)
    (log,) = out.glob("_run/logs/*")
    assert "tls://127.0.0.1" in log.read_text()


@pytest.mark.servers
def test_a_job_that_slurm_refuses_ends_the_run_with_slurms_reason(out, processes, env, toy_config):
    config = toy_config(CLUSTER | {"queue": "nowhere"})
    said = processes.gamesweep("run", config, "--out", out, env=env).ends_with(1)
    assert "invalid partition" in said.lower()


@pytest.mark.servers
def test_jobs_that_cannot_start_a_worker_end_the_run(out, processes, env, toy_config):
    broken = env | {"DASK_JOBQUEUE__SLURM__PYTHON": "/no/such/python"}
    config = toy_config(CLUSTER | {"jobs": 3})
    said = processes.gamesweep("run", config, "--out", out, env=broken).ends_with(1)
    assert f"logs are in {out}/_run/logs" in said
    queue_empties(env)


@pytest.mark.servers
def test_a_run_from_a_thread_logs_to_dasks_log_directory(tmp_path, out, processes, env):
    logs = tmp_path / "my logs"
    config = write_config(tmp_path / "c.toml", {"bidding": {"cards": 2}, "cluster": CLUSTER})
    script = (
        "import sys, gamesweep, concurrent.futures as futures\n"
        "futures.ThreadPoolExecutor().submit(gamesweep.run, *sys.argv[1:]).result()"
    )
    settings = env | {"DASK_JOBQUEUE__SLURM__LOG_DIRECTORY": str(logs)}
    processes.start(sys.executable, "-c", script, config, out, env=settings).ends_with(0)
    queue_empties(env)
    assert any("Start worker" in log.read_text() for log in logs.iterdir())


@pytest.mark.servers
def test_banners_hidden_partitions_and_personal_variables_mislead_no_count(
    tmp_path, out, processes, env, toy_config, desk
):
    """The banner's number is the id of another job, which must outlive the run."""
    *_, bystander = slurm(env, "sbatch", "--hold", "--output=/dev/null", "--wrap=true")
    (tmp_path / "bin").mkdir()
    for command in ("sbatch", "squeue"):
        wrapper = tmp_path / "bin" / command
        wrapper.write_text(
            f'#!/bin/sh\necho "{bystander} days until maintenance"\n{program(command)} "$@"\n'
            f'echo "{command} $*" >> "{tmp_path}/asked"\n'
        )
        wrapper.chmod(0o755)

    def asked(command):
        return [line for line in (tmp_path / "asked").read_text().split("\n") if command in line]

    personal = {"SQUEUE_STATES": "FAILED", "SQUEUE_PARTITION": "debug", "SCANCEL_STATE": "PENDING"}
    path = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    desk.order("hold", "1-0-top")
    config = toy_config(CLUSTER | {"queue": "other", "jobs": 1})
    client = processes.gamesweep("run", config, "--out", out, env=env | personal | path)
    wait_until(lambda: desk.calls() and len(asked("squeue")) >= 3)
    client.send_signal(signal.SIGINT)
    client.ends_with(130)
    assert len(asked("sbatch")) == 1
    assert all("--all" in line for line in asked("squeue"))  # Root would see the jobs without it.
    wait_until(lambda: slurm(env, "squeue", "--all", "-h", "--format=%A") == [bystander])
    slurm(env, "scancel", bystander)


@pytest.mark.servers
def test_a_frozen_job_is_replaced(out, processes, env, toy_config, desk):
    impatient = {
        "DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "5s",
        "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s",
        "DASK_JOBQUEUE__SLURM__DEATH_TIMEOUT": "10",
    }
    desk.order("hold", "1-0-top")
    config = toy_config(CLUSTER | {"jobs": 1}, parts=1)
    client = processes.gamesweep("run", config, "--out", out, env=env | impatient)
    ((_, pid),) = wait_until(desk.calls_with_pids)
    for process in (psutil.Process(pid).parent(), psutil.Process(pid)):  # its nanny too
        process.suspend()
    desk.lift("hold", "1-0-top")
    client.ends_with(0)
    assert_toy_rows(gamesweep.open_results(out), 5)
    queue_empties(env)


def test_the_section_is_read_as_people_write_it():
    settings = Slurm.read("cluster", {"cores": "8", "memory": " 16 gib", "walltime": "1-02:03:04"})
    assert (settings.cores, settings.memory, settings.walltime) == (8, 2**34, 93784)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"queue": "a\n#SBATCH --exclusive"}, "cluster.queue"),
        ({"account": "$(id)"}, "cluster.account"),
        ({"memory": 16}, "16GB"),
        ({"memory": "1MB"}, "too little"),
        ({"walltime": "1:30"}, "HH:MM:SS"),
        ({"walltime": "00:00:10"}, "a minute"),
        ({"jobs": 0}, "cluster.jobs"),
        ({"waltime": "01:00:00"}, "walltime"),
    ],
)
def test_a_bad_section_is_bad_input(out, cli, toy_config, change, cause):
    outcome = cli("run", toy_config(CLUSTER | change), "--out", out, "--dry-run")
    assert outcome.code == 2
    assert cause in outcome.err


def test_without_slurm_the_preset_can_be_estimated_but_not_run(out, cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert cli("run", "cluster", "--out", out, "--dry-run").code == 0
    outcome = cli("run", "cluster", "--out", out)
    assert outcome.code == 2
    assert "no sbatch" in outcome.err
    assert not out.exists()


@pytest.mark.servers
def test_a_closure_is_swept_through_slurm(out, env, monkeypatch):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    offset = 10

    def shifted(n):
        return {"sum": n + offset, "job": os.environ["SLURM_JOB_ID"]}

    results = gamesweep.sweep(shifted, {"n": range(9)}, out, cluster=CLUSTER | {"jobs": 1})
    queue_empties(env)
    totals = results.sql("select sum(sum)::int, count(job) from results")
    assert [column[0].as_py() for column in totals.columns] == [126, 9]
